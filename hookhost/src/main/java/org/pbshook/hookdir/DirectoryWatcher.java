package org.pbshook.hookdir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Problem;

/** Scans the hook directory: what each file holds, whether it may be used, and when it last changed. */
final class DirectoryWatcher {
    /** Longer than any wait for a file to settle. */
    private static final Duration LONG_AGO = Duration.ofMinutes(1);

    private final Path directory;
    private final OwnershipCheck ownership;
    private final MonotonicClock clock;
    private final Map<String, FileState> files = new HashMap<>();
    private FileTree tree = FileTree.EMPTY;
    private long scannedAt;
    private boolean hasScanned;
    private @Nullable OpenWriters writers;

    private static final class FileState {
        /** Empty once the file is gone. */
        Map<String, Object> fingerprint = Map.of();

        long appearedAt;
        long changedAt;
        /** The time between the file's last two changes. */
        Duration interval = LONG_AGO;

        FileTree.@Nullable Entry entry;
        boolean approved;
    }

    DirectoryWatcher(Path directory, OwnershipCheck ownership, MonotonicClock clock) {
        this.directory = directory;
        this.ownership = ownership;
        this.clock = clock;
    }

    /** Returns the same tree as long as nothing changes. */
    FileTree scan() throws IOException, Problem.Found {
        ownership.require(directory);
        writers = null;
        scannedAt = clock.nanoTime();
        Set<String> names = FileTree.list(directory);
        Map<String, Map<String, Object>> fingerprints = new HashMap<>();
        files.keySet().forEach(name -> fingerprints.put(name, Map.of()));
        names.forEach(name -> fingerprints.put(name, fingerprint(directory.resolve(name))));
        long now = clock.nanoTime();
        fingerprints.forEach((name, fingerprint) -> updateFingerprint(name, fingerprint, now));
        files.values().removeIf(file -> file.fingerprint.isEmpty() && now - file.changedAt > LONG_AGO.toNanos());
        NavigableMap<String, FileTree.Entry> entries = new TreeMap<>();
        FileTree.withoutStrayConfigs(names).forEach(name -> entries.put(name, entry(name)));
        hasScanned = true;
        if (!entries.equals(tree.entries())) {
            tree = new FileTree(entries);
        }
        return tree;
    }

    /** For how long none of these files had been written, added or removed at the last scan. */
    Duration unchangedFor(Collection<String> names) {
        return names.stream()
                .map(files::get)
                .filter(Objects::nonNull)
                .map(file -> Duration.ofNanos(scannedAt - file.changedAt))
                .reduce(LONG_AGO, (one, other) -> one.compareTo(other) < 0 ? one : other);
    }

    /** Whether a file's last change came within this time of the one before. */
    boolean wasRewrittenWithin(String name, Duration time) {
        return files.containsKey(name) && files.get(name).interval.compareTo(time) < 0;
    }

    /** The files that have appeared within this time, stray configuration files included. */
    Collection<String> addedWithin(Duration time) {
        return files.entrySet().stream()
                .filter(file -> scannedAt - file.getValue().appearedAt < time.toNanos())
                .filter(file -> !file.getValue().fingerprint.isEmpty())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Makes the next scan read every file again. */
    void forgetContents() {
        files.values().forEach(file -> file.approved = false);
    }

    private void updateFingerprint(String name, Map<String, Object> fingerprint, long now) {
        FileState file = files.computeIfAbsent(name, _ -> new FileState());
        if (!fingerprint.equals(file.fingerprint)) {
            file.interval = file.fingerprint.isEmpty() ? LONG_AGO : Duration.ofNanos(now - file.changedAt);
            file.changedAt = hasScanned ? now : now - age(fingerprint).toNanos();
            file.appearedAt = file.fingerprint.isEmpty() ? file.changedAt : file.appearedAt;
            file.fingerprint = fingerprint;
            file.entry = null;
            file.approved = false;
        }
    }

    /**
     * A file is read again once it has settled, since a write in the same tick of the clock leaves its fingerprint as
     * it was. A refused file is checked at each scan, since the cause can be fixed without touching the file.
     */
    private FileTree.Entry entry(String name) {
        FileState file = Objects.requireNonNull(files.get(name));
        boolean settled = !hasScanned || scannedAt - file.changedAt >= ChangeGroups.SCRIPT_WAIT.toNanos();
        if (file.entry == null || (settled && !file.approved)) {
            Path path = directory.resolve(name);
            file.entry = FileTree.Entry.read(name, path);
            try {
                ownership.require(path);
                if (settled) {
                    requireClosed(path);
                    file.approved = hasScanned && file.entry.fault().isEmpty();
                }
            } catch (Problem.Found e) {
                file.entry = file.entry.withFault(e.problem());
            }
        }
        return file.entry;
    }

    private void requireClosed(Path file) throws Problem.Found {
        if (writers == null) {
            writers = new OpenWriters();
        }
        if (writers.hasOpen(file)) {
            throw new Problem.Found(file, 0, "is still being written");
        }
    }

    /** At the first scan, only the file system knows when a file changed. Its clock may be another host's. */
    private static Duration age(Map<String, Object> fingerprint) {
        if (fingerprint.get("ctime") instanceof FileTime changed) {
            long millis = Duration.between(changed.toInstant(), Instant.now()).toMillis();
            return Duration.ofMillis(Math.clamp(millis, 0, LONG_AGO.toMillis()));
        }
        return LONG_AGO;
    }

    /** The change time moves with every write, chmod and chown, even where the modification time is kept. */
    private static Map<String, Object> fingerprint(Path file) {
        try {
            return Files.readAttributes(file, "unix:dev,ino,size,ctime");
        } catch (IOException _) {
            return Map.of("readable", false);
        }
    }
}
