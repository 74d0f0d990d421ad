package org.pbshook.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pbshook.config.Setting;
import org.pbshook.hooks.Hook;
import org.pbshook.posix.NameService;
import org.pbshook.setup.LiveSite;
import org.pbshook.setup.Prerequisite;

/** Keeps a queue for the members of some Unix groups. */
final class RestrictQueue implements Policy {
    @Override
    public String name() {
        return "restrict_queue";
    }

    @Override
    public String problem() {
        return "A queue's access list ignores supplementary Unix groups.";
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
        List<Prerequisite> needs = new ArrayList<>();
        NameService names = new NameService();
        Map<String, Setting> queues = hook.header().config().contains("{ANY: [text]}")
                ? hook.settings().each("queues", groups -> groups)
                : Map.of();
        queues.forEach((queue, groups) -> {
            Prerequisite.queue(site, name(), queue).map(Prerequisite::optional).ifPresent(needs::add);
            groups.items().stream()
                    .map(Setting::text)
                    .filter(group -> names.group(group).isEmpty())
                    .forEach(group -> needs.add(Prerequisite.manual(
                            "group",
                            "restrict_queue keeps queue %s for the Unix group %s, which does not exist"
                                    .formatted(queue, group),
                            "correct the name in the hook's configuration, or create the group")));
        });
        return needs;
    }

    @Override
    public List<String> markers() {
        return List.of("os.getgrouplist(", "[\"queues\"]");
    }

    @Override
    public boolean needsOwnConfiguration() {
        return true;
    }
}
