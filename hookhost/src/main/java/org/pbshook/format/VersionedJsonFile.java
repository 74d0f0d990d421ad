package org.pbshook.format;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import org.pbshook.files.AtomicFiles;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A small file in which the daemon records its progress. The daemon can do without it, so damage is not an error.
 *
 * @param isValid whether a value that has been read makes sense. Its fields may be null.
 */
public record VersionedJsonFile<T>(Path path, int version, Class<T> type, Predicate<T> isValid) {
    private static final Logger LOG = LoggerFactory.getLogger(VersionedJsonFile.class);

    /**
     * Empty if the file is missing or damaged.
     *
     * @throws IOException only if it is from a newer release
     */
    public Optional<T> read() throws IOException {
        JsonNode stored;
        try {
            stored = Files.isRegularFile(path) ? Json.MAPPER.readTree(path.toFile()) : Json.MAPPER.missingNode();
        } catch (IOException _) {
            return Optional.empty();
        }
        int found = stored.path("version").isInt() ? stored.path("version").intValue() : 0;
        if (found > version) {
            throw new IOException(path + " is from a newer pbshook (version " + found + ")");
        }
        try {
            ObjectReader reader = Json.MAPPER.reader(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
            return found < version
                    ? Optional.empty()
                    : Optional.of(reader.treeToValue(stored, type)).filter(isValid);
        } catch (IOException | IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    public boolean exists() {
        return Files.exists(path, LinkOption.NOFOLLOW_LINKS);
    }

    public void write(T value) throws IOException {
        if (exists() && !Files.isRegularFile(path)) {
            setAside(path);
        }
        AtomicFiles.write(path, Json.MAPPER.writeValueAsBytes(value));
    }

    /** For a command, which may run as root while the daemon does not. */
    public void writeForDaemon(T value) throws IOException {
        write(value);
        AtomicFiles.copyOwner(AtomicFiles.directoryOf(path), path);
    }

    /** Renames a damaged file, so that a new one can be made and the old one can still be examined. */
    public static void setAside(Path damaged) throws IOException {
        Path kept = damaged.resolveSibling(
                damaged.getFileName() + ".damaged-" + Instant.now().toEpochMilli());
        Files.move(damaged, kept, StandardCopyOption.ATOMIC_MOVE);
        LOG.warn("{} was damaged, and is made again; the old one is kept as {}", damaged, kept.getFileName());
    }
}
