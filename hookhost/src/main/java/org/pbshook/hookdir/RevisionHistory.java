package org.pbshook.hookdir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.pbshook.hookdir.Manifests.Manifest;
import org.pbshook.hookdir.Manifests.Note;

/** The stored revisions of a hook directory, as commands see them. Only the daemon adds a revision. */
public final class RevisionHistory {
    public static final int LENGTH = 20;

    private final Path source;
    private final RevisionStore store;

    /**
     * @param time when it came into force, in ISO 8601
     * @param commit empty if there is none; it ends in {@code +} if tracked files had been changed
     * @param rollback the revision that this one has put back; 0 for none
     */
    public record Entry(
            long revision,
            String time,
            String commit,
            long rollback,
            List<String> added,
            List<String> changed,
            List<String> removed) {}

    public RevisionHistory(Path source, Path storeDirectory) {
        this.source = source;
        store = new RevisionStore(source, storeDirectory);
    }

    /** The latest first. */
    public List<Entry> list() throws IOException {
        List<Entry> entries = new ArrayList<>();
        Map<String, String> before = Map.of();
        for (Map.Entry<Long, Manifest> stored : manifests().entrySet()) {
            Map<String, String> now = digests(stored.getValue());
            entries.addFirst(entry(stored.getKey(), stored.getValue(), before, now));
            before = now;
        }
        return entries.stream().limit(LENGTH).toList();
    }

    /** The revision to go back to: the latest one with other files, before any that a rollback has left already. */
    public Optional<Long> previous() {
        TreeMap<Long, Manifest> all = manifests();
        if (all.isEmpty()) {
            return Optional.empty();
        }
        Manifest latest = all.lastEntry().getValue();
        long rollback = latest.note() == null ? 0 : latest.note().rollback();
        return all.headMap(rollback == 0 ? all.lastKey() : rollback, false).descendingMap().entrySet().stream()
                .filter(earlier -> !digests(earlier.getValue()).equals(digests(latest)))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** The hooks that are switched on in only one of a revision and the latest revision. */
    public Set<String> hooksSwitchedBy(long number) throws IOException {
        Set<String> target = enabledHooks(filesOf(number));
        Set<String> latest = enabledHooks(store.load().revision().tree());
        Set<String> switched = new TreeSet<>(target);
        switched.addAll(latest);
        switched.removeIf(hook -> target.contains(hook) && latest.contains(hook));
        return switched;
    }

    /** Whether the latest revision has the same files as this one. */
    public boolean isInForce(long number) {
        TreeMap<Long, Manifest> all = manifests();
        return all.containsKey(number)
                && digests(all.get(number)).equals(digests(all.lastEntry().getValue()));
    }

    /** Has the daemon run a revision until the hook directory next changes. */
    public void requestRollback(long number) throws IOException {
        filesOf(number);
        Rollback.fileIn(store.manifests().root()).writeForDaemon(Rollback.to(number, source));
    }

    private FileTree filesOf(long number) throws IOException {
        if (!manifests().containsKey(number)) {
            throw new IOException(
                    "there is no revision %d; pbshook revisions lists those that are kept".formatted(number));
        }
        return store.filesOf(number)
                .orElseThrow(() -> new IOException("the stored files of revision %d are damaged".formatted(number)));
    }

    private Set<String> enabledHooks(FileTree tree) {
        Set<String> names = new TreeSet<>();
        Revision.NONE.next(0, tree, source, source).hooks().stream()
                .filter(hook -> hook.header().enabled())
                .forEach(hook -> names.add(hook.name()));
        return names;
    }

    private TreeMap<Long, Manifest> manifests() {
        TreeMap<Long, Manifest> all = new TreeMap<>();
        for (long number : store.manifests().numbers()) {
            store.manifests()
                    .read(number)
                    .filter(manifest -> manifest.origin().equals(source.toString()))
                    .ifPresent(manifest -> all.put(number, manifest));
        }
        return all;
    }

    private Entry entry(long number, Manifest manifest, Map<String, String> before, Map<String, String> now)
            throws IOException {
        Note note = manifest.note();
        if (note == null) {
            Path file = store.manifests().file(number);
            note = new Note(
                    Files.getLastModifiedTime(file)
                            .toInstant()
                            .truncatedTo(ChronoUnit.SECONDS)
                            .toString(),
                    "",
                    0);
        }
        return new Entry(
                number,
                note.time(),
                note.commit(),
                note.rollback(),
                now.keySet().stream().filter(name -> !before.containsKey(name)).toList(),
                now.keySet().stream()
                        .filter(name ->
                                before.containsKey(name) && !before.get(name).equals(now.get(name)))
                        .toList(),
                before.keySet().stream().filter(name -> !now.containsKey(name)).toList());
    }

    private static Map<String, String> digests(Manifest manifest) {
        Map<String, String> digests = new TreeMap<>();
        manifest.files().forEach((name, file) -> digests.put(name, file.digest()));
        return digests;
    }
}
