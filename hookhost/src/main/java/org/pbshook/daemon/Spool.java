package org.pbshook.daemon;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.hooks.AtomicFiles;
import org.pbshook.model.Event;
import org.pbshook.wire.Json;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The daemon's end of the spool. The forwarder appends one line of JSON for each event to numbered segments; this
 * reads them in order, and records how far it has got. A segment is complete once a later one exists.
 */
final class Spool {
    private static final int VERSION = 1;
    private static final String SIDINGS = "sidings";
    private static final String ENDING = ".jsonl";
    private static final long SEGMENT_BYTES = 8 << 20;
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);

    private final Path directory;
    private volatile Cursor cursor;

    /**
     * Where the first unfinished event starts.
     *
     * @param key that event's, if some hook has started on it
     * @param done the hooks that have finished it
     * @param running the hook that has started it and not finished; empty if none
     * @param attempts how often that hook has started it
     */
    record Cursor(
            int version, String segment, long offset, String key, List<String> done, String running, int attempts) {
        static Cursor at(String segment, long offset) {
            return new Cursor(VERSION, segment, offset, "", List.of(), "", 0);
        }
    }

    /**
     * @param end where the next record starts
     * @param again whether its hook had started on it before it was put on this siding
     */
    record Entry(Event event, long end, boolean again) {}

    Spool(Path directory) throws IOException {
        this.directory = directory;
        Path file = directory.resolve("cursor.json");
        cursor = Files.exists(file) ? Json.MAPPER.readValue(file.toFile(), Cursor.class) : Cursor.at("", 0);
        if (cursor.version() != VERSION) {
            throw new IOException(file + " is from a newer pbshook (version " + cursor.version() + ")");
        }
    }

    /** The first unfinished event. */
    Optional<Entry> peek() throws IOException {
        while (true) {
            // Listed before reading, so that nothing can be appended after we have seen a segment's end.
            List<String> segments = segments();
            if (segments.isEmpty()) {
                return Optional.empty();
            }
            Path segment = directory.resolve(segments.getFirst());
            if (!segments.getFirst().equals(cursor.segment()) || cursor.offset() > Files.size(segment)) {
                save(Cursor.at(segments.getFirst(), 0));
            }
            Optional<Entry> entry = next(segment, segments.size() > 1);
            if (entry.isPresent() || segments.size() == 1) {
                return entry;
            }
            Files.delete(segment);
        }
    }

    boolean isDone(Entry entry, String hook) {
        return isAbout(entry) && cursor.done().contains(hook);
    }

    /**
     * Records that a hook starts on the event, and that the one before it has finished.
     *
     * @return how often it has started on this event before
     */
    int begin(Entry entry, String hook) throws IOException {
        Cursor now = isAbout(entry) ? cursor : Cursor.at(cursor.segment(), cursor.offset());
        boolean again = now.running().equals(hook);
        List<String> done = again || now.running().isEmpty()
                ? now.done()
                : Stream.concat(now.done().stream(), Stream.of(now.running())).toList();
        int before = again ? now.attempts() : 0;
        save(new Cursor(VERSION, now.segment(), now.offset(), entry.event().key(), done, hook, before + 1));
        return before;
    }

    void finish(Entry entry) throws IOException {
        save(Cursor.at(cursor.segment(), entry.end()));
    }

    /** Where a hook's own spool is. See {@link SpoolReader}. */
    Path siding(String hook) {
        return directory.resolve(SIDINGS).resolve(hook);
    }

    List<Path> sidings() throws IOException {
        if (!Files.isDirectory(directory.resolve(SIDINGS))) {
            return List.of();
        }
        try (Stream<Path> all = Files.list(directory.resolve(SIDINGS))) {
            return all.toList();
        }
    }

    /** Does the forwarder's part, for a spool that it does not write. One thread may append while another reads. */
    void append(Event event, boolean again) throws IOException {
        List<String> segments = segments();
        long number = segments.isEmpty() ? 1 : Long.parseLong(segments.getLast().replace(ENDING, ""));
        if (segment(number).toFile().length() >= SEGMENT_BYTES) {
            number++;
        }
        try (OutputStream out = Files.newOutputStream(
                segment(number), StandardOpenOption.CREATE, StandardOpenOption.APPEND, StandardOpenOption.DSYNC)) {
            ByteArrayOutputStream line = new ByteArrayOutputStream();
            line.write('\n');
            line.write(Json.MAPPER.writeValueAsBytes(Map.of("version", VERSION, "event", event, "again", again)));
            line.write('\n');
            line.writeTo(out);
        }
    }

    /** Whether every event is. */
    boolean isFinished() throws IOException {
        Cursor now = cursor;
        List<String> segments = segments();
        return segments.isEmpty()
                || (segments.getLast().equals(now.segment())
                        && now.offset() >= Files.size(directory.resolve(now.segment())));
    }

    /** Counts the events that are not finished, here and on the sidings. */
    long backlog() throws IOException {
        Cursor from = cursor;
        long count = 0;
        for (Path siding : sidings()) {
            count += new Spool(siding).backlog();
        }
        for (String segment : segments()) {
            try (InputStream in =
                    open(directory.resolve(segment), segment.equals(from.segment()) ? from.offset() : 0)) {
                for (byte[] line = line(in); line.length > 0; line = line(in)) {
                    count += line.length > 1 ? 1 : 0;
                }
            } catch (NoSuchFileException _) {
                // It has been finished meanwhile.
            }
        }
        return count;
    }

    private boolean isAbout(Entry entry) {
        return cursor.key().equals(entry.event().key());
    }

    private Optional<Entry> next(Path segment, boolean complete) throws IOException {
        long end = cursor.offset();
        if (end == Files.size(segment)) {
            return Optional.empty();
        }
        try (InputStream in = open(segment, end)) {
            for (byte[] line = line(in); line.length > 0; line = line(in)) {
                if (line[line.length - 1] != '\n' && !complete) {
                    break;
                }
                end += line.length;
                Optional<Entry> entry = line.length > 1 ? parse(line, segment, end) : Optional.empty();
                if (entry.isPresent()) {
                    // The forwarder does not wait for the disk, so we do, before any hook acts on the event.
                    try (FileChannel channel = FileChannel.open(segment)) {
                        channel.force(false);
                    }
                    return entry;
                }
            }
        }
        return Optional.empty();
    }

    private Optional<Entry> parse(byte[] line, Path segment, long end) throws IOException {
        try {
            JsonNode record = Json.MAPPER.readTree(Json.text(line));
            if (record.path("version").asInt() > VERSION) {
                throw new IOException(segment + " holds events from a newer forwarder; run that version's daemon");
            }
            Event event = Json.MAPPER.treeToValue(record.path("event"), Event.class);
            if (event != null && event.type() != null && event.objects() != null && event.key() != null) {
                return Optional.of(new Entry(event, end, record.path("again").asBoolean()));
            }
        } catch (JacksonException | IllegalArgumentException _) {
            // Set aside below.
        }
        Path damaged = directory.resolve("damaged");
        LOG.error("a torn record in {} cannot be delivered; it is kept in {}", segment, damaged);
        Files.write(damaged, line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        save(Cursor.at(cursor.segment(), end));
        return Optional.empty();
    }

    private Path segment(long number) {
        return directory.resolve("%012d%s".formatted(number, ENDING));
    }

    private List<String> segments() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(ENDING))
                    .sorted()
                    .toList();
        }
    }

    private void save(Cursor moved) throws IOException {
        AtomicFiles.write(directory.resolve("cursor.json"), Json.MAPPER.writeValueAsBytes(moved));
        cursor = moved;
    }

    private static InputStream open(Path segment, long offset) throws IOException {
        return new BufferedInputStream(
                Channels.newInputStream(FileChannel.open(segment).position(offset)));
    }

    /** With its line break, if it has one; empty at the end. */
    private static byte[] line(InputStream in) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next >= 0; next = next == '\n' ? -1 : in.read()) {
            line.write(next);
        }
        return line.toByteArray();
    }
}
