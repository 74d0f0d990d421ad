package org.pbshook.serverlog;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.model.Owner;

/**
 * The line that the server logs before it acts on a request.
 *
 * @param type the number of a {@code PBS_BATCH_} request type
 */
public record LoggedRequest(String type, Owner requestor, String socket) {
    private static final Pattern MESSAGE = Pattern.compile("Type ([0-9]+) request received from (.*), sock=(.*)");

    /** Empty for any other message. */
    public static Optional<LoggedRequest> parse(String message) {
        Matcher parts = MESSAGE.matcher(message);
        return parts.matches()
                ? Optional.of(new LoggedRequest(parts.group(1), Owner.parse(parts.group(2)), parts.group(3)))
                : Optional.empty();
    }
}
