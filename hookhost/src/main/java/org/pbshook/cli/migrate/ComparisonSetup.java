package org.pbshook.cli.migrate;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.daemon.swap.HookCopy;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.model.EventType;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.PbsClient;
import org.pbshook.process.Polling;
import org.pbshook.protocol.DaemonStatus;

/** Starts to compare native hooks with their copies. */
public record ComparisonSetup(PbsClient pbsClient, StateDirectory state, Path directory) {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** @param leftOut a line for each hook or event that is not compared, saying why */
    public record Result(List<String> started, List<String> leftOut) {}

    /** @param names empty for every native hook that is in force and has a copy */
    public Result start(List<String> names) throws IOException {
        StatusClient.requireServing(state, directory);
        Result result = new Result(new ArrayList<>(), new ArrayList<>());
        List<String> events = new ArrayList<>();
        for (HookCopy copy : HookCopy.list(pbsClient, directory, names)) {
            if (!copy.runsNatively() || copy.isEnabled()) {
                result.leftOut()
                        .add(copy.name() + " is not compared, because "
                                + (copy.isEnabled() ? "its copy is switched on" : "the native hook is switched off"));
                continue;
            }
            List<String> compared = comparedEvents(copy);
            List<String> others = new ArrayList<>(copy.original().events());
            others.removeAll(compared);
            if (!others.isEmpty()) {
                result.leftOut().add("%s is not compared for %s".formatted(copy.name(), String.join(", ", others)));
            }
            if (!compared.isEmpty()) {
                result.started().add(copy.name());
                events.addAll(compared);
            }
        }
        if (!events.isEmpty()) {
            state.comparing().add(result.started());
            awaitDaemon(result.started(), events);
        }
        return result;
    }

    /** Only while the server waits can a copy see the same request and the same cluster as the native hook. */
    public static List<String> comparedEvents(HookCopy copy) throws IOException {
        return copy.original().events().stream()
                .filter(copy.events()::contains)
                .filter(name -> EventType.named(name).orElseThrow().delivery() == EventType.Delivery.ANSWERED)
                .toList();
    }

    private void awaitDaemon(List<String> hooks, List<String> events) throws IOException {
        boolean ready = Polling.until(TIMEOUT, () -> {
            DaemonStatus status = StatusClient.ask(state);
            return status.events().containsAll(events) && status.compared().containsAll(hooks);
        });
        if (!ready) {
            state.comparing().remove(hooks);
            throw new IOException("the daemon has not loaded the copies; see pbshook status");
        }
        try {
            // This changes nothing, but raises a management event, on which the forwarder starts to trace.
            NativeHook.set(pbsClient, Forwarder.NAME, "enabled", "true");
        } catch (PbsClient.Refused e) {
            throw new IOException("the server refused to change the forwarder: " + e.getMessage(), e);
        }
    }
}
