package org.pbshook.serverlog;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.LogRecord;

/** Follows the server's log or a scheduler's, from one day's file to the next. */
public final class LogTail {
    /** This many of the bytes last read are read again each time, to see that the file is still the same. */
    private static final int OVERLAP_BYTES = 1024;

    private final DailyLogs logs;
    private final long backlogBytes;
    private final Listener listener;
    private final LogCursor cursor = new LogCursor((record, _) -> dispatch(record));
    private final byte[] buffer = new byte[1 << 16];
    private @Nullable OpenLog log;
    private byte[] overlap = new byte[0];
    private boolean closedByServer;
    private boolean awaitsFirstRecord;

    /** @param identity differs from that of a new file with the same path */
    private record OpenLog(Path path, Object identity, RandomAccessFile file) {}

    public interface Listener {
        void onRecord(LogRecord record);

        /** Any number of records may have been missed. */
        void onGap();

        /** The file was emptied, as by logrotate's {@code copytruncate}. Records since the last poll are lost. */
        void onTruncation();
    }

    public LogTail(Path directory, Listener listener) {
        this(directory, 0, listener);
    }

    /** @param backlogBytes how much of what the newest file already holds is passed on too */
    public LogTail(Path directory, long backlogBytes, Listener listener) {
        this.backlogBytes = backlogBytes;
        logs = new DailyLogs(directory);
        this.listener = listener;
    }

    /** Passes on what has been written since the last call. */
    public void poll() {
        try {
            if (log == null) {
                startAtEnd();
                return;
            }
            readToEnd(log.file());
            Optional<Path> next = closedByServer ? successor(log) : Optional.empty();
            if (next.isPresent()) {
                open(next.get());
                awaitsFirstRecord = true;
                poll();
            }
        } catch (IOException _) {
            close();
            listener.onGap();
        }
    }

    /** Whether the last record is whole. A full disk leaves it torn. */
    public boolean isAtEndOfRecord() {
        return log != null && cursor.isAtEndOfRecord();
    }

    /** Starts again at the end of the newest file. Call this when the server no longer writes to the open file. */
    public void restart() {
        close();
        poll();
    }

    private void startAtEnd() throws IOException {
        Optional<Path> current = logs.current();
        if (current.isPresent()) {
            RandomAccessFile file = open(current.get());
            cursor.moveTo(Math.max(0, file.length() - backlogBytes));
            overlap = new byte[(int) Math.min(OVERLAP_BYTES, cursor.position())];
            file.seek(cursor.position() - overlap.length);
            file.readFully(overlap);
            listener.onGap();
        }
    }

    /** A new file of the same name, or else the next day's. After a shutdown, the server goes on in the same file. */
    private Optional<Path> successor(OpenLog closed) throws IOException {
        return Files.exists(closed.path()) && !identity(closed.path()).equals(closed.identity())
                ? Optional.of(closed.path())
                : logs.after(closed.path());
    }

    private static Object identity(Path file) throws IOException {
        return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    }

    private RandomAccessFile open(Path path) throws IOException {
        close();
        log = new OpenLog(path, identity(path), new RandomAccessFile(path.toFile(), "r"));
        return log.file();
    }

    /** Closes the open file. The next poll starts at the end of the newest one. */
    public void close() {
        try {
            if (log != null) {
                log.file().close();
            }
        } catch (IOException _) {
            // The file was only read.
        }
        log = null;
        rewind();
    }

    private void rewind() {
        cursor.moveTo(0);
        overlap = new byte[0];
        closedByServer = false;
        awaitsFirstRecord = false;
    }

    private void readToEnd(RandomAccessFile file) throws IOException {
        int count;
        do {
            int known = overlap.length;
            file.seek(cursor.position() - known);
            count = Math.max(0, file.read(buffer));
            if (count < known || !Arrays.equals(buffer, 0, known, overlap, 0, known)) {
                rewind();
                listener.onTruncation();
                count = buffer.length;
            } else if (count > known) {
                overlap = Arrays.copyOfRange(buffer, Math.max(0, count - OVERLAP_BYTES), count);
                cursor.advance(buffer, known, count - known);
            }
        } while (count == buffer.length);
    }

    private void dispatch(LogRecord record) {
        if (record.eventType().length() == 4) {
            if (awaitsFirstRecord && !record.message().equals("Log opened")) {
                // The new file was emptied before it was first read.
                listener.onTruncation();
            }
            awaitsFirstRecord = false;
            if (record.name().equals("Log")) {
                closedByServer = record.message().equals("Log closed");
            }
            listener.onRecord(record);
        }
    }
}
