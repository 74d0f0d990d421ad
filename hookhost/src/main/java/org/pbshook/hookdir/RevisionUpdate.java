package org.pbshook.hookdir;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.pbshook.hookdir.ChangeGroups.Group;
import org.pbshook.model.Memo;
import org.pbshook.model.Problem;

/** Decides which of the differences between the revision in force and the hook directory may take effect. */
final class RevisionUpdate {
    private final Path source;
    private final ScanCache scanCache;
    private final Dependencies before;
    private final FileTree wanted;
    private final ChangeGroups groups;
    private final Map<Group, Result> results = new IdentityHashMap<>();

    /** Changed files that must wait, with the cause and the hooks that stay as they are. */
    record HeldBack(Problem cause, Set<String> files, Set<String> hooks) {}

    record Result(Set<String> accepted, List<HeldBack> held) {
        Result() {
            this(new TreeSet<>(), new ArrayList<>());
        }

        void add(Result other) {
            accepted.addAll(other.accepted);
            held.addAll(other.held);
        }
    }

    RevisionUpdate(Path source, ScanCache scanCache, FileTree running, FileTree wanted)
            throws FileTree.ChangedException {
        this.source = source;
        this.scanCache = scanCache;
        this.wanted = wanted;
        scanCache.keepOnly(running, wanted);
        before = new Dependencies(running, scanCache);
        groups = new ChangeGroups(before, new Dependencies(wanted, scanCache));
    }

    boolean isBetween(FileTree running, FileTree directory) {
        return before.tree() == running && wanted == directory;
    }

    ChangeGroups groups() {
        return groups;
    }

    Result decide(Group group) throws FileTree.ChangedException {
        return Memo.get(results, group, () -> check(group));
    }

    private Result check(Group group) throws FileTree.ChangedException {
        FileTree running = before.tree();
        FileTree next = running.with(group.files(), wanted);
        ChangeCheck check = new ChangeCheck(source, scanCache, before, new Dependencies(next, scanCache));
        Map<String, List<Problem>> faults = new TreeMap<>();
        for (String hook : group.hooks()) {
            faults.put(hook, check.faults(hook));
        }
        faults.values().removeIf(List::isEmpty);
        Set<String> brokenNewHooks = new TreeSet<>(faults.keySet());
        brokenNewHooks.removeAll(running.hooks());
        // A broken new hook holds back no other change, unless it may be a removed hook under a new name.
        if (!brokenNewHooks.isEmpty()
                && !brokenNewHooks.equals(group.hooks())
                && next.hooks().containsAll(running.hooks())) {
            faults.keySet().retainAll(brokenNewHooks);
            return checkWithout(faults, next);
        }
        List<Problem> causes = new ArrayList<>();
        faults.values().forEach(causes::addAll);
        if (causes.isEmpty()) {
            for (String name : group.files()) {
                if (FileTree.isInLibrary(name)) {
                    check.libraryFault(name, !group.hooks().isEmpty()).ifPresent(causes::add);
                }
            }
        }
        Stream<HeldBack> held = causes.stream().map(cause -> new HeldBack(cause, group.files(), group.hooks()));
        return new Result(causes.isEmpty() ? group.files() : Set.of(), held.toList());
    }

    private Result checkWithout(Map<String, List<Problem>> faultsByHook, FileTree next)
            throws FileTree.ChangedException {
        Result result = new Result();
        FileTree rest = next;
        for (Map.Entry<String, List<Problem>> faults : faultsByHook.entrySet()) {
            String hook = faults.getKey();
            Set<String> files = Set.copyOf(next.filesOf(hook));
            faults.getValue().forEach(cause -> result.held().add(new HeldBack(cause, files, Set.of(hook))));
            rest = rest.with(files, FileTree.EMPTY);
        }
        for (Group group : new ChangeGroups(before, new Dependencies(rest, scanCache)).all()) {
            result.add(check(group));
        }
        return result;
    }
}
