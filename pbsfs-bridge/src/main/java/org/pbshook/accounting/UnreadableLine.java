package org.pbshook.accounting;

/**
 * A line that was skipped.
 *
 * @param line from 1, counted from where the reading began
 */
public record UnreadableLine(String file, long line, String cause) {
    @Override
    public String toString() {
        return file + ":" + line + ": " + cause;
    }
}
