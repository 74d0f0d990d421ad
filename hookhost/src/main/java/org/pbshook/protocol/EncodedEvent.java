package org.pbshook.protocol;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.pbshook.format.Json;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;

/**
 * An event and its JSON, each made from the other only when it is needed. The daemon can so pass the forwarder's JSON
 * on to the worker, and decode it while the first hook runs.
 */
public final class EncodedEvent {
    private static final ObjectReader READER = Json.MAPPER.readerFor(Event.class);

    private final EventType type;
    private @Nullable Event event;
    private byte @Nullable [] json;

    public EncodedEvent(EventType type, byte[] json) {
        this.type = type;
        this.json = json;
    }

    public EncodedEvent(Event event) {
        this.type = event.type();
        this.event = event;
    }

    public EventType type() {
        return type;
    }

    public byte[] json() throws IOException {
        return json == null ? Json.MAPPER.writeValueAsBytes(event) : json;
    }

    public Event decode() throws IOException {
        Event decoded = event == null ? READER.readValue(Json.text(requireNonNull(json))) : event;
        if (decoded == null || decoded.type() != type) {
            throw new IOException("received something else than the " + type + " event that was announced");
        }
        event = decoded;
        return decoded;
    }

    /** Whether both stand for one occurrence of an event, and not only for equal ones. */
    public boolean isSameAs(EncodedEvent other) {
        return this == other || (event != null && event == other.event);
    }
}
