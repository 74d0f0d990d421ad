package org.pbshook.daemon.report;

import java.util.ArrayList;
import java.util.List;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;

/** Says, for the log, how the hook directory has changed. */
public final class HookSetChanges {
    private HookSetChanges() {}

    public static List<String> between(HookSet before, HookSet after) {
        List<String> lines = new ArrayList<>();
        List<String> names = after.hooks().stream().map(Hook::name).toList();
        before.hooks().stream()
                .filter(hook -> !names.contains(hook.name()))
                .forEach(hook -> lines.add("removed " + hook.name()));
        after.hooks().stream()
                .filter(hook -> !before.hooks().contains(hook))
                .forEach(hook -> lines.add("loaded %s %s%s"
                        .formatted(
                                hook.name(),
                                hook.header().events(),
                                hook.header().enabled() ? "" : ", disabled")));
        if (before.library().version() != after.library().version()) {
            lines.add("loaded lib/");
        }
        if (before.revision() != after.revision()) {
            lines.add("revision " + after.revision() + " of the hooks is in force");
        }
        after.problems().stream()
                .filter(problem -> !before.problems().contains(problem))
                .forEach(problem -> lines.add(problem.toString()));
        return lines;
    }
}
