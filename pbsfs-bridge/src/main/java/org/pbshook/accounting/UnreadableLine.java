package org.pbshook.accounting;

/**
 * A line that was skipped.
 *
 * @param line from 1, counted from where the reading began
 * @param type the type of the record that the line starts as, if that is a job's; otherwise empty, as is {@code job}
 */
public record UnreadableLine(String file, long line, String cause, String type, String job) {
    static UnreadableLine of(String file, long line, String cause, String text) {
        return AccountingRecord.jobIdOf(text)
                .map(id -> new UnreadableLine(file, line, cause, Character.toString(AccountingRecord.typeOf(text)), id))
                .orElseGet(() -> new UnreadableLine(file, line, cause, "", ""));
    }

    @Override
    public String toString() {
        return file + ":" + line + ": " + cause;
    }
}
