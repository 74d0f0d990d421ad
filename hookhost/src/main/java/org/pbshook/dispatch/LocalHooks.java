package org.pbshook.dispatch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.pbshook.extension.Extensions;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.host.SandboxFairshare;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookDirectory;
import org.pbshook.hooks.HookFiles;
import org.pbshook.hooks.HookSet;
import org.pbshook.hooks.Library;
import org.pbshook.hooks.Problem;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.policy.Policies;
import org.pbshook.policy.Surroundings;
import org.pbshook.runtime.LocalRunner;
import org.pbshook.script.Script;
import org.pbshook.state.MemoryState;
import org.pbshook.state.StateFunctions;
import org.pbshook.zone.LocalZone;

/** A hook directory, run inside this process, for the sandbox. */
public final class LocalHooks implements Decider, AutoCloseable {
    private final Path directory;
    private final LocalZone zoneBefore = LocalZone.current();
    private final Set<Script> compiled = new HashSet<>();
    private LocalRunner runner = new LocalRunner();
    private final Extensions extensions = new Extensions();
    private SandboxFairshare fairshare;
    private MemoryState state;
    private HookSet hooks;
    private long loads;

    private LocalHooks(Path directory) throws IOException {
        this.directory = directory;
        startAfresh(Surroundings.Given.builtIn(), new SandboxFairshare().files());
        reload();
    }

    public static LocalHooks open(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            throw new IOException(directory + " is not a directory; --hooks takes the directory that holds the hooks");
        }
        return new LocalHooks(directory.toAbsolutePath().normalize());
    }

    /** Reads the directory again, keeping the interpreters that have been started. */
    public void reload() throws IOException {
        hooks = HookDirectory.read(directory, newLibrary(), runner::check);
    }

    /** Has the modules in {@code lib/} imported afresh, without what their globals have come to hold. */
    public void forgetModules() {
        hooks = new HookSet(hooks.hooks(), newLibrary(), hooks.problems());
    }

    private Library newLibrary() {
        Path modules = directory.resolve(HookFiles.LIBRARY);
        return Files.exists(modules) ? new Library(modules.toString(), ++loads) : Library.NONE;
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
    public void startAfresh(Surroundings surroundings, ShareTree tree) {
        if (!surroundings.zone().equals(LocalZone.current().id())) {
            // An interpreter takes the current zone once, as it starts.
            LocalZone.of(surroundings.zone()).makeCurrent();
            runner.close();
            runner = new LocalRunner();
        }
        fairshare = new SandboxFairshare(tree);
        Policies.addTo(fairshare.addTo(extensions), surroundings);
        state = new MemoryState();
        StateFunctions.addTo(extensions, state);
    }

    /** What the hooks keep in {@code pbshook.state}. */
    public MemoryState state() {
        return state;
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

    /** The host functions that these hooks can call. Whoever sets up the sandbox adds to them. */
    public Extensions extensions() {
        return extensions;
    }

    /** Runs a hook whose header says {@code enabled=false} too, until the next reload. */
    public void switchOn(String name) {
        hooks = new HookSet(
                hooks.hooks().stream()
                        .map(hook -> hook.name().equals(name)
                                ? new Hook(hook.script(), hook.header().switchedOn(), hook.settings(), hook.digest())
                                : hook)
                        .toList(),
                hooks.library(),
                hooks.problems());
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
        return new Chain(event, hooks.library(), runner, extensions).through(chain, cluster);
    }

    @Override
    public void close() {
        zoneBefore.makeCurrent();
        runner.close();
    }
}
