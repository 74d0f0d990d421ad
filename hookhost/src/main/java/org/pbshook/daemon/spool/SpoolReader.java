package org.pbshook.daemon.spool;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.daemon.spool.SpoolCursor.Place;
import org.pbshook.files.AtomicFiles;
import org.pbshook.format.Json;
import org.pbshook.format.VersionedJsonFile;
import org.pbshook.model.Deadline;
import org.pbshook.model.Event;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The reading end of a spool, for one thread. It reads the {@link SpoolSegments} in order, and records its {@link SpoolProgress}.
 * To wait for the disk less often, it claims several events at once while hooks are quick.
 */
final class SpoolReader {
    private static final int READ_BYTES = 1 << 20;
    /** The most events that a power cut can cause to be delivered again. */
    private static final int MAX_CLAIM = 512;
    /** A claim is halved if the last one took longer than this, and otherwise doubled. */
    private static final Duration CLAIM_TIME = Duration.ofMillis(200);

    private static final Logger LOG = LoggerFactory.getLogger(SpoolReader.class);

    private final Path directory;
    private final String boot;
    private final Sync syncEffects;
    /** The lines that follow the cursor. They are on the disk. */
    private final Deque<Line> buffered = new ArrayDeque<>();

    private boolean recovered;
    private SpoolCursor cursor = SpoolCursor.START;
    private SpoolCursor saved = SpoolCursor.START;
    private Place claimed = Place.START;
    private Place possiblySeen = Place.START;
    private int claimSize = 1;
    private Deadline claimDue = Deadline.after(Duration.ZERO);
    /** Open from a claim until the reader pauses. */
    private @Nullable FileChannel progress;

    /**
     * @param end where the next record starts
     * @param redelivery whether a hook may have seen the event before it was put into this spool
     * @param aborts how often that hook has been aborted on the event
     * @param ranNatively the hooks whose native versions have had the event
     */
    record Entry(Event event, long end, boolean redelivery, int aborts, List<String> ranNatively) {}

    @FunctionalInterface
    interface Sync {
        void run() throws IOException;
    }

    private record Line(byte[] bytes, long end) {}

    SpoolReader(Path directory) throws IOException {
        this(directory, () -> {});
    }

    /** @param syncEffects syncs whatever the delivery of finished events has written */
    SpoolReader(Path directory, Sync syncEffects) throws IOException {
        this(directory, syncEffects, SpoolProgress.currentBootId());
    }

    SpoolReader(Path directory, Sync syncEffects, String boot) {
        this.directory = directory;
        this.syncEffects = syncEffects;
        this.boot = boot;
    }

