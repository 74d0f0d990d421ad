package org.pbshook.hook;

import java.time.Duration;
import java.util.Set;
import org.pbshook.model.EventType;

/**
 * A hook's settings, from the comment {@code # hook: event=queuejob order=10} in its first lines.
 *
 * @param freq seconds between the runs of a periodic hook
 * @param rejectsOnError whether an exception or an alarm refuses the event
 * @param guardedEvents the events that an exception or an alarm refuses even without {@code rejectsOnError}
 * @param audit whether the hook runs in audit mode, in which nothing that it does takes effect
 * @param wake when a periodic hook runs, besides every {@code freq} seconds
 * @param config the schema that the hook's configuration is checked against on load; empty for none
 */
public record Header(
        Set<EventType> events,
        int order,
        Duration alarm,
        int freq,
        boolean enabled,
        boolean rejectsOnError,
        Set<EventType> guardedEvents,
        boolean audit,
        Set<Wake> wake,
        String config) {
    public enum Wake {
        /** When the daemon starts, and when the hook or its configuration has changed. */
        LOAD,
        /** When prime time starts or ends. */
        PRIME
    }

    public Header asEnabled() {
        return new Header(events, order, alarm, freq, true, rejectsOnError, guardedEvents, audit, wake, config);
    }

    /** This header, switched on in audit mode for these events. */
    public Header asAuditOf(Set<EventType> some) {
        return new Header(some, order, alarm, freq, true, rejectsOnError, guardedEvents, true, wake, config);
    }

    /** This header without {@code mode=audit}. */
    public Header asEnforced() {
        return new Header(events, order, alarm, freq, enabled, rejectsOnError, guardedEvents, false, wake, config);
    }

    /** Whether a failure of this hook, or of the daemon, refuses its events. */
    public boolean guards() {
        return rejectsOnError && !audit;
    }

    /** Whether a failure of this hook, or of the daemon, refuses this event. */
    public boolean guards(EventType event) {
        return guards() || (guardedEvents.contains(event) && !audit);
    }
}
