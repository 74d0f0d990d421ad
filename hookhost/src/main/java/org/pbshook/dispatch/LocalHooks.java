package org.pbshook.dispatch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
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

/** A hook directory, run inside this process, for the sandbox. */
public final class LocalHooks implements Decider, AutoCloseable {
    private final Path directory;
    private final LocalRunner runner = new LocalRunner();
    private final Extensions extensions = new Extensions();
    private SandboxFairshare fairshare;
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
        Path modules = directory.resolve(HookFiles.LIBRARY);
        Library library = Files.exists(modules) ? new Library(modules.toString(), ++loads) : Library.NONE;
        hooks = HookDirectory.read(directory, library, runner::check);
    }

    /** Gives the hooks another site, and forgets all that they have kept through host functions. */
    public void startAfresh(Surroundings surroundings, ShareTree tree) {
        fairshare = new SandboxFairshare(tree);
        Policies.addTo(fairshare.addTo(extensions), surroundings);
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
                                ? new Hook(hook.script(), hook.header().switchedOn(), hook.settings())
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
            return new Chain(event, hooks.library(), runner, extensions).through(hooks.chain(event.type()), cluster);
        }
        // Periodic hooks have timers of their own, so none depends on another's verdict.
        List<Decision> each = hooks.chain(EventType.PERIODIC).stream()
                .map(hook -> new Chain(event, hooks.library(), runner, extensions).through(List.of(hook), cluster))
                .toList();
        return new Decision(
                event,
                Optional.empty(),
                each.stream().flatMap(decision -> decision.changes().stream()).toList(),
                each.stream().flatMap(decision -> decision.steps().stream()).toList());
    }

    @Override
    public void close() {
        runner.close();
    }
}
