package org.pbshook.accounting;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.LineReader.Line;
import org.pbshook.model.ErrorText;

/** Reads the records of one log, and reports each line that holds no record. */
public final class AccountingLogFile implements Closeable {
    /** PBS copies the line breaks of a user's text into its record, which then takes up to this many lines here. */
    private static final int MAX_LINES_PER_RECORD = 1000;

    /** How a whole record ends, which shows that a last line lacks nothing but its line break. */
    private static final Pattern COMPLETE_RECORD_END =
            Pattern.compile("(?:;[DAL];.*|run_count=\\d+|walltime=\\d+:\\d\\d:\\d\\d ?)$");

    private final String name;
    private final LineReader lines;
    private final boolean growing;
    private final Consumer<UnreadableLine> onUnreadable;
    private final List<Line> lookahead = new ArrayList<>();
    private long offset;
    private IntPredicate withFields = _ -> true;

    private AccountingLogFile(
            Path file, String name, long offset, boolean growing, Consumer<UnreadableLine> onUnreadable)
            throws IOException {
        this.name = name;
        this.lines = new LineReader(file, offset);
        this.offset = offset;
        this.growing = growing;
        this.onUnreadable = onUnreadable;
    }

    /** @param name the file's name in reports of unreadable lines */
    public static AccountingLogFile open(Path file, String name, Consumer<UnreadableLine> onUnreadable)
            throws IOException {
        return new AccountingLogFile(file, name, 0, false, onUnreadable);
    }

    /** For a log that the server may be writing. A record that is not all there yet is left for the next time. */
    public static AccountingLogFile resume(Path file, long offset, Consumer<UnreadableLine> onUnreadable)
            throws IOException {
        return new AccountingLogFile(file, file.toString(), offset, true, onUnreadable);
    }

    /** Leaves the fields of all other types of record unread, which is much quicker. */
    AccountingLogFile readingFieldsOf(IntPredicate types) {
        withFields = types;
        return this;
    }

    public Optional<AccountingRecord> next() throws IOException {
        for (Line first = peek(0); first != null; first = peek(0)) {
            int lineCount = countRecordLines(first);
            Line last = lookahead.get(lineCount - 1);
            if (growing && !last.terminated() && last.fault().isEmpty()) {
                break;
            }
            List<Line> taken = lookahead.subList(0, lineCount);
            String text = lineCount == 1
                    ? first.text()
                    : String.join("\n", taken.stream().map(Line::text).toList());
            taken.clear();
            offset = last.end();
            try {
                requireComplete(last, text);
                if (!text.isBlank()) {
                    return Optional.of(AccountingRecord.parse(text, withFields));
                }
            } catch (IllegalArgumentException e) {
                onUnreadable.accept(UnreadableLine.of(name, first.number(), ErrorText.of(e), text));
            }
        }
        return Optional.empty();
    }

    /** Where to {@linkplain #resume resume}. */
    public long offset() {
        return offset;
    }

    long bytesRead() throws IOException {
        return lines.bytesRead();
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }

    private static void requireComplete(Line last, String text) {
        if (!last.fault().isEmpty()) {
            throw new IllegalArgumentException(last.fault());
        }
        if (!last.terminated()
                && !text.isBlank()
                && !COMPLETE_RECORD_END.matcher(text).find()) {
            throw new IllegalArgumentException("the last line has no line break, so it may be cut short");
        }
    }

    /**
     * Counts a record's lines. A record that lacks its last fields continues to the line that has them, unless another
     * record starts first.
     */
    private int countRecordLines(Line first) throws IOException {
        char type = AccountingRecord.hasRecordPrefix(first.text()) ? AccountingRecord.typeOf(first.text()) : ' ';
        String ending = AccountingRecord.endsRun(type) ? " run_count=" : " Resource_List.select=";
        if (!AccountingRecord.describesJob(type) || first.text().lastIndexOf(ending) >= 0) {
            return 1;
        }
        for (int i = 1; i < MAX_LINES_PER_RECORD; i++) {
            Line next = peek(i);
            if (next == null || AccountingRecord.hasRecordPrefix(next.text())) {
                break;
            }
            if (next.text().contains(ending) ? first.text().contains("user=") : growing && !next.terminated()) {
                return i + 1;
            }
        }
        return 1;
    }

    private @Nullable Line peek(int index) throws IOException {
        if (index == lookahead.size()) {
            Line line = lines.next();
            if (line == null) {
                return null;
            }
            lookahead.add(line);
        }
        return lookahead.get(index);
    }
}
