package org.pbshook.functions;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.pbshook.hook.Hook;
import org.pbshook.hook.Wakeups;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.script.HostFunction;

/**
 * A hook's call of a host function.
 *
 * @param function the id of a {@link HostFunction}
 * @param eventKey identifies the event if it can arrive again, because it is spooled or because the forwarder resends it
 *     after losing its connection; otherwise empty
 * @param earlierChanges what the hooks before this one have changed
 * @param cluster the only way to the server while the server waits for an answer
 * @param arguments a JSON array; {@link #argument} reads it by name
 * @param serverChanges collects changes to the server or its vnodes, which count as a periodic hook's own if the hook accepts
 * @param runNotes what functions keep from one call to the next, for the length of this run of the hook
 * @param wakeups takes requests for a periodic run
 * @param effects receives a description of everything else that a function changes, or would but for audit mode
 */
public record FunctionCall(
        String function,
        Hook hook,
        Event event,
        String eventKey,
        List<Change> earlierChanges,
        Cluster cluster,
        JsonNode arguments,
        List<Change> serverChanges,
        Map<String, Object> runNotes,
        Wakeups wakeups,
        Consumer<String> effects) {
    /** The argument that the function's declaration gives this name; a missing node if the call has none. */
    public JsonNode argument(String name) {
        return arguments.path(HostFunction.indexOf(function, name));
    }

    /** Whether the hook runs in audit mode. The function must then change nothing. */
    public boolean isAudited() {
        return hook.header().audit();
    }

    /** The cluster's time, in whole seconds. */
    public Instant now() {
        return exactTime().truncatedTo(ChronoUnit.SECONDS);
    }

    /** The offset is read first, so that a stopped clock is never read as a moment before its time. */
    public Instant exactTime() {
        Duration offset = cluster.clockOffset();
        return Instant.now().plus(offset);
    }

    public void requireEvent(EventType type) {
        if (event.type() != type) {
            throw new IllegalArgumentException("this is for %s events, not %s".formatted(type, event.type()));
        }
    }
}
