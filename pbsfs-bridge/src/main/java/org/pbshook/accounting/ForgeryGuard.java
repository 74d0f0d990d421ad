package org.pbshook.accounting;

import java.util.Optional;
import java.util.Set;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.Variables;

/**
 * PBS copies line breaks from a request into the accounting log, so a user could write a job's end there. Refusing them
 * also keeps the job's own records readable. Some requests skip hooks, so each end still needs its {@link EndConfirmation}.
 */
public final class ForgeryGuard {
    /** The events whose requests reach the log. */
    public static final Set<EventType> EVENTS = Set.of(EventType.QUEUEJOB, EventType.MODIFYJOB, EventType.RESVSUB);

    private static final Set<String> NEVER_LOGGED =
            Set.of(Variables.ATTRIBUTE, "Submit_arguments", "argument_list", "executable");

    private ForgeryGuard() {}

    /** Why the request must be refused where job ends are taken from the log. */
    public static Optional<String> refusal(Event event) {
        if (!EVENTS.contains(event.type())) {
            return Optional.empty();
        }
        return event.subject().stream()
                .flatMap(request -> request.attributes().entrySet().stream())
                .filter(attribute -> attribute.getValue().chars().anyMatch(c -> c == '\n' || c == '\r'))
                .map(attribute -> attribute.getKey())
                .filter(key -> !NEVER_LOGGED.contains(key.split("\\.")[0]))
                .findFirst()
                .map(key -> key + " must not hold a line break");
    }
}