    /** The first unfinished event. */
    Optional<Entry> peek() throws IOException {
        while (!buffered.isEmpty() || readAhead()) {
            Line line = buffered.getFirst();
            Optional<Entry> entry;
            try {
                entry = parse(line.bytes(), line.end(), directory);
            } catch (IOException e) {
                pause();
                throw e;
            }
            if (entry.isPresent()) {
                return entry;
            }
            Path damaged = directory.resolve("damaged");
            LOG.error("a torn record in {} cannot be delivered; it is kept in {}", directory, damaged);
            Files.write(damaged, line.bytes(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            advance();
        }
        return Optional.empty();
    }

    boolean isDone(Entry entry, String hook) {
        return cursor.key().equals(entry.event().key()) && cursor.done().contains(hook);
    }

    /**
     * Records that a hook starts on the event, and that the one before it has finished.
     *
     * @return whether the hook may have seen the event before
     */
    boolean begin(Entry entry, String hook) throws IOException {
        if (progress == null || !cursor.place().isBefore(claimed)) {
            claim();
        }
        SpoolCursor begun = cursor.withHookStarted(entry.event().key(), hook);
        record(begun);
        cursor = begun;
        return entry.redelivery() || begun.attempts() > 1 || begun.place().isBefore(possiblySeen);
    }

    /** Moves past the event that {@link #peek} has returned. */
    void advance() throws IOException {
        cursor = SpoolCursor.at(cursor.segment(), buffered.removeFirst().end());
        record(cursor);
    }

    /** Puts the exact position on the disk, and gives up the rest of the claim. Call this before any wait. */
    void pause() throws IOException {
        buffered.clear();
        if (progress != null || !cursor.equals(saved)) {
            save(cursor.place());
            closeProgress();
        }
    }

    /** Empty if the record is torn. */
    static Optional<Entry> parse(byte[] line, long end, Path directory) throws IOException {
        try {
            JsonNode record = Json.MAPPER.readTree(Json.text(line));
            if (record.path("version").asInt() > SpoolSegments.VERSION) {
                throw new IOException(directory + " holds events from a newer forwarder; run that version's daemon");
            }
            Event event = Json.MAPPER.treeToValue(record.path("event"), Event.class);
            if (event != null && event.type() != null && event.objects() != null && event.key() != null) {
                return Optional.of(new Entry(
                        event,
                        end,
                        record.path("again").asBoolean(),
                        record.path("overruns").asInt(),
                        record.path("ran_natively")
                                .valueStream()
                                .map(JsonNode::asText)
                                .toList()));
            }
            return Optional.empty();
        } catch (JacksonException | IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    private void recover() throws IOException {
        SpoolProgress.Recovered found = SpoolProgress.recover(directory, boot);
        cursor = found.cursor();
        possiblySeen = found.possiblySeen();
        if (found.damaged()) {
            // In this order, a crash in between leaves the progress file to say which events hooks may have seen.
            saved = cursor;
            writeProgress(cursor.place());
            VersionedJsonFile.setAside(SpoolCursor.fileIn(directory).path());
            save(cursor.place());
            closeProgress();
        }
        recovered = true;
    }

    /** Returns whether any lines have been buffered. */
    private boolean readAhead() throws IOException {
        if (!recovered) {
            recover();
        }
        while (true) {
            // Listed before reading, so that nothing can be appended after we have seen a segment's end.
            List<String> segments = SpoolSegments.in(directory);
            if (segments.isEmpty()) {
                restartAt("");
                return false;
            }
            Path segment = directory.resolve(segments.getFirst());
            if (!segments.getFirst().equals(cursor.segment()) || cursor.offset() > Files.size(segment)) {
                restartAt(segments.getFirst());
            }
            read(segment, segments.size() > 1);
            if (!buffered.isEmpty() || segments.size() == 1) {
                return !buffered.isEmpty();
            }
            syncEffects.run();
            Files.delete(segment);
        }
    }

    private void restartAt(String segment) {
        SpoolCursor start = SpoolCursor.at(segment, 0);
        if (start.place().isBefore(cursor.place())) {
            // Somebody has emptied the spool, so the same places now hold other events.
            claimed = Place.START;
            possiblySeen = Place.START;
        }
        cursor = start;
    }

    private void read(Path segment, boolean complete) throws IOException {
        long start = cursor.offset();
        long left = Files.size(segment) - start;
        long size = 0;
        for (long wanted = READ_BYTES; buffered.isEmpty() && size < left; wanted *= 2) {
            size = Math.min(wanted, left);
            ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(size));
            try (FileChannel channel = FileChannel.open(segment)) {
                for (int count = 0; count >= 0 && bytes.hasRemaining(); ) {
                    count = channel.read(bytes, start + bytes.position());
                }
                // The forwarder does not wait for the disk, so we do, before any hook acts on the events.
                channel.force(false);
            }
            split(bytes.array(), bytes.position(), start, complete && size == left);
        }
    }

    /** @param last whether nothing will follow, so that a line without its line break is all there is of it */
    private void split(byte[] bytes, int length, long start, boolean last) {
        int from = 0;
        for (int i = 0; i < length; i++) {
            if (bytes[i] == '\n' || (last && i == length - 1)) {
                if (bytes[from] != '\n') {
                    buffered.add(new Line(Arrays.copyOfRange(bytes, from, i + 1), start + i + 1));
                }
                from = i + 1;
            }
        }
    }

    private void claim() throws IOException {
        boolean quick = progress != null && !claimDue.hasPassed();
        claimSize = Math.clamp(quick ? 2L * claimSize : claimSize / 2, 1, MAX_CLAIM);
        Line last = buffered.stream().limit(claimSize).toList().getLast();
        save(new Place(cursor.segment(), last.end()));
        claimDue = Deadline.after(CLAIM_TIME);
    }

    private void save(Place claim) throws IOException {
        syncEffects.run();
        SpoolCursor.fileIn(directory).write(cursor);
        saved = cursor;
        writeProgress(claim);
    }

    private void writeProgress(Place claim) throws IOException {
        closeProgress();
        Path file = directory.resolve(SpoolProgress.FILE);
        boolean there = Files.isRegularFile(file);
        if (!there && Files.exists(file)) {
            VersionedJsonFile.setAside(file);
        }
        ByteBuffer line = new SpoolProgress(SpoolProgress.VERSION, boot, saved, cursor, claim, possiblySeen).encode();
        if (there) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                overwrite(channel, line);
                channel.force(false);
            }
        } else {
            AtomicFiles.write(file, line.array());
        }
        progress = FileChannel.open(file, StandardOpenOption.WRITE);
        claimed = claim;
    }

    private void record(SpoolCursor now) throws IOException {
        if (progress != null) {
            overwrite(
                    progress,
                    new SpoolProgress(SpoolProgress.VERSION, boot, saved, now, claimed, possiblySeen).encode());
        }
    }

    private static void overwrite(FileChannel channel, ByteBuffer line) throws IOException {
        while (line.hasRemaining()) {
            channel.write(line, line.position());
        }
    }

    private void closeProgress() throws IOException {
        try (FileChannel _ = progress) {
            progress = null;
        }
    }
}
