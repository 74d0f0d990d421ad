package org.pbshook.hookdir;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.pbshook.hook.Hook;
import org.pbshook.model.Problem;
import org.pbshook.script.Library;

/** A numbered version of the whole hook directory. Its hooks find their files where the tree's entries are. */
record Revision(long number, FileTree tree, List<Hook> hooks, Library library) {
    static final Revision NONE = new Revision(0, FileTree.EMPTY, List.of(), Library.NONE);

    /**
     * The revision that has these files. A hook that this release cannot read is left out, and an unchanged hook stays
     * the same object.
     *
     * @param source the hook directory, to name in tracebacks
     * @param otherLibrary serves as lib/ unless the tree has all of its modules in one directory
     */
    Revision next(long nextNumber, FileTree files, Path source, Path otherLibrary) {
        List<Hook> loaded = new ArrayList<>();
        FileTree readable = files;
        for (String name : files.hooks()) {
            List<String> own = files.filesOf(name);
            Optional<Hook> same = hooks.stream()
                    .filter(hook -> hook.name().equals(name) && own.equals(tree.filesOf(name)))
                    .filter(_ -> own.stream().allMatch(file -> files.get(file).equals(tree.get(file))))
                    .findFirst();
            String located = own.stream()
                    .filter(file -> !FileTree.isCode(file))
                    .findFirst()
                    .orElse(own.getFirst());
            Path configIn = ancestor(files.get(located).path(), 1);
            try {
                loaded.add(
                        same.isPresent()
                                ? same.get()
                                : files.hookFiles(name, source).toHook(source, configIn));
            } catch (Problem.Found _) {
                readable = readable.with(own, FileTree.EMPTY);
            }
        }
        Set<Path> roots = files.library().stream()
                .map(name -> ancestor(files.get(name).path(), Path.of(name).getNameCount() - 1))
                .collect(Collectors.toSet());
        Path modules = roots.size() == 1 ? roots.iterator().next() : otherLibrary;
        return new Revision(
                nextNumber, readable, loaded, new Library(modules.toString(), files.digest(files.library())));
    }

    /** The longest that its hooks can take, when run one after another. */
    Duration maxRunTime() {
        return hooks.stream().map(hook -> hook.header().alarm()).reduce(Duration.ZERO, Duration::plus);
    }

    /**
     * This revision's tree, with each file whose copy is damaged taken from the other tree if that has the same
     * version. Other damaged modules are left out.
     */
    FileTree repairedFrom(FileTree other) {
        NavigableMap<String, FileTree.Entry> entries = new TreeMap<>();
        tree.entries().forEach((name, entry) -> {
            boolean intact = entry.readIfUnchanged().isPresent();
            if (!intact && tree.hasSameVersion(name, other)) {
                entries.put(name, other.get(name));
            } else if (intact || entry.cachedContent() != null) {
                entries.put(name, entry);
            }
        });
        return new FileTree(entries);
    }

    private static Path ancestor(Path path, int levels) {
        return levels == 0 ? path : ancestor(Objects.requireNonNull(path.getParent()), levels - 1);
    }
}
