package org.pbshook.cli.migrate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.model.EventType;
import org.pbshook.pbs.NativeHook;

/**
 * The order in which hooks run. PBS runs hooks of equal order in the sequence of their creation, and pbshook by name.
 */
final class HookOrder {
    private HookOrder() {}

    /** An order for each copy, such that the copies run in the originals' sequence. Most orders stay as they are. */
    static Map<String, Integer> preservingSequence(List<NativeHook> hooks) {
        Map<String, Integer> orders = new HashMap<>();
        List<NativeHook> sequence = sortedByOrder(hooks);
        for (int i = 0; i < sequence.size(); i++) {
            NativeHook hook = sequence.get(i);
            int order = hook.number("order");
            for (NativeHook earlier : sequence.subList(0, i)) {
                if (!sharedEvents(earlier, hook).isEmpty()) {
                    int earlierOrder = Objects.requireNonNull(orders.get(earlier.name()));
                    order = Math.max(order, earlierOrder + (earlier.name().compareTo(hook.name()) > 0 ? 1 : 0));
                }
            }
            orders.put(hook.name(), order);
        }
        return orders;
    }

    /**
     * Warns where a hosted hook would change places with one that stays native, since all hosted hooks run at the
     * forwarder's order.
     */
    static List<String> warnings(List<NativeHook> all, List<String> moving) {
        List<NativeHook> sequence = Forwarder.sequenceWith(all);
        int forwarder = sequence.stream().map(NativeHook::name).toList().indexOf(Forwarder.NAME);
        List<String> warnings = new ArrayList<>();
        for (int movedIndex = 0; movedIndex < sequence.size(); movedIndex++) {
            for (int stayingIndex = 0; stayingIndex < sequence.size(); stayingIndex++) {
                NativeHook moved = sequence.get(movedIndex);
                NativeHook staying = sequence.get(stayingIndex);
                boolean flips = moving.contains(moved.name())
                        && !moving.contains(staying.name())
                        && stayingIndex != forwarder
                        && (movedIndex < stayingIndex) != (forwarder < stayingIndex);
                if (flips
                        && moved.isEnabled()
                        && staying.isEnabled()
                        && !sharedEvents(moved, staying).isEmpty()) {
                    warnings.add(
                            "%s runs %s %s (order %d) for %s, but would run %s it once hosted: the forwarder's order is %d"
                                    .formatted(
                                            moved.name(),
                                            movedIndex < stayingIndex ? "before" : "after",
                                            staying.name(),
                                            staying.number("order"),
                                            String.join(", ", sharedEvents(moved, staying)),
                                            movedIndex < stayingIndex ? "after" : "before",
                                            sequence.get(forwarder).number("order")));
                }
            }
        }
        return warnings;
    }

    private static List<NativeHook> sortedByOrder(List<NativeHook> hooks) {
        return hooks.stream()
                .sorted(Comparator.comparingInt(hook -> hook.number("order")))
                .toList();
    }

    /** The events for which both hooks run in one chain. */
    private static List<String> sharedEvents(NativeHook first, NativeHook second) {
        List<String> events = new ArrayList<>(first.serverEvents());
        events.retainAll(second.events());
        events.removeAll(Collections.singleton(EventType.PERIODIC.toString()));
        return events;
    }
}
