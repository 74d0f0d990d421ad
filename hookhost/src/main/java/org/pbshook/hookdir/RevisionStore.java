package org.pbshook.hookdir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.pbshook.files.AtomicFiles;
import org.pbshook.files.Directories;
import org.pbshook.hook.Digests;
import org.pbshook.hookdir.Manifests.Manifest;
import org.pbshook.hookdir.Manifests.Note;
import org.pbshook.hookdir.Manifests.StoredFile;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Stopwatch;

/**
 * The revisions on disk. Two daemons may use them during a hand-over.
 *
 * <p>{@code N.json} lists the files of revision N, and writing it puts that revision in force. Each hook, and lib/, is
 * in a folder that is named after its contents, so a folder never changes, and revisions share those that they have in
 * common. Version 1 kept one copy of the hook directory in the directory above, which a daemon of that version may
 * still be using.
 */
final class RevisionStore {
    /** How long a revision is kept after the last run that could have started with it must have ended. */
    static final Duration RETENTION_MARGIN = Duration.ofMinutes(10);

    /** One more than are listed, so that the list can say what the oldest has changed. */
    private static final int KEPT = RevisionHistory.LENGTH + 1;

    private static final String VERSION_1_ORIGIN = ".origin";

    private final Path source;
    private final Path storeDirectory;
    private final Path root;
    private final Manifests manifests;
    private final Map<Long, Set<Path>> foldersByRevision = new HashMap<>();
    private final Map<Path, Stopwatch> unusedSince = new HashMap<>();
    private Duration maxRunTime = Duration.ZERO;

    /** @param complete false if there was no revision, or if some of its files are lost */
    record Loaded(Revision revision, boolean complete) {}

    RevisionStore(Path source, Path storeDirectory) {
        this.source = source;
        this.storeDirectory = storeDirectory;
        root = storeDirectory.resolve("revisions");
        manifests = new Manifests(root);
    }

    Manifests manifests() {
        return manifests;
    }

    /** The files of an earlier revision of this hook directory; empty unless all of them are intact. */
    Optional<FileTree> filesOf(long number) {
        return manifests
                .read(number)
                .filter(manifest -> source.toString().equals(manifest.origin()))
                .map(manifest -> load(number, manifest))
                .filter(Loaded::complete)
                .map(loaded -> loaded.revision().tree());
    }

    /** What can be read of this hook directory's latest revision. */
    Loaded load() {
        for (long number : manifests.numbers()) {
            Optional<Manifest> manifest =
                    manifests.read(number).filter(found -> source.toString().equals(found.origin()));
            if (manifest.isPresent()) {
                // After a return to version 1, its copy is the later one.
                return loadVersion1(modified(manifests.file(number)).plus(RETENTION_MARGIN))
                        .orElseGet(() -> load(number, manifest.get()));
            }
        }
        return loadVersion1(Instant.MIN).orElse(new Loaded(Revision.NONE, false));
    }

    /** The number for a revision that follows this one. */
    long numberAfter(Revision previous) {
        return Math.max(
                        previous.number(),
                        manifests.numbers().stream().findFirst().orElse(0L))
                + 1;
    }

    /**
     * Stores a tree, and repairs any damaged copies of its files. A tree that is the latest revision already keeps its
     * number.
     *
     * @param needLibraryLink the hooks that look for lib/ beside their configuration file
     * @param rollback the revision that the tree is taken from; 0 if it is the hook directory's
     */
    Revision save(FileTree tree, Revision previous, Set<String> needLibraryLink, long rollback) throws IOException {
        String library = "lib-" + Digests.toHex(tree.digest(tree.library()));
        Path modules = root.resolve(library).resolve(HookFiles.LIBRARY);
        Map<String, StoredFile> places = new TreeMap<>();
        NavigableMap<String, FileTree.Entry> entries = new TreeMap<>();
        for (Map.Entry<String, FileTree.Entry> file : tree.entries().entrySet()) {
            String name = file.getKey();
            boolean linked = !FileTree.isInLibrary(name) && needLibraryLink.contains(FileTree.hookOf(name));
            String folder = FileTree.isInLibrary(name) ? library : hookFolder(tree, name, linked ? library : "");
            places.put(
                    name, new StoredFile(folder, Digests.toHex(file.getValue().digest())));
            entries.put(name, store(file.getValue(), root.resolve(folder).resolve(name)));
            Path link = root.resolve(folder).resolve(HookFiles.LIBRARY);
            if (linked && !Files.exists(link, NOFOLLOW_LINKS)) {
                Files.createSymbolicLink(link, root.resolve(folder).relativize(modules));
            }
            unusedSince.remove(root.resolve(folder));
        }
        long number = numberAfter(previous);
        Revision saved = previous.next(number, new FileTree(entries), source, modules);
        Note note = new Note(
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                rollback == 0 ? GitCommit.of(source) : "",
                rollback);
        Manifest manifest = new Manifest(
                Manifests.VERSION, source.toString(), saved.maxRunTime().toSeconds(), places, note);
        if (manifests.read(number - 1).filter(manifest::hasSameFiles).isPresent()) {
            return new Revision(number - 1, saved.tree(), saved.hooks(), saved.library());
        }
        makeDirectory(root);
        manifests.write(number, manifest);
        foldersByRevision.remove(number);
        return saved;
    }

    /** Whether none of a stored revision's files is gone. */
    boolean hasAllFiles(Revision revision) {
        return Files.exists(manifests.file(revision.number()))
                && revision.tree().entries().values().stream().allMatch(entry -> Files.isRegularFile(entry.path()));
    }

