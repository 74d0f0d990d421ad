package org.pbshook.daemon.spool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;
import org.pbshook.daemon.spool.SpoolCursor.Place;
import org.pbshook.format.Json;
import org.pbshook.format.VersionedJsonFile;

/**
 * How far a spool's reader has got, in the file {@code progress}. The reader <em>claims</em> a range of events before
 * it delivers them. The file is overwritten for each run of a hook, but synced only when the claim grows. So after a
 * kill the file is exact. After a power cut, or on another host, only the saved cursor and the claim can be trusted,
 * and the events between them are delivered again.
 *
 * @param boot identifies the run of the kernel whose cache has the latest content
 * @param saved what {@code cursor.json} holds
 * @param claimed no hook has seen an event that starts here or later
 * @param possiblySeen hooks may have seen any event that starts before this
 */
public record SpoolProgress(
        int version,
        String boot,
        SpoolCursor saved,
        SpoolCursor cursor,
        Place claimed,
        @JsonProperty("doubted") Place possiblySeen) {
    static final String FILE = "progress";
    static final int VERSION = 1;

    private static final int CHECKSUM_DIGITS = 8;
    private static final int MAX_BYTES = 1 << 20;

    /** @param damaged whether {@code cursor.json} exists but is unusable */
    record Recovered(SpoolCursor cursor, Place possiblySeen, boolean damaged) {}

    static String currentBootId() throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    }

    /** @throws IOException if a spool's cursor or progress file is from a newer release */
    public static void requireReadable(Path directory) throws IOException {
        SpoolCursor.fileIn(directory).read();
        read(directory.resolve(FILE));
    }

    /**
     * Where to resume, whatever has happened to {@code cursor.json} and {@code progress}. This writes nothing.
     *
     * @throws IOException if the files are from a newer release, or the segments cannot be read
     */
    static Recovered recover(Path directory, String boot) throws IOException {
        VersionedJsonFile<SpoolCursor> file = SpoolCursor.fileIn(directory);
        Optional<SpoolCursor> stored = file.read();
        Optional<SpoolProgress> progress = read(directory.resolve(FILE));
        List<String> segments = SpoolSegments.in(directory);
        if (segments.isEmpty()) {
            return new Recovered(SpoolCursor.START, Place.START, false);
        }
        if (stored.isPresent() && !stored.get().matchesSegments(directory, segments)) {
            stored = Optional.empty();
        }
        boolean damaged = stored.isEmpty() && file.exists();
        if (progress.isEmpty()
                || !file.exists()
                || !progress.get().saved.matchesSegments(directory, segments)
                || !progress.get().cursor.matchesSegments(directory, segments)) {
            // The first release wrote no progress file, and there an undamaged cursor is exact.
            boolean exact = !damaged && Files.notExists(directory.resolve(FILE));
            String first = segments.getFirst();
            return new Recovered(
                    stored.orElse(SpoolCursor.START),
                    exact ? Place.START : new Place(first, Files.size(directory.resolve(first))),
                    damaged);
        }
        SpoolProgress last = progress.get();
        Place possiblySeen = last.possiblySeen.orLater(last.claimed);
        if (stored.filter(
                        cursor -> !cursor.equals(last.saved) && !cursor.place().isBefore(last.saved.place()))
                .isPresent()) {
            return new Recovered(stored.get(), possiblySeen, false);
        }
        return last.boot.equals(boot)
                ? new Recovered(last.cursor, last.possiblySeen, damaged)
                : new Recovered(last.saved, possiblySeen, damaged);
    }

    /** One line: a checksum, then JSON. What follows the line in the file is left from a longer one. */
    ByteBuffer encode() throws IOException {
        byte[] json = Json.MAPPER.writeValueAsBytes(this);
        return ByteBuffer.allocate(CHECKSUM_DIGITS + json.length + 1)
                .put(checksum(json).getBytes(ISO_8859_1))
                .put(json)
                .put((byte) '\n')
                .flip();
    }

    /** Empty if the file is missing or damaged. */
    private static Optional<SpoolProgress> read(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        String line;
        try (InputStream in = Files.newInputStream(file)) {
            line = new String(in.readNBytes(MAX_BYTES), ISO_8859_1).split("\n", 2)[0];
        } catch (IOException _) {
            return Optional.empty();
        }
        byte[] json = line.substring(Math.min(CHECKSUM_DIGITS, line.length())).getBytes(ISO_8859_1);
        if (json.length == 0 || !line.startsWith(checksum(json))) {
            return Optional.empty();
        }
        int version = Json.MAPPER.readTree(json).path("version").asInt();
        if (version > VERSION) {
            throw new IOException(file + " is from a newer pbshook (version " + version + ")");
        }
        return Optional.of(Json.MAPPER.readValue(json, SpoolProgress.class));
    }

    private static String checksum(byte[] bytes) {
        CRC32 sum = new CRC32();
        sum.update(bytes);
        return HexFormat.of().toHexDigits((int) sum.getValue());
    }
}
