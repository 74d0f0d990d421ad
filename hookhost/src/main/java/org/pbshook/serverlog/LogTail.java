package org.pbshook.serverlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.LogRecord;

/** Follows the server's log, from one day's file to the next. */
public final class LogTail {
    /** This many of the bytes last read are read again each time, to see that the file is still the same. */
    private static final int OVERLAP = 1024;

    private final Path directory;
    private final Listener listener;
    private final byte[] buffer = new byte[1 << 16];
    private @Nullable RandomAccessFile file;
    private @Nullable Path path;
    private @Nullable Object identity;
    private long position;
    private byte[] overlap = new byte[0];
    private String partial = "";
    private boolean closed;

    public interface Listener {
        void record(LogRecord record);

        /** Any number of records may have been missed. */
        void gap();

        /** The file was emptied, as by logrotate's {@code copytruncate}. Records since the last poll are lost. */
        void truncated();
    }

    public LogTail(Path directory, Listener listener) {
        this.directory = directory;
        this.listener = listener;
    }

    /** Passes on what has been written since the last call. */
    public void poll() {
        try {
            if (file == null) {
                start();
                return;
            }
            drain();
            Optional<Path> next = closed ? successor() : Optional.empty();
            if (next.isPresent()) {
                open(next.get());
                poll();
            }
        } catch (IOException _) {
            close();
            listener.gap();
        }
    }

    /** Whether the last record is whole. A full disk leaves it torn. */
    public boolean isAtEndOfRecord() {
        return file != null && partial.isEmpty();
    }

    /** Starts again at the end of the newest file, when this one has turned out not to be the server's any more. */
    public void restart() {
        close();
        poll();
    }

    private void start() throws IOException {
        Optional<Path> newest = files().max(
                        Comparator.comparingLong((Path each) -> each.toFile().lastModified())
                                .thenComparing(Comparator.naturalOrder()));
        if (newest.isPresent()) {
            open(newest.get());
            position = file.length();
            overlap = new byte[(int) Math.min(OVERLAP, position)];
            file.seek(position - overlap.length);
            file.readFully(overlap);
            listener.gap();
        }
    }

    /** A new file of the same name, or else the next day's. After a shutdown, the server goes on in this same one. */
    private Optional<Path> successor() throws IOException {
        return Files.exists(path) && !identity(path).equals(identity)
                ? Optional.of(path)
                : files().filter(other -> other.compareTo(path) > 0).min(Comparator.naturalOrder());
    }

    private static Object identity(Path log) throws IOException {
        return Files.readAttributes(log, BasicFileAttributes.class).fileKey();
    }

    private Stream<Path> files() throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(entry -> entry.getFileName().toString().matches("[0-9]{8}")).toList().stream();
        }
    }

    private void open(Path next) throws IOException {
        close();
        file = new RandomAccessFile(next.toFile(), "r");
        path = next;
        identity = identity(next);
    }

    private void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException _) {
            // It was only read.
        }
        file = null;
        rewind();
    }

    private void rewind() {
        position = 0;
        overlap = new byte[0];
        partial = "";
        closed = false;
    }

    private void drain() throws IOException {
        int count;
        do {
            int known = overlap.length;
            file.seek(position - known);
            count = Math.max(0, file.read(buffer));
            if (count < known || !Arrays.equals(buffer, 0, known, overlap, 0, known)) {
                rewind();
                listener.truncated();
                count = buffer.length;
            } else if (count > known) {
                position += count - known;
                overlap = Arrays.copyOfRange(buffer, Math.max(0, count - OVERLAP), count);
                split(new String(buffer, known, count - known, ISO_8859_1));
            }
        } while (count == buffer.length);
    }

    private void split(String text) {
        int start = 0;
        for (int end = text.indexOf('\n'); end >= 0; start = end + 1, end = text.indexOf('\n', start)) {
            LogRecord.parse(partial + text.substring(start, end)).ifPresent(this::take);
            partial = "";
        }
        // A line can hold a user's text of any length, of which only the start matters.
        partial = partial.length() < buffer.length ? partial + text.substring(start) : partial;
    }

    private void take(LogRecord record) {
        if (record.eventType().length() == 4) {
            if (record.name().equals("Log")) {
                closed = record.message().equals("Log closed");
            }
            listener.record(record);
        }
    }
}
