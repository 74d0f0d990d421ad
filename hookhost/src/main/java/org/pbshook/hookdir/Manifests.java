package org.pbshook.hookdir;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.AtomicFiles;
import org.pbshook.files.Directories;
import org.pbshook.format.Json;

/** The files {@code N.json}, each of which lists the files of revision N. */
record Manifests(Path root) {
    static final int VERSION = 2;

    /**
     * @param origin the hook directory: another directory's hooks are not earlier versions of these
     * @param workSeconds see {@link Revision#maxRunTime}
     * @param files by name
     * @param note null if an earlier release has stored the revision
     */
    record Manifest(
            int version,
            String origin,
            long workSeconds,
            Map<String, StoredFile> files,
            @Nullable Note note) {
        Manifest {
            files = new TreeMap<>(files);
        }

        boolean hasSameFiles(Manifest other) {
            return origin.equals(other.origin) && workSeconds == other.workSeconds && files.equals(other.files);
        }
    }

    record StoredFile(String folder, String digest) {
        StoredFile {
            if (!folder.matches("(?:hook|lib)-\\p{XDigit}+") || !digest.matches("\\p{XDigit}{12}")) {
                throw new IllegalArgumentException("invalid folder or digest");
            }
        }
    }

    /**
     * How a revision came about.
     *
     * @param time in ISO 8601
     * @param commit see {@link GitCommit}
     * @param rollback the revision that this one has put back; 0 for none
     */
    record Note(String time, String commit, long rollback) {}

    /** Empty if the manifest is missing, damaged or of a later release. */
    Optional<Manifest> read(long number) {
        try {
            return Optional.ofNullable(Json.MAPPER.readValue(file(number).toFile(), Manifest.class))
                    .filter(manifest -> manifest.version() == VERSION)
                    .filter(manifest -> manifest.files().entrySet().stream()
                            .allMatch(file -> file.getValue() != null && FileTree.isName(file.getKey())));
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    void write(long number, Manifest manifest) throws IOException {
        AtomicFiles.write(file(number), Json.MAPPER.writeValueAsBytes(manifest));
    }

    /** The stored revisions' numbers, the latest first. */
    List<Long> numbers() {
        try {
            return Directories.list(root).stream()
                    .map(path -> path.getFileName().toString())
                    .filter(name -> name.matches("[1-9][0-9]{0,17}\\.json"))
                    .map(name -> Long.valueOf(name.replace(".json", "")))
                    .sorted(Comparator.reverseOrder())
                    .toList();
        } catch (IOException _) {
            return List.of();
        }
    }

    Path file(long number) {
        return root.resolve(number + ".json");
    }
}
