package org.pbshook.offline.hooks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.pbshook.chain.Decider;
import org.pbshook.chain.Decision;
import org.pbshook.chain.HookChain;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.functions.HostFunctions;
import org.pbshook.functions.allocations.AllocationFunctions;
import org.pbshook.functions.cached.CachedFunctions;
import org.pbshook.functions.cached.CachedValueStore;
import org.pbshook.functions.policy.PolicyFunctions;
import org.pbshook.functions.state.MemoryState;
import org.pbshook.functions.state.StateFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.hookdir.HookDirectory;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.interpreter.InProcessRunner;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.Problem;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.script.Library;
import org.pbshook.script.Script;
import org.pbshook.zone.LocalZone;

/** A hook directory, run inside this process, for the sandbox. */
public final class OfflineHooks implements Decider, AutoCloseable {
    private final LocalZone zoneBefore = LocalZone.current();
    private final Set<Script> compiled = new HashSet<>();
    private final InProcessRunner runner;
    private final HostFunctions hostFunctions = new HostFunctions();
    private Path directory;
    private SandboxFairshare fairshare;
    private SandboxAllocations allocations = new SandboxAllocations(ZoneOffset.UTC);
    private MemoryState state;
    private HookSet hooks;
    private long libraryVersion;

    /** Closing this closes the runner. */
    public OfflineHooks(Path directory, InProcessRunner runner) throws IOException {
        HookDirectory.requireDirectory(directory);
        this.directory = directory.toAbsolutePath().normalize();
        this.runner = runner;
        reset(SiteEnvironment.Fixed.builtIn(), new SandboxFairshare().treeOnDisk());
        reload();
    }

    public static OfflineHooks open(Path directory) throws IOException {
        return new OfflineHooks(directory, new InProcessRunner());
    }

    /** Goes on with the hooks of another directory. */
    public void switchTo(Path other) throws IOException {
        HookDirectory.requireDirectory(other);
        directory = other.toAbsolutePath().normalize();
        runner.forgetHooks();
        reload();
    }

    /** Reads the directory again, keeping the interpreters that have been started. */
    public void reload() throws IOException {
        hooks = HookDirectory.read(directory, newLibrary(), runner::check);
    }

    /** Makes hooks import the modules in {@code lib/} again, which resets the modules' globals. */
    public void reimportModules() {
        hooks = new HookSet(hooks.hooks(), newLibrary(), hooks.problems());
    }

    private Library newLibrary() {
        Path modules = directory.resolve(HookFiles.LIBRARY);
        return Files.exists(modules) ? new Library(modules.toString(), ++libraryVersion) : Library.NONE;
    }

    public HookSet hooks() {
        return hooks;
    }

    /** Runs these hooks in place of the directory's, until the next reload. */
    public void use(List<Hook> chosen) throws Problem.Found {
        HookFiles.Compiler compiler = runner::check;
        for (Hook hook : chosen) {
            if (hook.header().enabled() && !compiled.contains(hook.script())) {
                compiler.require(hook.script());
                compiled.add(hook.script());
            }
        }
        hooks = new HookSet(chosen, hooks.library(), hooks.problems());
    }

    /** Gives the hooks another site, and forgets all that they have kept through host functions. */
    public void reset(SiteEnvironment environment, ShareTree tree) {
        if (!environment.zone().equals(LocalZone.current().id())) {
            LocalZone.of(environment.zone()).makeCurrent();
            runner.useCurrentZone();
        }
        fairshare = new SandboxFairshare(tree);
        PolicyFunctions.addTo(fairshare.addTo(hostFunctions), environment);
        allocations.close();
        allocations = new SandboxAllocations(environment.zone());
        AllocationFunctions.addTo(hostFunctions, allocations);
        state = new MemoryState();
        StateFunctions.addTo(hostFunctions, state);
        CachedFunctions.addTo(hostFunctions, CachedValueStore.NONE, Clock.systemUTC());
    }

    /** What the hooks keep in {@code pbshook.state}. */
    public MemoryState state() {
        return state;
    }

    public SandboxAllocations allocations() {
        return allocations;
    }

    public SandboxFairshare fairshare() {
        return fairshare;
    }

    /** @throws IOException naming each file that did not load */
    public void requireLoaded() throws IOException {
        if (!problems().isEmpty()) {
            throw new IOException(
                    problems().stream().map(Problem::toString).collect(Collectors.joining("\npbshook: ")));
        }
    }

    /** Runs a hook whose header says {@code enabled=false} too, until the next reload. */
    public void enable(String name) {
        List<Hook> all = new ArrayList<>(hooks.hooks());
        all.replaceAll(
                hook -> hook.name().equals(name) ? hook.with(hook.header().asEnabled()) : hook);
        hooks = new HookSet(all, hooks.library(), hooks.problems());
    }

    public List<Problem> problems() {
        return hooks.problems();
    }

    @Override
    public Decision decide(Event event, Cluster cluster) {
        if (event.type() != EventType.PERIODIC) {
            return decide(event, hooks.chain(event.type()), cluster);
        }
        // Periodic hooks have timers of their own, so none depends on another's verdict.
        List<Decision> each = hooks.chain(EventType.PERIODIC).stream()
                .map(hook -> decide(event, List.of(hook), cluster))
                .toList();
        return new Decision(
                event,
                Optional.empty(),
                each.stream().flatMap(decision -> decision.changes().stream()).toList(),
                each.stream().flatMap(decision -> decision.steps().stream()).toList());
    }

    /** Runs just these hooks, as one chain. */
    public Decision decide(Event event, List<Hook> chain, Cluster cluster) {
        return new HookChain(event, hooks.library(), runner, hostFunctions).runAll(chain, cluster);
    }

    public HostFunctions hostFunctions() {
        return hostFunctions;
    }

    @Override
    public void close() {
        allocations.close();
        zoneBefore.makeCurrent();
        runner.close();
    }
}
