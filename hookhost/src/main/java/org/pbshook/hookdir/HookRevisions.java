package org.pbshook.hookdir;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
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
import org.pbshook.format.VersionedJsonFile;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.hookdir.ChangeGroups.Group;
import org.pbshook.hookdir.RevisionUpdate.HeldBack;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Problem;
import org.pbshook.model.Stopwatch;

/**
 * Follows a hook directory with a series of {@linkplain Revision revisions}, which are private copies. The daemon runs
 * from the latest, so a broken or half-copied change has no effect, even across a restart.
 */
public final class HookRevisions {
    private static final Duration STARTUP_POLL_INTERVAL = Duration.ofMillis(100);
    private static final Duration MAINTENANCE_INTERVAL = Duration.ofSeconds(2);
    /** After this long, a change that is still settling is a problem. */
    private static final Duration MAX_SETTLING_TIME = Duration.ofSeconds(30);

    private final Path source;
    private final Path storeDirectory;
    private final Clock clock;
    private final DirectoryWatcher watcher;
    private final ScanCache scanCache;
    private final RevisionStore store;
    private final MisplacedHooks misplacedHooks;
    /** For how long each changed file has been waiting for its group to settle. */
    private final Map<String, Stopwatch> settling = new HashMap<>();

    private Revision current;
    /** Whether the files of the current revision are all in private copies. */
    private boolean complete;
    /** Whether the store is known to hold the current revision. */
    private boolean stored;

    private @Nullable RevisionUpdate update;
    private volatile Optional<Rollback> rollback = Optional.empty();
    private List<HeldBack> held = List.of();
    private List<Problem> misplaced;
    private Optional<Problem> unreadable = Optional.empty();
    private Optional<Problem> unstorable = Optional.empty();
    private Stopwatch lastRead;
    private Stopwatch lastMaintenance;
    private boolean started;

    interface Clock extends MonotonicClock {
        Clock SYSTEM = System::nanoTime;

        default void sleep(Duration time) {
            LockSupport.parkNanos(time.toNanos());
        }
    }

    public HookRevisions(Path source, Path storeDirectory, OwnershipCheck ownership, HookFiles.Compiler compiler)
            throws IOException {
        this(source, storeDirectory, ownership, compiler, Clock.SYSTEM);
    }

    HookRevisions(
            Path source, Path storeDirectory, OwnershipCheck ownership, HookFiles.Compiler compiler, Clock clock) {
        this.source = source;
        this.storeDirectory = storeDirectory;
        this.clock = clock;
        watcher = new DirectoryWatcher(source, ownership, clock);
        scanCache = new ScanCache(compiler);
        store = new RevisionStore(source, storeDirectory);
        misplacedHooks = new MisplacedHooks(source);
        misplaced = misplacedHooks.find();
        RevisionStore.Loaded loaded = store.load();
        current = loaded.revision();
        complete = loaded.complete();
        lastRead = clock.startStopwatch();
        lastMaintenance = clock.startStopwatch();
    }

    /**
     * Scans the directory, applies the changes that have settled and are good, and returns the hooks now in force. The
     * first call waits for files that are being copied.
     *
     * @throws IOException only from the first call, since the daemon must not start without the site's hooks
     */
    public HookSet sync() throws IOException {
        Stopwatch start = clock.startStopwatch();
        poll();
        while (!started && (!settling.isEmpty() || unreadable.isPresent()) && !hasPassed(startupTimeout(), start)) {
            clock.sleep(STARTUP_POLL_INTERVAL);
            poll();
        }
        if (!started && unreadable.isPresent()) {
            throw new IOException(unreadable.get().toString());
        }
        started = true;
        return new HookSet(current.hooks(), current.library(), problems(), current.number());
    }

    /** The revision that a rollback has put in force; 0 for none. */
    public long rollback() {
        return rollback.map(Rollback::revision).orElse(0L);
    }

    private Duration startupTimeout() {
        return unreadable.isPresent() ? ChangeGroups.GROUP_WAIT : ChangeGroups.MAX_WAIT;
    }

    private static boolean hasPassed(Duration time, Stopwatch since) {
        return since.elapsed().compareTo(time) >= 0;
    }

    private void poll() {
        try {
            FileTree directory = watcher.scan();
            followRollback(directory);
            applyChanges(directory);
            unreadable = Optional.empty();
            lastRead = clock.startStopwatch();
        } catch (Problem.Found e) {
            unreadable = Optional.of(e.problem());
        } catch (IOException | UncheckedIOException e) {
            if (e instanceof FileTree.ChangedException) {
                watcher.forgetContents();
                stored = false;
            }
            unreadable = Optional.of(Problem.of(source, "changes cannot be taken over: " + e));
        }
    }

    /** Carries out a new request for a rollback, and drops a request once the directory has changed. */
    private void followRollback(FileTree directory) throws IOException {
        VersionedJsonFile<Rollback> file = Rollback.fileIn(store.manifests().root());
        Optional<Rollback> wanted =
                file.read().filter(request -> request.directory().equals(Rollback.digestOf(source, directory)));
        if (wanted.isPresent() && !wanted.equals(rollback)) {
            Optional<FileTree> earlier = store.filesOf(wanted.get().revision());
            if (earlier.isPresent()) {
                current = store.save(
                        earlier.get(),
                        current,
                        hooksNeedingLibraryLink(earlier.get()),
                        wanted.get().revision());
                complete = true;
                held = List.of();
                settling.clear();
            }
            if (earlier.isEmpty() || earlier.get().differences(directory).isEmpty()) {
                wanted = Optional.empty();
            }
        }
        if (wanted.isEmpty() && file.exists()) {
            Files.delete(file.path());
        }
        rollback = wanted;
    }

