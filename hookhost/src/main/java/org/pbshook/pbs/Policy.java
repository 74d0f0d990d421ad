package org.pbshook.pbs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.pbshook.hooks.AtomicFiles;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookSet;
import org.pbshook.model.EventType;
import org.pbshook.wire.Json;
import org.pbshook.worker.Supervisor;

/**
 * What the forwarder needs to know about the hooks. It is kept in a file, for the times when the daemon is away.
 *
 * @param onError for each event that some hook wants: {@code reject} or {@code accept}
 * @param alarm the forwarder's own, in seconds: longer than any chain can take
 */
public record Policy(int version, Map<String, String> onError, long alarm) {
    private static final int VERSION = 1;
    private static final Duration LEAST_ALARM = Duration.ofSeconds(30);
    private static final Policy NO_HOOKS = new Policy(VERSION, Map.of(), LEAST_ALARM.toSeconds());

    public static Policy of(HookSet hooks) {
        Map<String, String> onError = new TreeMap<>();
        Duration longest = Duration.ZERO;
        for (EventType event : EventType.values()) {
            List<Hook> chain = hooks.chain(event);
            if (!chain.isEmpty() && event.delivery() != EventType.Delivery.TIMED) {
                onError.put(
                        event.toString(),
                        chain.stream().anyMatch(hook -> hook.header().guards(event)) ? "reject" : "accept");
            }
            Duration time = chain.stream()
                    .map(hook -> hook.header().alarm().plus(Supervisor.OVERHEAD))
                    .reduce(Duration.ZERO, Duration::plus);
            if (event.delivery() == EventType.Delivery.ANSWERED && time.compareTo(longest) > 0) {
                longest = time;
            }
        }
        return new Policy(VERSION, onError, Math.min(longest.plus(LEAST_ALARM).toSeconds(), Integer.MAX_VALUE));
    }

    /** Before any daemon has run there is no file, and there are no hooks. */
    public static Policy read(Path file) throws IOException {
        return Files.exists(file) ? Json.MAPPER.readValue(file.toFile(), Policy.class) : NO_HOOKS;
    }

    public void write(Path file) throws IOException {
        AtomicFiles.write(file, Json.MAPPER.writeValueAsBytes(this));
    }
}
