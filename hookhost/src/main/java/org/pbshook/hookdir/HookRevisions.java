package org.pbshook.hookdir;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Stopwatch;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.hookdir.ChangeGroups.Group;
import org.pbshook.hookdir.RevisionUpdate.Held;
import org.pbshook.model.Problem;

/**
 * Follows a hook directory with a series of {@linkplain Revision revisions}, which are private copies. The daemon runs
 * from the latest, so a broken or half-copied change has no effect, even across a restart.
 */
public final class HookRevisions {
    private static final Duration START_LOOK = Duration.ofMillis(100);
    private static final Duration UPKEEP = Duration.ofSeconds(2);
    /** After this long, a change that is still settling is a problem. */
    private static final Duration RESTLESS = Duration.ofSeconds(30);

    private final Path source;
    private final Path copy;
    private final Clock clock;
    private final DirectoryWatcher watch;
    private final ScanCache scans;
    private final RevisionStore store;
    /** Since when each changed file has been waiting for its group to be still. */
    private final Map<String, Stopwatch> settling = new HashMap<>();

    private Revision current;
    /** Whether the files of the current revision are all in private copies. */
    private boolean whole;
    /** Whether the store is known to hold the current revision. */
    private boolean stored;

    private @Nullable RevisionUpdate update;
    private List<Held> held = List.of();
    private Optional<Problem> unreadable = Optional.empty();
    private Optional<Problem> unstorable = Optional.empty();
    private Stopwatch lastRead;
    private Stopwatch lastUpkeep;
    private boolean started;

    interface Clock extends MonotonicClock {
        Clock SYSTEM = new Clock() {
            @Override
            public long nanoTime() {
                return System.nanoTime();
            }

            @Override
            public void sleep(Duration time) {
                LockSupport.parkNanos(time.toNanos());
            }
        };

        void sleep(Duration time);
    }

    public HookRevisions(Path source, Path copy, OwnershipCheck ownership, HookFiles.Compiler compiler)
            throws IOException {
        this(source, copy, ownership, compiler, Clock.SYSTEM);
    }

    HookRevisions(Path source, Path copy, OwnershipCheck ownership, HookFiles.Compiler compiler, Clock clock) {
        this.source = source;
        this.copy = copy;
        this.clock = clock;
        watch = new DirectoryWatcher(source, ownership, clock);
        scans = new ScanCache(compiler);
        store = new RevisionStore(source, copy);
        RevisionStore.Loaded loaded = store.load();
        current = loaded.revision();
        whole = loaded.whole();
        lastRead = clock.startStopwatch();
        lastUpkeep = clock.startStopwatch();
    }

    /**
     * Looks at the directory, takes over what has changed and is good, and returns what runs now. The first call waits
     * for files that are being copied.
     *
     * @throws IOException only from the first call, since starting without the site's hooks would be no start
     */
    public HookSet sync() throws IOException {
        Stopwatch start = clock.startStopwatch();
        look();
        while (!started && (!settling.isEmpty() || unreadable.isPresent()) && !hasPassed(patience(), start)) {
            clock.sleep(START_LOOK);
            look();
        }
        if (!started && unreadable.isPresent()) {
            throw new IOException(unreadable.get().toString());
        }
        started = true;
        return new HookSet(current.hooks(), current.library(), problems(), current.number());
    }

    private Duration patience() {
        return unreadable.isPresent() ? ChangeGroups.GROUP_WAIT : ChangeGroups.LONGEST_WAIT;
    }

    private static boolean hasPassed(Duration time, Stopwatch since) {
        return since.elapsed().compareTo(time) >= 0;
    }

    private void look() {
        try {
            takeOver(watch.look());
            unreadable = Optional.empty();
            lastRead = clock.startStopwatch();
        } catch (Problem.Found e) {
            unreadable = Optional.of(e.problem());
        } catch (IOException | UncheckedIOException e) {
            if (e instanceof FileTree.Changed) {
                watch.distrustContents();
                stored = false;
            }
            unreadable = Optional.of(new Problem(source.toString(), 0, "changes cannot be taken over: " + e));
        }
    }

    private void takeOver(FileTree directory) throws FileTree.Changed {
        boolean upkeep = hasPassed(UPKEEP, lastUpkeep);
        if (upkeep) {
            lastUpkeep = clock.startStopwatch();
            stored = stored && store.holds(current);
        }
        boolean writable = upkeep || unstorable.isEmpty();
        FileTree running = current.tree();
        if (!stored && writable) {
            running = current.salvaged(directory);
            whole = whole && running.equals(current.tree());
        }
        Set<String> taken = stored || writable ? decide(running, directory) : Set.of();
        if (writable && (!taken.isEmpty() || !stored)) {
            save(running.with(taken, directory));
        } else if (stored && taken.isEmpty()) {
            unstorable = Optional.empty();
        }
        if (upkeep && stored) {
            prune();
        }
        if (!started) {
            compileHooks();
        }
    }