    private void applyChanges(FileTree directory) throws FileTree.ChangedException {
        boolean maintenanceDue = hasPassed(MAINTENANCE_INTERVAL, lastMaintenance);
        if (maintenanceDue) {
            lastMaintenance = clock.startStopwatch();
            stored = stored && store.hasAllFiles(current);
            misplaced = misplacedHooks.find();
        }
        boolean writable = maintenanceDue || unstorable.isEmpty();
        FileTree running = current.tree();
        if (!stored && writable) {
            running = current.repairedFrom(directory);
            complete = complete && running.equals(current.tree());
        }
        Set<String> accepted =
                (stored || writable) && rollback.isEmpty() ? acceptedChanges(running, directory) : Set.of();
        if (writable && (!accepted.isEmpty() || !stored)) {
            save(running.with(accepted, directory));
        } else if (stored && accepted.isEmpty()) {
            unstorable = Optional.empty();
        }
        if (maintenanceDue && stored) {
            prune();
        }
        if (!started) {
            compileHooks();
        }
    }

    /** Returns the changed files that may take effect now. */
    private Set<String> acceptedChanges(FileTree running, FileTree directory) throws FileTree.ChangedException {
        if (update == null || !update.isBetween(running, directory)) {
            update = new RevisionUpdate(source, scanCache, running, directory);
        }
        RevisionUpdate.Result result = new RevisionUpdate.Result();
        Set<String> waiting = new HashSet<>();
        for (Group group : update.groups().all()) {
            // Without an earlier version to run meanwhile, waiting would leave the site without its hooks.
            if (!complete || update.groups().isSettled(group, watcher)) {
                result.add(update.decide(group));
            } else {
                waiting.addAll(group.files());
                if (watcher.unchangedFor(group.files()).compareTo(ChangeGroups.SCRIPT_WAIT) >= 0) {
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
        return result.accepted();
    }

    private void save(FileTree tree) throws FileTree.ChangedException {
        try {
            current = store.save(tree, current, hooksNeedingLibraryLink(tree), rollback());
            complete = true;
            stored = true;
            unstorable = Optional.empty();
        } catch (FileTree.ChangedException e) {
            throw e;
        } catch (IOException | UncheckedIOException e) {
            if (!complete && !tree.equals(current.tree())) {
                current = current.next(store.numberAfter(current), tree, source, source.resolve(HookFiles.LIBRARY));
            }
            String effect = complete ? "the last good version is running" : "hooks read their files from " + source;
            String message = "cannot store a copy of the hooks: %s; make room on that disk, or repair it (%s)";
            unstorable = Optional.of(Problem.of(storeDirectory, message.formatted(e.getMessage(), effect)));
        }
    }

    private Set<String> hooksNeedingLibraryLink(FileTree tree) throws FileTree.ChangedException {
        Dependencies dependencies = new Dependencies(tree, scanCache);
        Set<String> hooks = new HashSet<>();
        for (String hook : tree.hooks()) {
            if (tree.filesOf(hook).size() > 1 && dependencies.namesLibrary(hook)) {
                hooks.add(hook);
            }
        }
        return hooks;
    }

    /** Spares the first event the start of an interpreter. */
    private void compileHooks() throws FileTree.ChangedException {
        for (Hook hook : current.hooks()) {
            if (hook.header().enabled()) {
                String script = Path.of(hook.script().path()).getFileName().toString();
                scanCache.fault(current.tree(), script, source);
            }
        }
    }

    private void prune() {
        try {
            store.prune(current, rollback(), clock);
        } catch (IOException | UncheckedIOException _) {
            // Leftover files do no harm, and the next maintenance tries again.
        }
    }

    private List<Problem> problems() {
        List<Problem> problems = new ArrayList<>();
        // Swapping two directories by renaming leaves none for an instant.
        unreadable
                .filter(_ -> hasPassed(ChangeGroups.GROUP_WAIT, lastRead))
                .ifPresent(problem -> problems.add(explained(problem, "", true)));
        unstorable.ifPresent(problems::add);
        problems.addAll(misplaced);
        Map<Problem, Set<String>> hooksByCause = new LinkedHashMap<>();
        held.forEach(each ->
                hooksByCause.computeIfAbsent(each.cause(), _ -> new TreeSet<>()).addAll(each.hooks()));
        hooksByCause.forEach((cause, hooks) -> problems.add(explained(cause, hooks)));
        List<String> unsettled = settling.entrySet().stream()
                .filter(file -> hasPassed(MAX_SETTLING_TIME, file.getValue()))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        if (!unsettled.isEmpty()) {
            String message =
                    "changes to %s cannot take effect, because files keep being rewritten; leave 2 s between writes";
            problems.add(Problem.of(source, message.formatted(String.join(", ", unsettled))));
        }
        return problems;
    }

    private Problem explained(Problem cause, Set<String> hooks) {
        String name = cause.file().replace(source + "/", "");
        boolean isHookFile = FileTree.isName(name) && !FileTree.isInLibrary(name);
        boolean obvious = hooks.isEmpty() || (isHookFile && hooks.equals(Set.of(FileTree.hookOf(name))));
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
