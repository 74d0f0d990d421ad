package org.pbshook.model;

import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Refuses an oversized request before any hook runs, since the whole server would wait while hooks processed it. */
public final class RequestSize {
    /** The events that carry a new request. An object that the server already holds is never refused for its size. */
    private static final Set<EventType> REQUEST_EVENTS =
            EnumSet.of(EventType.QUEUEJOB, EventType.MODIFYJOB, EventType.RESVSUB, EventType.MODIFYRESV);

    /** From this many characters on, a hook's failure may be due to the size of the event. */
    private static final int MIN_LARGE_CHARACTERS = 1 << 20;

    /** The message for an event that the forwarder could not send whole. */
    public static final String OVERSIZED_MESSAGE =
            ("The request is larger than the limit of %s, or has more than 100,000"
                            + " variables. Pass fewer variables, or put the data in a file.")
                    .formatted(InputLimit.REQUEST);

    /** The message for a large event on which a hook has run out of time or memory. */
    public static final String UNCHECKED_MESSAGE =
            "The request is too large for the site's hooks to check. Pass fewer variables, or put the data in a file.";

    private RequestSize() {}

    /** The characters in the keys and values of an event's objects. */
    public static long characters(Event event) {
        long size = 0;
        for (PbsObject object : event.objects().values()) {
            for (Map.Entry<String, String> attribute : object.attributes().entrySet()) {
                size += attribute.getKey().length() + attribute.getValue().length();
            }
        }
        return size;
    }

    /** If this is false, an event whose JSON has this length is neither large nor refused. */
    public static boolean mayBeLarge(int jsonBytes) {
        return jsonBytes >= MIN_LARGE_CHARACTERS;
    }

    public static boolean isLarge(Event event) {
        return characters(event) >= MIN_LARGE_CHARACTERS;
    }

    /** The message for the user, if the event is a request that exceeds an {@link InputLimit}. */
    public static Optional<String> refusal(Event event) {
        PbsObject request = event.objects().get(event.type().parameters().getFirst());
        if (request == null || !REQUEST_EVENTS.contains(event.type())) {
            return Optional.empty();
        }
        long environment = 0;
        long total = 0;
        for (Map.Entry<String, String> attribute : request.attributes().entrySet()) {
            String key = attribute.getKey();
            long size = key.length() + attribute.getValue().length();
            total += size;
            environment += key.startsWith(Variables.ATTRIBUTE) ? size - Variables.ATTRIBUTE.length() : 0;
        }
        if (request.get("Resource_List.select").orElse("").length() > InputLimit.SELECT.bytes()) {
            return tooLarge("The select statement", InputLimit.SELECT, "Give like chunks a count, as in 100:ncpus=8.");
        }
        if (environment > InputLimit.ENVIRONMENT.bytes()) {
            return tooLarge(
                    "The environment", InputLimit.ENVIRONMENT, "Pass fewer variables, or put the data in a file.");
        }
        return total > InputLimit.REQUEST.bytes()
                ? tooLarge("The request", InputLimit.REQUEST, "Shorten its longest attributes.")
                : Optional.empty();
    }

    private static Optional<String> tooLarge(String what, InputLimit limit, String advice) {
        return Optional.of("%s is larger than the limit of %s. %s".formatted(what, limit, advice));
    }
}
