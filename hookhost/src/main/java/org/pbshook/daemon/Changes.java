package org.pbshook.daemon;

import java.util.ArrayList;
import java.util.List;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookSet;

/** Says, for the log, how the hook directory has changed. */
final class Changes {
    private Changes() {}

    static List<String> between(HookSet before, HookSet after) {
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
