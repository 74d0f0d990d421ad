package org.pbshook.model;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An event as the server presents it, before any hook has run.
 *
 * @param objects by {@linkplain EventType#parameters() parameter}. A periodic event has none: its lists are read from
 *     the cluster when a hook asks.
 * @param management the directive, for a management event
 * @param key identifies a spooled event across deliveries; empty for other events
 */
public record Event(
        EventType type,
        String requestor,
        String requestorHost,
        Map<String, PbsObject> objects,
        @Nullable ManagementRequest management,
        String key) {

    /** The requestor of what a scheduler asks of the server, also on behalf of {@code qrun} without {@code -H}. */
    public static final String SCHEDULER = "Scheduler";

    public static Event of(EventType type, String requestor, String requestorHost, Map<String, PbsObject> objects) {
        return new Event(type, requestor, requestorHost, objects, null, "");
    }

    public static Event periodic() {
        return of(EventType.PERIODIC, "", "", Map.of());
    }

    public boolean isFromScheduler() {
        return requestor.equals(SCHEDULER);
    }

    /** The job, reservation or vnode that the event is about. */
    public Optional<PbsObject> subject() {
        return Optional.ofNullable(objects.get(type.parameters().getFirst()));
    }
}
