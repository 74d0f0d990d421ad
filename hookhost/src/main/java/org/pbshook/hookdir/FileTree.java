package org.pbshook.hookdir;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.hook.Digests;
import org.pbshook.model.Problem;
import org.pbshook.model.SafeText;

/** One version of each file of a hook directory. A file's <em>name</em> is its path from that directory. */
record FileTree(NavigableMap<String, Entry> entries) {
    static final FileTree EMPTY = new FileTree(new TreeMap<>());

    private static final String LIBRARY = HookFiles.LIBRARY + "/";

    /** A file no longer holds the version that was seen in it. */
    static final class ChangedException extends IOException {
        ChangedException(Path file) {
            super(file + " has changed or is gone");
        }
    }

    /**
     * @param cachedContent the content, unless the file is in lib/, which can be large
     * @param fault why this version must not be used
     */
    record Entry(Path path, long digest, @Nullable String cachedContent, Optional<Problem> fault) {
        /** In place of a digest. */
        static final long UNREADABLE = -1;

        static Entry read(String name, Path path) {
            try {
                String content = HookFiles.File.read(path).content();
                if (!isInLibrary(name) && !HookFiles.isScript(path)) {
                    content = content.replaceFirst("^" + SafeText.BYTE_ORDER_MARK, "");
                }
                return new Entry(
                        path, Digests.of(List.of(content)), isInLibrary(name) ? null : content, Optional.empty());
            } catch (Problem.Found e) {
                return new Entry(path, UNREADABLE, "", Optional.of(e.problem()));
            }
        }

        String content() throws ChangedException {
            return cachedContent != null
                    ? cachedContent
                    : readIfUnchanged().orElseThrow(() -> new ChangedException(path));
        }

        /** The content of the file on disk, if that is still this version. */
        Optional<String> readIfUnchanged() {
            try {
                return Optional.of(HookFiles.File.read(path).content())
                        .filter(content -> Digests.of(List.of(content)) == digest);
            } catch (Problem.Found _) {
                return Optional.empty();
            }
        }

        Entry withPath(Path other) {
            return new Entry(other, digest, cachedContent, fault);
        }

        Entry withFault(Problem problem) {
            return new Entry(path, digest, cachedContent, Optional.of(problem));
        }
    }

    /** Leaves out the files that cannot be read. */
    static FileTree read(Path directory) throws IOException {
        NavigableMap<String, Entry> entries = new TreeMap<>();
        withoutStrayConfigs(list(directory))
                .forEach(name -> entries.put(name, Entry.read(name, directory.resolve(name))));
        entries.values().removeIf(entry -> entry.fault().isPresent());
        return new FileTree(entries);
    }

    /** The scripts, the configuration files and the files of lib/. */
    static Set<String> list(Path directory) throws IOException {
        Set<String> names = new TreeSet<>();
        HookFiles.list(directory).forEach(file -> names.add(file.getFileName().toString()));
        Path library = directory.resolve(HookFiles.LIBRARY);
        if (Files.isSymbolicLink(library) && Files.notExists(library)) {
            throw new IOException(library + " is a link to nothing");
        }
        if (Files.isDirectory(library)) {
            try (Stream<Path> tree = Files.walk(library, FileVisitOption.FOLLOW_LINKS)) {
                tree.filter(Files::isRegularFile)
                        .map(file -> directory.relativize(file).toString())
                        .filter(name -> !name.contains("/.") && !name.contains("/__pycache__/"))
                        .forEach(names::add);
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
        }
        return names;
    }

    /** A configuration file counts only beside its script. */
    static List<String> withoutStrayConfigs(Set<String> names) {
        Set<String> hooks = hooks(names);
        return names.stream()
                .filter(name -> isInLibrary(name) || hooks.contains(hookOf(name)))
                .toList();
    }

    /** Whether a text could be the name of a file in a tree. */
    static boolean isName(String text) {
        return text.matches("[^/.\\x00][^/\\x00]*\\.\\w+|lib(?:/[^/.\\x00][^/\\x00]*)+");
    }

    static boolean isInLibrary(String name) {
        return name.startsWith(LIBRARY);
    }

    /** Whether the file is in a directory inside lib/. */
    static boolean isInPackage(String name) {
        return isInLibrary(name) && name.indexOf('/', LIBRARY.length()) > 0;
    }

    /** The file or directory just inside lib/ that is or holds this file of lib/. */
    static String topLevelOf(String name) {
        return isInPackage(name) ? name.substring(0, name.indexOf('/', LIBRARY.length())) : name;
    }

    static boolean isCode(String name) {
        return HookFiles.isScript(Path.of(name));
    }

    /** @param name the name of a script or a configuration file */
    static String hookOf(String name) {
        return HookFiles.stem(Path.of(name));
    }

    boolean has(String name) {
        return entries.containsKey(name);
    }

    /** The file must be in the tree. */
    Entry get(String name) {
        return Objects.requireNonNull(entries.get(name), name);
    }

    Set<String> hooks() {
        return hooks(entries.keySet());
    }

    /** A hook's script and configuration file; none if there is no such hook. */
    List<String> filesOf(String hook) {
        return startingWith(hook + ".").stream()
                .filter(name -> hookOf(name).equals(hook))
                .toList();
    }

    SortedSet<String> library() {
        return startingWith(LIBRARY);
    }

    SortedSet<String> startingWith(String prefix) {
        return entries.navigableKeySet().subSet(prefix, prefix + Character.MAX_VALUE);
    }

    /** Identifies the names and contents of these files; 0 for none. */
    long digest(Collection<String> names) {
        List<String> parts = new ArrayList<>();
        names.forEach(name -> parts.add(name + Digests.toHex(get(name).digest())));
        return parts.isEmpty() ? 0 : Digests.of(parts);
    }

    /** Whether both trees have the same usable version of a file. */
    boolean hasSameVersion(String name, FileTree other) {
        return has(name)
                && other.has(name)
                && get(name).digest() == other.get(name).digest()
                && get(name).fault().equals(other.get(name).fault());
    }

    /** The names that were added, changed or removed. */
    Set<String> differences(FileTree other) {
        Set<String> names = new TreeSet<>(entries.keySet());
        names.addAll(other.entries.keySet());
        names.removeIf(name -> hasSameVersion(name, other));
        return names;
    }

    /** This tree with these files as the other has them, or without those that the other lacks. */
    FileTree with(Collection<String> names, FileTree other) {
        NavigableMap<String, Entry> changed = new TreeMap<>(entries);
        names.forEach(name -> changed.compute(name, (_, _) -> other.entries.get(name)));
        return new FileTree(changed);
    }

    /** @param shownIn the directory to name in messages */
    HookFiles hookFiles(String hook, Path shownIn) throws Problem.Found {
        return HookFiles.read(
                filesOf(hook).stream().map(shownIn::resolve).sorted().toList(), path -> {
                    Entry entry = get(path.getFileName().toString());
                    return new HookFiles.File(path, Objects.requireNonNull(entry.cachedContent()));
                });
    }

    private static Set<String> hooks(Set<String> names) {
        Set<String> hooks = new TreeSet<>();
        names.stream().filter(name -> !isInLibrary(name) && isCode(name)).forEach(name -> hooks.add(hookOf(name)));
        return hooks;
    }
}