    /** Returns the changed files that may take effect now. */
    private Set<String> decide(FileTree running, FileTree directory) throws FileTree.Changed {
        if (update == null || !update.isBetween(running, directory)) {
            update = new RevisionUpdate(source, scans, running, directory);
        }
        RevisionUpdate.Result result = new RevisionUpdate.Result();
        Set<String> waiting = new HashSet<>();
        for (Group group : update.groups().all()) {
            // Without an earlier version to run meanwhile, waiting would leave the site without its hooks.
            if (!whole || update.groups().isStill(group, watch)) {
                result.add(update.decide(group));
            } else {
                waiting.addAll(group.files());
                if (watch.stillFor(group.files()).compareTo(ChangeGroups.SCRIPT_WAIT) >= 0) {
                    // Compiles during the wait, so that the answer is ready at its end.
                    update.decide(group);
                }
            }
        }
        held.stream()
                .filter(each -> !Collections.disjoint(each.files(), waiting))
                .forEach(result.held()::add);
        held = result.held();
        settling.keySet().retainAll(waiting);
        waiting.forEach(name -> settling.putIfAbsent(name, clock.startStopwatch()));
        return result.taken();
    }

    private void save(FileTree tree) throws FileTree.Changed {
        try {
            current = store.save(tree, current, besideLibrary(tree));
            whole = true;
            stored = true;
            unstorable = Optional.empty();
        } catch (FileTree.Changed e) {
            throw e;
        } catch (IOException | UncheckedIOException e) {
            if (!whole && !tree.equals(current.tree())) {
                current = current.next(store.numberAfter(current), tree, source, source.resolve(HookFiles.LIBRARY));
            }
            String effect = whole ? "the last good version is running" : "hooks read their files from " + source;
            unstorable = Optional.of(new Problem(
                    copy.toString(),
                    0,
                    "cannot store a copy of the hooks: %s; make room on that disk, or repair it (%s)"
                            .formatted(e.getMessage(), effect)));
        }
    }

    private Set<String> besideLibrary(FileTree tree) throws FileTree.Changed {
        Dependencies dependencies = new Dependencies(tree, scans);
        Set<String> hooks = new HashSet<>();
        for (String hook : tree.hooks()) {
            if (tree.filesOf(hook).size() > 1 && dependencies.namesLibrary(hook)) {
                hooks.add(hook);
            }
        }
        return hooks;
    }

    /** Spares the first event the start of an interpreter. */
    private void compileHooks() throws FileTree.Changed {
        for (Hook hook : current.hooks()) {
            if (hook.header().enabled()) {
                scans.fault(
                        current.tree(),
                        Path.of(hook.script().path()).getFileName().toString(),
                        source);
            }
        }
    }

    private void prune() {
        try {
            store.prune(current, clock);
        } catch (IOException | UncheckedIOException _) {
            // What is left over does no harm, and the next upkeep tries again.
        }
    }

    private List<Problem> problems() {
        List<Problem> problems = new ArrayList<>();
        // Swapping two directories by renaming leaves a moment without one.
        unreadable
                .filter(_ -> hasPassed(ChangeGroups.GROUP_WAIT, lastRead))
                .ifPresent(problem -> problems.add(explained(problem, "", true)));
        unstorable.ifPresent(problems::add);
        Map<Problem, Set<String>> hooksByCause = new LinkedHashMap<>();
        held.forEach(each ->
                hooksByCause.computeIfAbsent(each.cause(), _ -> new TreeSet<>()).addAll(each.hooks()));
        hooksByCause.forEach((cause, hooks) -> problems.add(explained(cause, hooks)));
        List<String> restless = settling.entrySet().stream()
                .filter(file -> hasPassed(RESTLESS, file.getValue()))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        if (!restless.isEmpty()) {
            problems.add(new Problem(
                    source.toString(),
                    0,
                    "changes to %s cannot take effect, because files keep being rewritten; leave 2 s between writes"
                            .formatted(String.join(", ", restless))));
        }
        return problems;
    }

    private Problem explained(Problem cause, Set<String> hooks) {
        String name = cause.file().replace(source + "/", "");
        boolean obvious = hooks.isEmpty()
                || (FileTree.isName(name)
                        && !FileTree.isInLibrary(name)
                        && hooks.equals(Set.of(FileTree.hookOf(name))));
        boolean running = hooks.isEmpty()
                ? current.tree().has(name)
                : !Collections.disjoint(hooks, current.tree().hooks());
        return explained(cause, obvious ? "" : "; this holds back " + String.join(", ", hooks), running);
    }

    private static Problem explained(Problem cause, String heldBack, boolean running) {
        String effect = running ? " (the last good version is running)" : " (not loaded)";
        return new Problem(cause.file(), cause.line(), cause.message() + heldBack + effect);
    }
}
