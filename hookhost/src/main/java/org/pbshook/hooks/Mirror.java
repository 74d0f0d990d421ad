package org.pbshook.hooks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.script.Script;

/**
 * The last good version of everything in a hook directory, kept as a private copy. The daemon runs from the copy, so a
 * broken or half-written file changes nothing, even across a restart.
 */
public final class Mirror {
    /** A change counts once the files have been the same for this many further looks. */
    private static final int STILL_LOOKS = 2;

    private final Path source;
    private final Path copy;
    private final Trust trust;
    private final HookFiles.Compiler compiler;
    private final Map<String, Hook> hooks = new TreeMap<>();
    private final Map<String, Problem> problems = new TreeMap<>();
    private final Watch hookWatch;
    private final Watch libraryWatch;
    private long libraryVersion;
    private boolean libraryChanged = true;
    private boolean started;
    private @Nullable Writers writers;

    @FunctionalInterface
    private interface Update {
        void apply(String name, List<Path> files) throws Problem.Found, IOException;
    }

    public Mirror(Path source, Path copy, Trust trust, HookFiles.Compiler compiler) throws IOException {
        this.source = source;
        this.copy = copy;
        this.trust = trust;
        this.compiler = compiler;
        // Another directory's hooks are not earlier versions of these.
        Path origin = copy.resolve(".origin");
        if (!Files.exists(origin) || !Files.readString(origin).equals(source.toString())) {
            deleteTree(copy);
            Files.createDirectories(copy);
            AtomicFiles.write(origin, source.toString().getBytes(UTF_8));
        }
        Map<String, List<Path>> kept = HookFiles.byName(copy);
        for (List<Path> group : kept.values()) {
            try {
                Hook hook = HookFiles.read(group).toHook(source, copy);
                hooks.put(hook.name(), hook);
            } catch (Problem.Found _) {
                // The first look replaces or removes it.
            }
        }
        hookWatch = new Watch(STILL_LOOKS, kept.keySet());
        libraryWatch = new Watch(STILL_LOOKS, libraryFiles(copy).keySet());
    }

    /**
     * Looks at the directory, takes over what has changed and is good, and returns what runs now.
     *
     * @throws IOException only from the first look, since starting without the site's hooks would be no start
     */
    public HookSet sync() throws IOException {
        writers = null;
        try {
            trust.require(source);
            update(libraryWatch, libraryFiles(source), this::updateLibraryFile);
            if (libraryChanged) {
                libraryVersion = digest(libraryFiles(copy));
                libraryChanged = false;
            }
            update(hookWatch, HookFiles.byName(source), this::updateHook);
            problems.remove("");
        } catch (Problem.Found e) {
            problems.put("", e.problem());
        } catch (IOException | UncheckedIOException e) {
            problems.put("", new Problem(source.toString(), 0, "changes cannot be taken over: " + e));
        }
        if (!started && problems.containsKey("")) {
            throw new IOException(problems.get("").toString());
        }
        started = true;
        Library library = new Library(copy.resolve(HookFiles.LIBRARY).toString(), libraryVersion);
        return new HookSet(
                List.copyOf(hooks.values()),
                library,
                problems.keySet().stream().map(this::explained).toList());
    }

    private Problem explained(String name) {
        Problem problem = problems.get(name);
        boolean kept =
                name.contains("/") ? Files.exists(copy.resolve(name)) : name.isEmpty() || hooks.containsKey(name);
        String effect = kept ? " (the last good version is running)" : " (not loaded)";
        return new Problem(problem.file(), problem.line(), problem.message() + effect);
    }

    private void update(Watch watch, Map<String, List<Path>> groups, Update update) throws IOException {
        for (Map.Entry<String, List<Path>> due : watch.due(groups, !started).entrySet()) {
            String name = due.getKey();
            try {
                for (Path file : due.getValue()) {
                    trust.require(file);
                    requireClosed(file);
                }
            } catch (Problem.Found e) {
                // This can be put right without touching the file, so it stays due.
                problems.put(name, e.problem());
                continue;
            }
            try {
                update.apply(name, due.getValue());
                problems.remove(name);
            } catch (Problem.Found e) {
                problems.put(name, e.problem());
            }
            watch.done(name);
        }
        problems.keySet().removeIf(name -> isOf(watch, name) && !groups.containsKey(name));
    }

