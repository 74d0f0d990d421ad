package org.pbshook.hookdir;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Divides the changes between two versions of a hook directory into groups that take effect whole, and says when. */
final class ChangeGroups {
    /** The waits end a little before a look of the daemon's, which come four to a second. */
    static final Duration SCRIPT_WAIT = Duration.ofMillis(450);

    static final Duration GROUP_WAIT = Duration.ofMillis(1450);
    /** How long a file that is rewritten again and again can delay a group that it is not in. */
    static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final FileTree before;
    private final List<Group> groups = new ArrayList<>();
    private final Set<String> used = new HashSet<>();

    /**
     * @param files changed files that the same hooks use, before or after the change
     * @param hooks those hooks
     * @param nearby the files, changed or not, of all hooks that share a module with these
     * @param lone whether it is one script that needs no other file
     */
    record Group(Set<String> files, Set<String> hooks, Set<String> nearby, boolean lone) {}

    ChangeGroups(Dependencies old, Dependencies next) throws FileTree.Changed {
        before = old.tree();
        Set<String> changed = before.differences(next.tree());
        if (changed.isEmpty()) {
            return;
        }
        Map<String, Set<String>> filesByHook = new TreeMap<>();
        Set<String> needy = new HashSet<>();
        List<Set<String>> neighbours = new ArrayList<>();
        for (Dependencies version : List.of(old, next)) {
            for (String hook : version.tree().hooks()) {
                Dependencies.Uses uses = version.uses(hook);
                Set<String> files = filesByHook.computeIfAbsent(hook, _ -> new TreeSet<>());
                files.addAll(version.tree().filesOf(hook));
                files.addAll(uses.files());
                if (uses.expectsFiles() || files.size() > 1) {
                    needy.add(hook);
                }
                join(neighbours, files);
                if (uses.unbounded()) {
                    join(neighbours, union(files, version.tree().library()));
                }
            }
        }
        List<Set<String>> linked = new ArrayList<>();
        for (Set<String> files : filesByHook.values()) {
            used.addAll(files);
            join(linked, files.stream().filter(changed::contains).toList());
        }
        linked.addAll(changed.stream()
                .filter(name -> !used.contains(name))
                .collect(Collectors.groupingBy(FileTree::topOf, TreeMap::new, Collectors.toSet()))
                .values());
        for (Set<String> files : linked) {
            Set<String> hooks = new TreeSet<>(filesByHook.keySet());
            hooks.removeIf(hook -> Collections.disjoint(filesByHook.get(hook), files));
            Set<String> nearby = new HashSet<>(files);
            neighbours.stream().filter(set -> !Collections.disjoint(set, files)).forEach(nearby::addAll);
            groups.add(new Group(files, hooks, nearby, !hooks.isEmpty() && Collections.disjoint(hooks, needy)));
        }
    }

    List<Group> all() {
        return groups;
    }

    /** Whether the copying of a group's files seems to be over. */
    boolean isStill(Group group, DirectoryWatcher watch) {
        Duration still = watch.stillFor(group.files());
        if (group.lone()) {
            // What was seen to change in one look, as after a switch of the whole directory, takes effect together.
            return still.compareTo(SCRIPT_WAIT) >= 0
                    && groups.stream()
                            .filter(other -> !other.lone()
                                    && watch.stillFor(other.files()).equals(still))
                            .allMatch(_ -> still.compareTo(GROUP_WAIT) >= 0);
        }
        // A new file that no hook uses yet may be for a script that is still to come.
        boolean arriving =
                watch.addedWithin(GROUP_WAIT).stream().anyMatch(name -> !used.contains(name) && !before.has(name));
        boolean overdue = still.compareTo(LONGEST_WAIT) >= 0;
        List<String> awaited = group.nearby().stream()
                .filter(name -> !overdue || !watch.wasRewrittenWithin(name, LONGEST_WAIT))
                .toList();
        return !arriving && watch.stillFor(awaited).compareTo(GROUP_WAIT) >= 0;
    }

    /** Adds a set to sets that have nothing in common, and merges it with those that it overlaps. */
    private static void join(List<Set<String>> sets, Collection<String> added) {
        Set<String> members = new HashSet<>(added);
        Set<String> merged = new TreeSet<>(added);
        sets.stream().filter(set -> !Collections.disjoint(set, members)).forEach(merged::addAll);
        sets.removeIf(set -> !Collections.disjoint(set, members));
        if (!merged.isEmpty()) {
            sets.add(merged);
        }
    }

    private static Set<String> union(Set<String> one, Set<String> other) {
        Set<String> both = new HashSet<>(one);
        both.addAll(other);
        return both;
    }
}
