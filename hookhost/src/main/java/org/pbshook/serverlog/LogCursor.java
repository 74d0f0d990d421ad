package org.pbshook.serverlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.function.ObjLongConsumer;
import org.pbshook.files.LogRecord;

/** A position in a server log that is still growing. Turns the bytes read from there into whole records. */
public final class LogCursor {
    /** A line can hold a user's text of any length, of which only the start matters. */
    private static final int MAX_LINE_LENGTH = 1 << 16;

    private final ObjLongConsumer<LogRecord> consumer;
    private long position;
    private String partialLine = "";

    /** @param consumer is given each record, and the position at which its line ends */
    public LogCursor(ObjLongConsumer<LogRecord> consumer) {
        this.consumer = consumer;
    }

    /** Where the next bytes must be read from. */
    public long position() {
        return position;
    }

    public void moveTo(long newPosition) {
        position = newPosition;
        partialLine = "";
    }

    /** Takes the next bytes of the log. A line without its line break is kept until the rest of it comes. */
    public void advance(byte[] bytes, int offset, int length) {
        String text = new String(bytes, offset, length, ISO_8859_1);
        long textPosition = position;
        position += length;
        int start = 0;
        for (int end = text.indexOf('\n'); end >= 0; start = end + 1, end = text.indexOf('\n', start)) {
            String line = partialLine + text.substring(start, end);
            long lineEnd = textPosition + end + 1;
            partialLine = "";
            LogRecord.parse(line).ifPresent(record -> consumer.accept(record, lineEnd));
        }
        if (partialLine.length() < MAX_LINE_LENGTH) {
            partialLine += text.substring(start);
        }
    }

    boolean isAtEndOfRecord() {
        return partialLine.isEmpty();
    }
}
