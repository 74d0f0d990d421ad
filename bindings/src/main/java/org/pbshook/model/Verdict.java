package org.pbshook.model;

/** How one run of one hook ended. */
public sealed interface Verdict {
    record Accepted() implements Verdict {}

    /** @param message what the user is told */
    record Rejected(String message) implements Verdict {}

    /** @param detail for the administrator: the script's traceback, or what became of its process */
    record Failed(Cause cause, String detail) implements Verdict {}

    enum Cause {
        EXCEPTION,
        ALARM,
        /** The script took its process with it. */
        CRASH;

        /** What the user is told, in PBS's words. */
        public String message(String hook) {
            return "request rejected as filter hook '%s' %s. Please inform Admin"
                    .formatted(hook, this == ALARM ? "got an alarm call" : "encountered an exception");
        }
    }
}
