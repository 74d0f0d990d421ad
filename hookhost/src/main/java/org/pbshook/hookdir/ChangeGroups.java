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
import java.util.stream.Stream;

/**
 * Divides the changes between two versions of a hook directory into groups that take effect whole, and says when each
 * has settled.
 */
final class ChangeGroups {
    /**
     * How long files must stay unchanged. Each wait ends just before one of the daemon's scans, which come four to a
     * second.
     */
    static final Duration SCRIPT_WAIT = Duration.ofMillis(450);

    static final Duration GROUP_WAIT = Duration.ofMillis(1450);
    /** How long a file that is rewritten again and again can delay a group that it is not in. */
    static final Duration MAX_WAIT = Duration.ofSeconds(10);

    private final FileTree before;
    private final List<Group> groups = new ArrayList<>();
    private final Set<String> used = new HashSet<>();

    /**
     * @param files changed files that the same hooks use, before or after the change
     * @param hooks those hooks
     * @param nearby the files, changed or not, of all hooks that share a module with these
     * @param standalone whether the group is one script that needs no other file
     */
    record Group(Set<String> files, Set<String> hooks, Set<String> nearby, boolean standalone) {}

    ChangeGroups(Dependencies current, Dependencies next) throws FileTree.ChangedException {
        before = current.tree();
        Set<String> changed = before.differences(next.tree());
        if (changed.isEmpty()) {
            return;
        }
        Map<String, Set<String>> filesByHook = new TreeMap<>();
        Set<String> hooksWithOtherFiles = new HashSet<>();
        List<Set<String>> neighbours = new ArrayList<>();
        for (Dependencies version : List.of(current, next)) {
            for (String hook : version.tree().hooks()) {
                Dependencies.Uses uses = version.uses(hook);
                Set<String> files = filesByHook.computeIfAbsent(hook, _ -> new TreeSet<>());
                files.addAll(version.tree().filesOf(hook));
                files.addAll(uses.files());
                if (uses.expectsFiles() || files.size() > 1) {
                    hooksWithOtherFiles.add(hook);
                }
                mergeInto(neighbours, files);
                if (uses.hasDynamicImports()) {
                    mergeInto(
                            neighbours,
                            Stream.concat(files.stream(), version.tree().library().stream())
                                    .toList());
                }
            }
        }
        List<Set<String>> linked = new ArrayList<>();
        for (Set<String> files : filesByHook.values()) {
            used.addAll(files);
            mergeInto(linked, files.stream().filter(changed::contains).toList());
        }
        linked.addAll(changed.stream()
                .filter(name -> !used.contains(name))
                .collect(Collectors.groupingBy(FileTree::topLevelOf, TreeMap::new, Collectors.toSet()))
                .values());
        for (Set<String> files : linked) {
            Set<String> hooks = new TreeSet<>(filesByHook.keySet());
            hooks.removeIf(hook -> Collections.disjoint(filesByHook.get(hook), files));
            Set<String> nearby = new HashSet<>(files);
            neighbours.stream().filter(set -> !Collections.disjoint(set, files)).forEach(nearby::addAll);
            groups.add(new Group(
                    files, hooks, nearby, !hooks.isEmpty() && Collections.disjoint(hooks, hooksWithOtherFiles)));
        }
    }

    List<Group> all() {
        return groups;
    }

    /** Whether the copying of a group's files seems to be over. */
    boolean isSettled(Group group, DirectoryWatcher watcher) {
        Duration unchanged = watcher.unchangedFor(group.files());
        if (group.standalone()) {
            // Changes seen in the same scan, as after a switch of the whole directory, take effect together.
            return unchanged.compareTo(SCRIPT_WAIT) >= 0
                    && groups.stream()
                            .filter(other -> !other.standalone()
                                    && watcher.unchangedFor(other.files()).equals(unchanged))
                            .allMatch(_ -> unchanged.compareTo(GROUP_WAIT) >= 0);
        }
        // A new file that no hook uses yet may be for a script that is still to come.
        boolean arriving =
                watcher.addedWithin(GROUP_WAIT).stream().anyMatch(name -> !used.contains(name) && !before.has(name));
        boolean overdue = unchanged.compareTo(MAX_WAIT) >= 0;
        List<String> awaited = group.nearby().stream()
                .filter(name -> !overdue || !watcher.wasRewrittenWithin(name, MAX_WAIT))
                .toList();
        return !arriving && watcher.unchangedFor(awaited).compareTo(GROUP_WAIT) >= 0;
    }

    /** Adds a set to sets that have nothing in common, and merges it with those that it overlaps. */
    private static void mergeInto(List<Set<String>> sets, Collection<String> added) {
        Set<String> members = new HashSet<>(added);
        Set<String> merged = new TreeSet<>(added);
        sets.stream().filter(set -> !Collections.disjoint(set, members)).forEach(merged::addAll);
        sets.removeIf(set -> !Collections.disjoint(set, members));
        if (!merged.isEmpty()) {
            sets.add(merged);
        }
    }
}