    private boolean isOf(Watch watch, String name) {
        return !name.isEmpty() && name.contains("/") == (watch == libraryWatch);
    }

    private void requireClosed(Path file) throws Problem.Found {
        if (writers == null) {
            writers = new Writers();
        }
        if (writers.hasOpen(file)) {
            throw new Problem.Found(file, 0, "is still being written");
        }
    }

    private void updateHook(String name, List<Path> group) throws Problem.Found, IOException {
        List<HookFiles.File> files = List.of();
        if (group.isEmpty()) {
            hooks.remove(name);
        } else {
            HookFiles read = HookFiles.read(group);
            if (!hookWatch.isUnchanged(name, group)) {
                return;
            }
            Hook hook = read.toHook(source, copy);
            if (hook.header().enabled()) {
                compiler.require(hook.script());
            }
            files = Stream.concat(read.config().stream(), Stream.of(read.script()))
                    .toList();
            for (HookFiles.File file : files) {
                store(copy.resolve(file.path().getFileName()), file.bytes());
            }
            hooks.put(name, hook);
        }
        for (Path old : HookFiles.byName(copy).getOrDefault(name, List.of())) {
            if (files.stream().noneMatch(file -> file.path().endsWith(old.getFileName()))) {
                Files.delete(old);
            }
        }
    }

    private void updateLibraryFile(String name, List<Path> group) throws Problem.Found, IOException {
        Path target = copy.resolve(name);
        boolean changed;
        if (group.isEmpty()) {
            changed = Files.deleteIfExists(target);
        } else {
            HookFiles.File file = HookFiles.File.read(group.getFirst());
            if (!libraryWatch.isUnchanged(name, group)) {
                return;
            }
            // A new module has no good version to protect, and a package may hold files that nothing imports.
            Optional<Script.Language> language = HookFiles.language(target);
            if (language.isPresent() && Files.exists(target) && !AtomicFiles.holds(target, file.bytes())) {
                compiler.require(new Script(name, language.get(), file.path().toString(), file.content(), 0, null));
            }
            changed = store(target, file.bytes());
        }
        if (changed) {
            // Python trusts its cache if the source has the same size and the same second.
            deleteTree(target.resolveSibling("__pycache__"));
            deleteEmptyParents(target);
            libraryChanged = true;
        }
    }

    private static long digest(Map<String, List<Path>> files) throws IOException {
        List<String> parts = new ArrayList<>();
        for (Map.Entry<String, List<Path>> file : files.entrySet()) {
            String content = Files.readString(file.getValue().getFirst(), ISO_8859_1);
            parts.add(file.getKey() + Digests.text(Digests.of(List.of(content))));
        }
        return parts.isEmpty() ? 0 : Digests.of(parts);
    }

    /** Python would import an empty directory as a package. */
    private void deleteEmptyParents(Path file) {
        Path directory = file.getParent();
        while (!directory.equals(copy) && directory.toFile().delete()) {
            directory = directory.getParent();
        }
    }

    private static boolean store(Path target, byte[] content) throws IOException {
        if (AtomicFiles.holds(target, content)) {
            return false;
        }
        Files.createDirectories(target.getParent());
        AtomicFiles.write(target, content);
        return true;
    }

    /** Each file under lib/, by its path from the hook directory. */
    private static Map<String, List<Path>> libraryFiles(Path directory) throws IOException {
        Map<String, List<Path>> files = new TreeMap<>();
        Path library = directory.resolve(HookFiles.LIBRARY);
        if (Files.isDirectory(library)) {
            try (Stream<Path> tree = Files.walk(library, FileVisitOption.FOLLOW_LINKS)) {
                tree.filter(Files::isRegularFile)
                        .forEach(file -> files.put(directory.relativize(file).toString(), List.of(file)));
            }
        }
        files.keySet().removeIf(name -> name.contains("/.") || name.contains("/__pycache__/"));
        return files;
    }

    private static void deleteTree(Path root) throws IOException {
        if (Files.exists(root)) {
            try (Stream<Path> tree = Files.walk(root)) {
                for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(path);
                }
            }
        }
    }
}
