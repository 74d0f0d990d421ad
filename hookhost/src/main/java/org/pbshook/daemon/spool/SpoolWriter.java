package org.pbshook.daemon.spool;
import java.util.Objects;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.pbshook.files.AtomicFiles;
import org.pbshook.format.Json;
import org.pbshook.format.VersionedJsonFile;
import org.pbshook.model.Event;

/** Does the forwarder's part, for a spool that the daemon writes. One thread may append while another reads. */
final class SpoolWriter {
    private static final long SEGMENT_BYTES = 8 << 20;

    private final Path directory;
    /** Of the newest segment; 0 until that has been looked up. */
    private long number;

    private boolean unsynced;

    SpoolWriter(Path directory) {
        this.directory = directory;
    }

    /** Does not wait for the disk. See {@link SpoolReader.Entry} for the parameters. */
    void append(Event event, boolean again, int overruns) throws IOException {
        if (number == 0 || !Files.exists(segment())) {
            create(directory);
            List<String> segments = SpoolSegments.in(directory);
            number = segments.isEmpty() ? Math.max(1, number) : SpoolSegments.number(segments.getLast());
        }
        if (segment().toFile().length() >= SEGMENT_BYTES) {
            sync();
            number++;
        }
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        // The first line break ends any record that a crash or a full disk left torn.
        line.write('\n');
        line.write(Json.MAPPER.writeValueAsBytes(
                Map.of("version", SpoolSegments.VERSION, "event", event, "again", again, "overruns", overruns)));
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
        return directory.resolve(SpoolSegments.name(number));
    }
}
