package org.pbshook.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.stream.Collectors;

/** How one run of one hook ended. */
public sealed interface Verdict {
    record Accepted() implements Verdict {}

    /** @param message what the user is told */
    record Rejected(String message) implements Verdict {
        /** PBS keeps this many bytes of a message. */
        private static final int MAX_BYTES = 3170;

        /** The verdict of a hook that has called {@code reject} with this text. */
        public static Rejected by(String hook, EventType event, String text) {
            byte[] bytes = text.getBytes(UTF_8);
            return new Rejected(
                    text.isEmpty()
                            ? "%s request rejected by '%s'".formatted(event, hook)
                            : new String(bytes, 0, Math.min(bytes.length, MAX_BYTES), UTF_8));
        }
    }

    /** @param detail for the administrator: the script's traceback, or what became of its process */
    record Failed(Cause cause, String detail) implements Verdict {
        /** The detail without the lines of a traceback. */
        public String summary() {
            return detail.lines()
                    .filter(line -> !line.startsWith(" ") && !line.startsWith("Traceback ") && !line.isBlank())
                    .collect(Collectors.joining("; "));
        }

        /** @param place empty, or where in the script the alarm stopped the hook, with a leading space */
        public static Failed timedOut(Duration alarm, String place) {
            // Rounds up, because the wait for a worker has been subtracted from the alarm.
            long seconds = Math.ceilDiv(alarm.toMillis(), 1000);
            return new Failed(Cause.ALARM, "still running%s after its alarm of %d s".formatted(place, seconds));
        }
    }

    enum Cause {
        EXCEPTION,
        ALARM,
        /** The script ended its interpreter or its process. */
        CRASH,
        /** No worker was ready, so the script did not start and is not to blame. */
        NO_WORKER;

        /** What the user is told, in PBS's words. */
        public String message(String hook) {
            return "request rejected as filter hook '%s' %s. Please inform Admin"
                    .formatted(hook, this == ALARM ? "got an alarm call" : "encountered an exception");
        }
    }
}
