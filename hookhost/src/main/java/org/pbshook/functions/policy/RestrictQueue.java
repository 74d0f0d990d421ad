package org.pbshook.functions.policy;

import java.util.List;
import java.util.Map;
import org.pbshook.config.Setting;
import org.pbshook.hook.Hook;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;

/** Keeps a queue for the members of some Unix groups. */
final class RestrictQueue extends Policy {
    RestrictQueue() {
        super(
                "restrict_queue",
                "A queue's access list ignores supplementary Unix groups.",
                List.of("os.getgrouplist(", "[\"queues\"]"));
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
        return queues(hook).keySet().stream()
                .flatMap(queue -> Prerequisite.queueExists(site, name(), queue).stream())
                .map(Prerequisite::optional)
                .toList();
    }

    @Override
    public List<String> unixGroups(Hook hook) {
        return queues(hook).values().stream()
                .flatMap(List::stream)
                .map(Setting::text)
                .toList();
    }

    /** The groups for each queue; none if an adapted copy has another shape of configuration. */
    private static Map<String, List<Setting>> queues(Hook hook) {
        return hook.header().config().contains("queues: {ANY: [text]}")
                ? hook.settings().each("queues", Setting::items)
                : Map.of();
    }

    @Override
    public boolean needsOwnConfiguration() {
        return true;
    }
}
