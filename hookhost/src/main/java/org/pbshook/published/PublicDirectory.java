package org.pbshook.published;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.pbshook.files.AtomicFiles;
import org.pbshook.files.PbsConf;
import org.pbshook.format.Json;
import org.pbshook.format.VersionedJsonFile;

/** Where the daemon publishes what {@code share}, {@code why} and {@code prime} need. Every user can enter. */
public record PublicDirectory(Path root) {
    /** Names another directory, in {@code pbs.conf} or in the environment. */
    public static final String SETTING = "PBSHOOK_PUBLIC_DIR";

    private static final String READABLE_BY_ALL = "rw-r--r--";

    public static PublicDirectory of(PbsConf conf, Map<String, String> environment) {
        return new PublicDirectory(conf.home()
                .resolve(environment.getOrDefault(SETTING, conf.settings().getOrDefault(SETTING, "pbshook.public"))));
    }

    /** The files of records, each of which is replaced whole. */
    public enum Section {
        SHARES,
        ALLOCATIONS,
        ORDER,
        RUNNING
    }

    /** Refuses a directory into which it is not safe to write. */
    @FunctionalInterface
    public interface Check {
        void require(Path directory) throws IOException;
    }

    /** Makes the directories that are missing, and returns whether any was. An existing one keeps its mode. */
    public boolean prepare(Check check) throws IOException {
        create(root, "rwxr-xr-x");
        check.require(root);
        return create(keys(), "rwx--x--x");
    }

    public void write(PublishedSite site) throws IOException {
        replace(siteFile(), Json.MAPPER.writeValueAsBytes(site));
    }

    public void write(Section section, RecordWriter records, UserKeys keys) throws IOException {
        replace(file(section), records.toBytes(keys));
    }

    /** Empty if no daemon has published here. */
    public Optional<PublishedSite> site() throws IOException {
        if (!Files.exists(siteFile())) {
            return Optional.empty();
        }
        return Optional.of(new VersionedJsonFile<>(siteFile(), PublishedSite.VERSION, PublishedSite.class, _ -> true)
                .read()
                .orElseThrow(
                        () -> new IOException(siteFile() + " cannot be read; the daemon replaces it within 30 s")));
    }

    /** @param users those whose private records are wanted, as far as this process may read their keys */
    public Records read(Section section, Collection<String> users) throws IOException {
        Path file = file(section);
        return Records.of(Files.exists(file) ? Files.readString(file, ISO_8859_1) : "", users, new UserKeys(this));
    }

    /** What to tell a user when {@link #site} is empty. */
    public String missingMessage() {
        return "the pbshook daemon has published nothing in %s; on a login node, %s in pbs.conf must name the directory"
                .formatted(root, SETTING);
    }

    Path keys() {
        return root.resolve("keys");
    }

    private Path siteFile() {
        return root.resolve("site.json");
    }

    private Path file(Section section) {
        return root.resolve(section.name().toLowerCase(Locale.ROOT) + ".jsonl");
    }

    private static void replace(Path file, byte[] content) throws IOException {
        AtomicFiles.write(file, content);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(READABLE_BY_ALL));
    }

    private static boolean create(Path directory, String mode) throws IOException {
        boolean isMissing = !Files.isDirectory(directory);
        if (isMissing) {
            Files.setPosixFilePermissions(Files.createDirectory(directory), PosixFilePermissions.fromString(mode));
        }
        return isMissing;
    }
}
