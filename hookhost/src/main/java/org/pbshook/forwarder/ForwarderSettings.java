package org.pbshook.forwarder;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.pbshook.files.AtomicFiles;
import org.pbshook.format.Json;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.EventType;
import org.pbshook.script.Runner;

/**
 * What the forwarder needs to know about the hooks. It is kept in a file, for the times when the daemon is away.
 *
 * @param onError for each event that some hook wants: {@code reject} or {@code accept}
 * @param alarm the forwarder's own alarm, in seconds: longer than any chain can take
 */
public record ForwarderSettings(int version, Map<String, String> onError, long alarm) {
    private static final int VERSION = 1;
    private static final Duration MIN_ALARM = Duration.ofSeconds(30);
    private static final ForwarderSettings NO_HOOKS = new ForwarderSettings(VERSION, Map.of(), MIN_ALARM.toSeconds());

    public static ForwarderSettings of(HookSet hooks) {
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
                    .map(hook -> hook.header().alarm().plus(Runner.MAX_OVERRUN))
                    .reduce(Duration.ZERO, Duration::plus);
            if (event.delivery() == EventType.Delivery.ANSWERED && time.compareTo(longest) > 0) {
                longest = time;
            }
        }
        return new ForwarderSettings(
                VERSION, onError, Math.min(longest.plus(MIN_ALARM).toSeconds(), Integer.MAX_VALUE));
    }

    /** These settings, with the forwarder also registered for an event that no hook may want. */
    public ForwarderSettings with(EventType event) {
        Map<String, String> more = new TreeMap<>(onError);
        more.putIfAbsent(event.toString(), "accept");
        return new ForwarderSettings(version, more, alarm);
    }

    /** Before any daemon has run there is no file, and there are no hooks. */
    public static ForwarderSettings read(Path file) throws IOException {
        return Files.exists(file) ? Json.MAPPER.readValue(file.toFile(), ForwarderSettings.class) : NO_HOOKS;
    }

    public void write(Path file) throws IOException {
        AtomicFiles.write(file, Json.MAPPER.writeValueAsBytes(this));
    }
}