    /**
     * Removes what no revision that is kept has needed for longer than any run can take, which also covers the runs of a
     * daemon that has handed over.
     *
     * @param rollback another revision to keep
     */
    void prune(Revision current, long rollback, MonotonicClock clock) throws IOException {
        List<Long> numbers = manifests.numbers();
        foldersByRevision.keySet().retainAll(numbers);
        Set<Path> needed = new HashSet<>(Set.of(root, Rollback.fileIn(root).path()));
        for (long number : numbers) {
            Set<Path> folders = foldersByRevision.computeIfAbsent(number, this::readFolders);
            if (numbers.indexOf(number) < KEPT || number == current.number() || number == rollback) {
                needed.add(manifests.file(number));
                needed.addAll(folders);
            } else if (!unusedSince.containsKey(manifests.file(number))) {
                folders.forEach(unusedSince::remove);
            }
        }
        current.tree().entries().values().forEach(entry -> needed.add(folderOf(entry.path())));
        // Version 1's origin file sorts first and so is deleted first. Half of its copy is then never taken for the
        // whole.
        List<Path> unused = Stream.concat(Directories.list(storeDirectory).stream(), Directories.list(root).stream())
                .filter(path -> !needed.contains(path))
                .toList();
        unusedSince.keySet().retainAll(new HashSet<>(unused));
        for (Path path : unused) {
            Stopwatch idle = unusedSince.computeIfAbsent(path, _ -> clock.startStopwatch());
            if (idle.elapsed().minus(RETENTION_MARGIN).compareTo(maxRunTime) > 0) {
                deleteTree(path);
            }
        }
    }

    private Set<Path> readFolders(long number) {
        Set<Path> folders = new HashSet<>();
        manifests.read(number).ifPresent(manifest -> {
            Duration work = Duration.ofSeconds(manifest.workSeconds());
            maxRunTime = work.compareTo(maxRunTime) > 0 ? work : maxRunTime;
            manifest.files().values().forEach(place -> folders.add(root.resolve(place.folder())));
        });
        return folders;
    }

    private Loaded load(long number, Manifest manifest) {
        NavigableMap<String, FileTree.Entry> entries = new TreeMap<>();
        List<String> lost = new ArrayList<>();
        manifest.files().forEach((name, place) -> {
            FileTree.Entry entry =
                    FileTree.Entry.read(name, root.resolve(place.folder()).resolve(name));
            entries.put(name, entry);
            if (entry.fault().isPresent() || !Digests.toHex(entry.digest()).equals(place.digest())) {
                lost.add(name);
            }
        });
        FileTree tree = new FileTree(entries);
        for (String name : lost) {
            tree = tree.with(
                    FileTree.isInLibrary(name) ? List.of(name) : tree.filesOf(FileTree.hookOf(name)), FileTree.EMPTY);
        }
        return loaded(number, tree, lost.isEmpty());
    }

    private Loaded loaded(long number, FileTree tree, boolean complete) {
        Path library = storeDirectory.resolve(HookFiles.LIBRARY);
        return new Loaded(Revision.NONE.next(number, tree, source, library), complete);
    }

    /** Version 1's copy of this hook directory, if a file of it was written after the given time. */
    private Optional<Loaded> loadVersion1(Instant after) {
        try {
            Path origin = storeDirectory.resolve(VERSION_1_ORIGIN);
            if (!Files.isRegularFile(origin) || !Files.readString(origin).equals(source.toString())) {
                return Optional.empty();
            }
            FileTree tree = FileTree.read(storeDirectory);
            Stream<Instant> times = tree.entries().values().stream().map(entry -> modified(entry.path()));
            return times.anyMatch(after::isBefore) ? Optional.of(loaded(0, tree, true)) : Optional.empty();
        } catch (IOException | UncheckedIOException _) {
            return Optional.empty();
        }
    }

    private Path folderOf(Path file) {
        return file.startsWith(root) ? root.resolve(root.relativize(file).getName(0)) : file;
    }

    private static String hookFolder(FileTree tree, String name, String library) {
        String own = Digests.toHex(tree.digest(tree.filesOf(FileTree.hookOf(name))));
        return "hook-" + Digests.toHex(Digests.of(List.of(own, library)));
    }

    private FileTree.Entry store(FileTree.Entry entry, Path target) throws IOException {
        FileTree.Entry stored = entry.withPath(target);
        if (!Files.isRegularFile(target) || stored.readIfUnchanged().isEmpty()) {
            makeDirectory(Objects.requireNonNull(target.getParent()));
            deleteTree(target);
            if (entry.cachedContent() == null
                    && entry.path().startsWith(root)
                    && !entry.path().equals(target)) {
                // A large lib/ with one changed file is not copied again.
                Files.createLink(target, entry.path());
            } else {
                AtomicFiles.write(target, entry.content().getBytes(ISO_8859_1));
            }
        }
        return stored;
    }

    /** Replaces a file that is in the way. */
    private void makeDirectory(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            if (!directory.equals(storeDirectory)) {
                makeDirectory(Objects.requireNonNull(directory.getParent()));
            }
            Files.deleteIfExists(directory);
            Files.createDirectories(directory);
        }
    }

    private static Instant modified(Path file) {
        return Instant.ofEpochMilli(file.toFile().lastModified());
    }

    private static void deleteTree(Path top) throws IOException {
        if (Files.exists(top, NOFOLLOW_LINKS)) {
            for (Path path : Directories.walk(top).reversed()) {
                Files.deleteIfExists(path);
            }
        }
    }
}
