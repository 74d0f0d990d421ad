package org.pbshook.daemon.spool;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.pbshook.files.AtomicFiles;
import org.pbshook.format.Json;
import org.pbshook.format.VersionedJsonFile;
import org.pbshook.model.Event;

/**
 * Appends events to a spool of the daemon's own, as the forwarder does to the main one. Another thread may read
 * meanwhile.
 */
final class SpoolWriter {
    private static final long SEGMENT_BYTES = 8 << 20;

    private final Path directory;
    /** The newest segment's number; 0 until that has been looked up. */
    private long segmentNumber;

    private boolean unsynced;

    SpoolWriter(Path directory) {
        this.directory = directory;
    }

    /** Does not wait for the disk. See {@link SpoolReader.Entry} for the parameters. */
    void append(Event event, boolean redelivery, int aborts) throws IOException {
        if (segmentNumber == 0 || !Files.exists(segment())) {
            create(directory);
            List<String> segments = SpoolSegments.in(directory);
            segmentNumber = segments.isEmpty() ? Math.max(1, segmentNumber) : SpoolSegments.number(segments.getLast());
        }
        if (segment().toFile().length() >= SEGMENT_BYTES) {
            sync();
            segmentNumber++;
        }
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        // The first line break ends any record that a crash or a full disk left torn.
        line.write('\n');
        line.write(Json.MAPPER.writeValueAsBytes(
                Map.of("version", SpoolSegments.VERSION, "event", event, "again", redelivery, "overruns", aborts)));
        line.write('\n');
        Files.write(segment(), line.toByteArray(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        unsynced = true;
    }

    /** Waits until all that has been appended is on the disk. */
    void sync() throws IOException {
        if (unsynced && Files.exists(segment())) {
            AtomicFiles.sync(segment());
            AtomicFiles.sync(directory);
        }
        unsynced = false;
    }

    /** Makes a spool's directory so that it outlasts a power cut. */
    static void create(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Path parent = Objects.requireNonNull(directory.getParent());
            create(parent);
            if (Files.exists(directory)) {
                VersionedJsonFile.setAside(directory);
            }
            Files.createDirectories(directory);
            AtomicFiles.sync(parent);
        }
    }

    private Path segment() {
        return directory.resolve(SpoolSegments.name(segmentNumber));
    }
}
