package org.pbshook.view;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.LogRecord;

/** Follows the server's log, from one day's file to the next. */
final class LogTail {
    private final Path directory;
    private final Listener listener;
    private final byte[] buffer = new byte[1 << 16];
    private @Nullable RandomAccessFile file;
    private @Nullable Path path;
    private String partial = "";
    private boolean closed;

    interface Listener {
        /** @param kind such as {@code Job} or {@code Que} */
        void record(String kind, String name, String message);

        /** Records may have been missed. */
        void gap();
    }

    LogTail(Path directory, Listener listener) {
        this.directory = directory;
        this.listener = listener;
    }

    /**
     * Passes on what has been written since the last call.
     *
     * @return whether there was anything
     */
    boolean poll() {
        try {
            if (file == null) {
                start();
                return false;
            }
            boolean grew = drain();
            if (closed) {
                // Only the next day's file carries on from here. After a shutdown, this same one does.
                Optional<Path> next =
                        files().filter(other -> other.compareTo(path) > 0).min(Comparator.naturalOrder());
                if (next.isPresent()) {
                    open(next.get());
                    grew |= poll();
                }
            }
            return grew;
        } catch (IOException _) {
            lose();
            return false;
        }
    }

    /** Whether the last record is whole. A full disk leaves it torn. */
    boolean isAtEndOfRecord() {
        return file != null && partial.isEmpty();
    }

    /** Starts again at the end of the newest file, when this one has turned out not to be the server's any more. */
    void lose() {
        close();
        listener.gap();
    }

    private void start() throws IOException {
        Optional<Path> newest =
                files().max(Comparator.comparingLong(each -> each.toFile().lastModified()));
        if (newest.isPresent()) {
            open(newest.get());
            file.seek(file.length());
            listener.gap();
        }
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
        partial = "";
        closed = false;
    }

    private boolean drain() throws IOException {
        boolean grew = false;
        for (int count = file.read(buffer); count > 0; count = count < buffer.length ? 0 : file.read(buffer)) {
            grew = true;
            String text = partial + new String(buffer, 0, count, ISO_8859_1);
            int start = 0;
            for (int end = text.indexOf('\n'); end >= 0; start = end + 1, end = text.indexOf('\n', start)) {
                LogRecord.parse(text.substring(start, end)).ifPresent(this::take);
            }
            partial = text.substring(start);
        }
        return grew;
    }

    private void take(LogRecord record) {
        if (record.eventType().length() == 4) {
            if (record.name().equals("Log")) {
                closed = record.message().equals("Log closed");
            }
            listener.record(record.kind(), record.name(), record.message());
        }
    }
}
