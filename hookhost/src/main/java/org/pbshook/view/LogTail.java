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
                parse(text.substring(start, end));
            }
            partial = text.substring(start);
        }
        return grew;
    }

    /** A record is {@code time;event type;daemon;kind;name;message}. A message can run on over further lines. */
    private void parse(String line) {
        String[] fields = line.split(";", 6);
        if (fields.length == 6 && fields[1].length() == 4) {
            if (fields[4].equals("Log")) {
                closed = fields[5].equals("Log closed");
            }
            listener.record(fields[3], fields[4], fields[5]);
        }
    }
}
