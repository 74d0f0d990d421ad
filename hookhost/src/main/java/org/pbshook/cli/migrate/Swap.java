package org.pbshook.cli.migrate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.files.AtomicFiles;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.model.Deadline;
import org.pbshook.model.EventType;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.PbsClient;
import org.pbshook.protocol.DaemonStatus;
import org.pbshook.protocol.ForwarderState;

/**
 * Switches between native hooks and their copies. The new side is on before the old goes off, so that no event gets
 * past both.
 */
public record Swap(PbsClient pbsClient, StateDirectory state, Path directory) {
    private static final Duration RELOAD_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    /** @param warnings a line for each hook that was not switched, saying why */
    public record Result(List<String> switched, List<String> warnings) {}

    /** @param names empty for every enabled native hook that has a copy */
    public Result toHosted(List<String> names, CompatibilityCheck compatibility) throws IOException {
        DaemonStatus status = StatusClient.ask(state);
        if (!Files.isSameFile(Path.of(status.directory()), directory)) {
            throw new IOException("the daemon serves " + status.directory() + ", not " + directory);
        }
        if (status.forwarderState() != ForwarderState.INSTALLED) {
            throw new IOException("the forwarder is " + status.forwarder());
        }
        List<NativeHook> compatible = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        for (NativeHook hook : hooksWithCopies(names)) {
            if (hook.isEnabled() || !names.isEmpty()) {
                List<String> problems = compatibility.findProblems(directory, hook.name());
                problems.forEach(problem -> warnings.add(hook.name() + " stays native: " + problem));
                if (problems.isEmpty()) {
                    compatible.add(hook);
                }
            }
        }
        setCopiesEnabled(compatible, true);
        try {
            awaitCopies(compatible, true);
        } catch (IOException e) {
            setCopiesEnabled(compatible, false);
            throw e;
        }
        setNativeEnabled(compatible, false);
        return new Result(compatible.stream().map(NativeHook::name).toList(), warnings);
    }

    /** @param names empty for every enabled copy of a native hook */
    public Result toNative(List<String> names) throws IOException {
        List<NativeHook> hosted = new ArrayList<>();
        for (NativeHook hook : hooksWithCopies(names)) {
            String source = readCopy(hook);
            if (!names.isEmpty() || HeaderSyntax.isEnabled(source)) {
                hosted.add(hook);
            }
        }
        setNativeEnabled(hosted, true);
        setCopiesEnabled(hosted, false);
        List<String> warnings = new ArrayList<>();
        try {
            awaitCopies(hosted, false);
        } catch (IOException e) {
            warnings.add("the forwarder still stands in for the copies, since " + e.getMessage()
                    + ". Or run pbshook uninstall");
        }
        return new Result(hosted.stream().map(NativeHook::name).toList(), warnings);
    }

    /** The native hooks that have a copy. */
    private List<NativeHook> hooksWithCopies(List<String> names) throws IOException {
        List<NativeHook> pairs = NativeHook.list(pbsClient).stream()
                .filter(hook -> Files.exists(copyOf(hook)) && (names.isEmpty() || names.contains(hook.name())))
                .toList();
        for (String name : names) {
            if (pairs.stream().noneMatch(hook -> hook.name().equals(name))) {
                throw new IOException("%s is not a native hook with a copy in %s".formatted(name, directory));
            }
        }
        return pairs;
    }

    private Path copyOf(NativeHook hook) {
        return directory.resolve(hook.name() + ".py");
    }

    private String readCopy(NativeHook hook) throws IOException {
        return Files.readString(copyOf(hook), ISO_8859_1);
    }

    private void setCopiesEnabled(List<NativeHook> hooks, boolean enabled) throws IOException {
        for (NativeHook hook : hooks) {
            AtomicFiles.write(
                    copyOf(hook).toRealPath(),
                    HeaderSyntax.withEnabled(readCopy(hook), enabled).getBytes(ISO_8859_1));
        }
    }

    private void setNativeEnabled(List<NativeHook> hooks, boolean enabled) throws IOException {
        for (NativeHook hook : hooks) {
            try {
                NativeHook.set(pbsClient, hook.name(), "enabled", Boolean.toString(enabled));
            } catch (PbsClient.Refused e) {
                throw new IOException(
                        "the server refused to switch hook %s: %s".formatted(hook.name(), e.getMessage()), e);
            }
        }
    }

    private void awaitCopies(List<NativeHook> hooks, boolean enabled) throws IOException {
        Deadline deadline = Deadline.after(RELOAD_TIMEOUT);
        while (true) {
            DaemonStatus status = StatusClient.ask(state);
            if (hooks.stream().allMatch(hook -> isInForce(hook.name(), status) == enabled)) {
                return;
            }
            if (deadline.hasPassed()) {
                throw new IOException("the daemon has not taken up the change; see pbshook status");
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    private static boolean isInForce(String name, DaemonStatus status) {
        return status.hooks().stream()
                .filter(hook -> hook.name().equals(name) && hook.enabled())
                .anyMatch(hook -> hook.events().stream()
                        .allMatch(event ->
                                status.events().contains(event) || event.equals(EventType.PERIODIC.toString())));
    }
}
