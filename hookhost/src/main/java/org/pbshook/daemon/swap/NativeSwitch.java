package org.pbshook.daemon.swap;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.model.EventType;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.PbsClient.Attribute;
import org.pbshook.pbs.PbsClient.Operation;

/**
 * Switches a native hook off and on, as a whole or for some events. Each switch is one request, so the server makes it
 * between two events.
 */
record NativeSwitch(PbsClient pbsClient) {
    /** @param events empty for the whole hook */
    void turnOff(NativeHook hook, List<String> events) throws IOException {
        // Assigning the remaining events instead would leave a periodic hook's timer running.
        set(hook, List.of(events.isEmpty() ? attribute("enabled", "false") : eventChange(Operation.REMOVE, events)));
    }

    /**
     * @param events empty for the whole hook
     * @param original the hook's attributes before it was turned off
     */
    void turnOn(NativeHook hook, List<String> events, Map<String, String> original) throws IOException {
        if (events.isEmpty()) {
            set(hook, List.of(attribute("enabled", "true")));
            return;
        }
        List<Attribute> changes = new ArrayList<>(List.of(eventChange(Operation.ADD, events)));
        if (events.contains(EventType.PERIODIC.toString())) {
            // The server has reset the frequency, and starts the timer only when the frequency is set.
            changes.add(attribute("freq", original.getOrDefault("freq", "120")));
        }
        set(hook, changes);
        restorePlace(hook, events);
    }

    /** The server puts a hook last among those of equal order when it gets an event, so the later ones move on too. */
    private void restorePlace(NativeHook hook, List<String> events) throws IOException {
        List<NativeHook> later = NativeHook.list(pbsClient).stream()
                .dropWhile(other -> !other.name().equals(hook.name()))
                .skip(1)
                .filter(other -> other.number("order") == hook.number("order"))
                .filter(other -> !other.name().equals(Forwarder.NAME) && !Collections.disjoint(other.events(), events))
                .toList();
        for (NativeHook other : later) {
            List<String> shared =
                    other.events().stream().filter(events::contains).toList();
            set(other, List.of(eventChange(Operation.ADD, shared)));
        }
    }

    private void set(NativeHook hook, List<Attribute> changes) throws IOException {
        try {
            pbsClient.manage("SET", "HOOK", hook.name(), changes);
        } catch (PbsClient.Refused e) {
            throw new IOException("the server refused to switch hook %s: %s".formatted(hook.name(), e.getMessage()), e);
        }
    }

    private static Attribute attribute(String name, String value) {
        return new Attribute(name, "", value);
    }

    private static Attribute eventChange(Operation operation, List<String> events) {
        return new Attribute("event", "", String.join(",", events), operation);
    }
}
