package org.pbshook.offline.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.files.AtomicFiles;
import org.pbshook.format.Json;
import org.pbshook.format.JsonLines;
import org.pbshook.model.InputLimit;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.zone.LocalZone;

/** A live site at one moment. As a file it is lines of JSON: the heading, then each object. */
public record Snapshot(Header header, List<PbsObject> objects) {
    static final int VERSION = 1;

    private static final String VERSION_KEY = "pbshook_snapshot";
    private static final ObjectReader READER = Json.MAPPER
            .reader()
            .with(
                    DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
                    DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /**
     * @param time in the scheduler's zone
     * @param objects how many lines follow
     * @param schedPriv the scheduler's text files, by name
     */
    public record Header(
            int pbshookSnapshot,
            String time,
            int objects,
            boolean enforcesMemory,
            List<Resource> resources,
            Map<String, String> schedPriv,
            UsageFile usage) {}

    /** A custom resource, as {@code qmgr} creates it. */
    public record Resource(String name, String type, String flags) {}

    public ZonedDateTime time() {
        return LocalZone.parseTime(header.time());
    }

    public List<PbsObject> all(ObjectKind... kinds) {
        return objects.stream()
                .filter(object -> List.of(kinds).contains(object.kind()))
                .toList();
    }

    /** Whether the file starts as a snapshot does. Only a regular file is read, since a pipe can be read only once. */
    public static boolean isSnapshot(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream start = Files.newInputStream(file)) {
            return new String(start.readNBytes(64), UTF_8).matches("(?s)\uFEFF?\\{\\s*\"" + VERSION_KEY + "\".*");
        }
    }

    /** @throws IllegalArgumentException naming the line that is damaged */
    static Snapshot read(Path file) throws IOException {
        List<String> lines = Json.text(InputLimit.SANDBOX_FILE.read(file))
                .replaceFirst("^\uFEFF", "")
                .stripTrailing()
                .lines()
                .toList();
        int line = 1;
        try {
            JsonNode first = READER.readTree(lines.getFirst());
            if (first.path(VERSION_KEY).asInt() > VERSION) {
                throw new IllegalArgumentException("%s is a snapshot of version %s, and this pbshook reads up to %d"
                        .formatted(file, first.path(VERSION_KEY), VERSION));
            }
            Snapshot snapshot = new Snapshot(READER.treeToValue(first, Header.class), new ArrayList<>());
            snapshot.time();
            for (line = 2; line <= lines.size(); line++) {
                snapshot.objects.add(READER.readValue(lines.get(line - 1), PbsObject.class));
            }
            if (snapshot.objects.size() < snapshot.header.objects()) {
                throw new IllegalArgumentException("%s is cut short: it has %d of its %d objects"
                        .formatted(file, snapshot.objects.size(), snapshot.header.objects()));
            }
            return snapshot;
        } catch (JsonProcessingException | DateTimeException e) {
            String cause = e instanceof JsonProcessingException bad ? bad.getOriginalMessage() : e.getMessage();
            throw new IllegalArgumentException("%s:%d: the snapshot is damaged: %s".formatted(file, line, cause), e);
        }
    }

    /** Replaces the file whole or not at all. A new one is private to its owner. */
    public void write(Path file) throws IOException {
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        Stream.concat(Stream.of(header), objects.stream())
                .forEach(value -> lines.writeBytes((JsonLines.of(value) + "\n").getBytes(UTF_8)));
        if (lines.size() > InputLimit.SANDBOX_FILE.bytes()) {
            throw new IOException("the snapshot would be larger than the limit of %s; save fewer jobs with --jobs"
                    .formatted(InputLimit.SANDBOX_FILE));
        }
        AtomicFiles.write(file.toAbsolutePath(), lines.toByteArray());
    }
}
