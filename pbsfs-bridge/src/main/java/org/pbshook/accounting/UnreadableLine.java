package org.pbshook.accounting;

import java.io.IOException;
import java.util.List;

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

    /** For logs that gave no record: refuses them if they have lines, and not even one looks like a job's record. */
    public static void requireSomeRecord(List<UnreadableLine> lines) throws IOException {
        if (!lines.isEmpty() && lines.stream().allMatch(line -> line.job().isEmpty())) {
            throw new IOException("found no accounting records, plain or gzipped: " + lines.getFirst());
        }
    }

    @Override
    public String toString() {
        return file + ":" + line + ": " + cause;
    }
}
