package org.pbshook.hookdir;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.pbshook.hookdir.Imports.Import;
import org.pbshook.hookdir.Imports.Trait;
import org.pbshook.model.Memo;
import org.pbshook.script.JavaScriptBinding;

/** Which files of lib/ each hook of a directory may use. A file counts as used unless it certainly is not. */
public final class Dependencies {
    private static final String PACKAGE_FILE = "/__init__.py";

    private final FileTree tree;
    private final ScanCache scanCache;
    private final Map<String, List<String>> dataByFileName;
    private final Map<String, Uses> usesByHook = new HashMap<>();
    private final Map<List<Object>, Target> targets = new HashMap<>();

    /**
     * Where an import leads.
     *
     * @param files the files that the import runs
     * @param module the file that the import takes names from, if that is a source file of lib/
     * @param missing whether neither lib/ nor the interpreter has the module
     */
    record Target(List<String> files, Optional<String> module, boolean missing) {
        static final Target OUTSIDE_LIBRARY = new Target(List.of(), Optional.empty(), false);
    }

    /**
     * What a hook uses besides its script and configuration file.
     *
     * @param hasDynamicImports whether one of its packages computes imports at run time, though those seldom lead out
     *     of the package
     * @param expectsFiles whether the hook looks for a configuration file or a module, be it there or not
     */
    record Uses(Set<String> files, boolean hasDynamicImports, boolean expectsFiles, Set<Trait> traits) {}

    Dependencies(FileTree tree, ScanCache scanCache) {
        this.tree = tree;
        this.scanCache = scanCache;
        dataByFileName = tree.library().stream()
                .filter(Dependencies::isData)
                .collect(Collectors.groupingBy(name -> name.substring(name.lastIndexOf('/') + 1)));
    }

    public static Dependencies read(Path directory) throws IOException {
        return new Dependencies(FileTree.read(directory), new ScanCache(_ -> Optional.empty()));
    }

    /** The modules that a hook imports by name, itself or through others, by their paths from the hook directory. */
    public List<String> modules(String hook) throws IOException {
        return reachable(hook, (_, _) -> true).stream()
                .filter(name -> FileTree.isInLibrary(name) && FileTree.isCode(name))
                .sorted()
                .toList();
    }

    FileTree tree() {
        return tree;
    }

    Imports imports(String name) throws FileTree.ChangedException {
        return scanCache.imports(tree, name);
    }

    /** A hook whose header cannot be read counts as enabled. */
    boolean isEnabled(String hook) throws FileTree.ChangedException {
        for (String script : scripts(hook)) {
            if (HeaderSyntax.isEnabled(tree.get(script).content())) {
                return true;
            }
        }
        return false;
    }

    /** The hook's script, and the files that it reaches through the imports that the predicate accepts. */
    Set<String> reachable(String hook, BiPredicate<String, Import> followed) throws FileTree.ChangedException {
        return reachable(scripts(hook), followed);
    }

    Uses uses(String hook) throws FileTree.ChangedException {
        return Memo.get(usesByHook, hook, () -> findUses(hook));
    }

    private Uses findUses(String hook) throws FileTree.ChangedException {
        Set<String> files = new TreeSet<>();
        Set<Trait> traits = new TreeSet<>();
        boolean unbounded = false;
        boolean expectsFiles = false;
        Set<String> seen = new TreeSet<>();
        List<String> roots = isEnabled(hook) ? scripts(hook) : List.of();
        while (!roots.isEmpty()) {
            Set<String> unnamed = new TreeSet<>();
            for (String name : reachable(roots, (importer, _) -> !seen.contains(importer))) {
                if (seen.add(name)) {
                    Imports imports = imports(name);
                    traits.addAll(imports.traits());
                    files.addAll(dataFiles(name, imports));
                    if (computesImports(imports) && FileTree.isInPackage(name)) {
                        unbounded = true;
                        unnamed.addAll(tree.startingWith(FileTree.topLevelOf(name) + "/"));
                    } else if (computesImports(imports)) {
                        files.addAll(tree.library());
                        expectsFiles = true;
                    }
                    for (Import each : imports.all()) {
                        expectsFiles |= target(name, each).missing();
                    }
                }
            }
            unnamed.removeAll(seen);
            roots = List.copyOf(unnamed);
        }
        seen.stream().filter(FileTree::isInLibrary).forEach(files::add);
        seen.stream()
                .filter(FileTree::isInPackage)
                .map(FileTree::topLevelOf)
                .distinct()
                .flatMap(top -> tree.startingWith(top + "/").stream())
                .filter(Dependencies::isData)
                .forEach(files::add);
        return new Uses(files, unbounded, expectsFiles || traits.contains(Trait.READS_CONFIG), traits);
    }

    /** Whether the hook, or a module that it imports from outside any package, spells out a path into lib/. */
    boolean namesLibrary(String hook) throws FileTree.ChangedException {
        for (String name : reachable(hook, (importer, _) -> !FileTree.isInPackage(importer))) {
            if (!FileTree.isInPackage(name) && imports(name).has(Trait.NAMES_LIBRARY)) {
                return true;
            }
        }
        return false;
    }

    Target target(String importer, Import each) throws FileTree.ChangedException {
        List<Object> key = List.of(importer, each);
        boolean python = each.form() == Imports.Form.PYTHON;
        return Memo.get(targets, key, () -> python ? resolvePython(importer, each) : resolveJavaScript(importer, each));
    }

    /** Whether a module's file is that of a package which has a module of this name. */
    boolean hasSubmodule(String module, String name) {
        String path = module.replace(PACKAGE_FILE, "/" + name);
        return module.endsWith(PACKAGE_FILE) && isImportable(path);
    }

    /** Whether a module or a directory has this path. */
    private boolean isImportable(String path) {
        return moduleFile(path).isPresent() || !tree.startingWith(path + "/").isEmpty();
    }

    private List<String> scripts(String hook) {
        return tree.filesOf(hook).stream().filter(FileTree::isCode).toList();
    }

    private Set<String> reachable(List<String> roots, BiPredicate<String, Import> followed)
            throws FileTree.ChangedException {
        Set<String> reached = new LinkedHashSet<>(roots);
        Deque<String> unread = new ArrayDeque<>(roots);
        while (!unread.isEmpty()) {
            String importer = unread.remove();
            for (Import each : imports(importer).all()) {
                if (followed.test(importer, each)) {
                    target(importer, each).files().stream().filter(reached::add).forEach(unread::add);
                }
            }
        }
        return reached;
    }

    private static boolean computesImports(Imports imports) {
        return imports.has(Trait.COMPUTES_IMPORTS)
                || imports.has(Trait.NAMES_LIBRARY)
                || (imports.has(Trait.CHANGES_SEARCH_PATH) && imports.has(Trait.LOCATES_FILES));
    }

    /** The data files that a file names. Outside a package, code that locates files may read any. */
    private List<String> dataFiles(String name, Imports imports) {
        boolean all = !FileTree.isInPackage(name) && imports.has(Trait.LOCATES_FILES);
        Set<String> fileNames = all ? dataByFileName.keySet() : imports.fileNames();
        return fileNames.stream()
                .flatMap(fileName -> dataByFileName.getOrDefault(fileName, List.of()).stream())
                .toList();
    }

    private static boolean isData(String name) {
        return !name.endsWith(".py") && !name.endsWith(".js");
    }

    private Target resolvePython(String importer, Import each) throws FileTree.ChangedException {
        String dotted = each.module().replaceFirst("^\\.+", "");
        List<String> parts = new ArrayList<>(dotted.isEmpty() ? List.of() : List.of(dotted.split("\\.")));
        int levels = each.module().length() - dotted.length();
        if (levels > 0) {
            List<String> own = List.of(importer.split("/"));
            if (own.size() - levels < 2) {
                return new Target(List.of(), Optional.empty(), true);
            }
            parts.addAll(0, own.subList(1, own.size() - levels));
        }
        List<String> files = new ArrayList<>();
        String path = HookFiles.LIBRARY;
        Optional<String> file = Optional.empty();
        for (int i = 0; i < parts.size(); i++) {
            path += "/" + parts.get(i);
            Optional<String> parent = file;
            file = moduleFile(path);
            file.ifPresent(files::add);
            if (file.isPresent() && !file.get().endsWith(PACKAGE_FILE)) {
                return new Target(files, i == parts.size() - 1 ? file : Optional.empty(), false);
            }
            if (file.isEmpty() && i == 0 && PythonImports.isProvided(parts.getFirst())) {
                return Target.OUTSIDE_LIBRARY;
            }
            if (file.isEmpty() && tree.startingWith(path + "/").isEmpty()) {
                boolean registered = parent.isPresent() && imports(parent.get()).has(Trait.REGISTERS_MODULES);
                return new Target(files, Optional.empty(), !registered);
            }
        }
        boolean missing = false;
        for (Imports.Name name : each.names()) {
            if (name.text().equals("*")) {
                String directory = path + "/";
                tree.startingWith(directory).stream()
                        .filter(child -> child.substring(directory.length()).matches("[^/]+(?:/__init__)?\\.py"))
                        .forEach(files::add);
            } else if (!name.attribute()) {
                String child = path + "/" + name.text();
                moduleFile(child).ifPresent(files::add);
                // A directory without __init__.py has nothing to give but its modules.
                missing |= file.isEmpty() && !isImportable(child);
            }
        }
        return new Target(files, file, missing);
    }

    /** @param path the module's path, without an extension */
    private Optional<String> moduleFile(String path) {
        return tree.has(path + PACKAGE_FILE)
                ? Optional.of(path + PACKAGE_FILE)
                : tree.startingWith(path + ".").stream()
                        .filter(name -> name.substring(path.length()).matches("\\.pyc?|(?:\\.[^/]+)?\\.so"))
                        .findFirst();
    }

    private Target resolveJavaScript(String importer, Import each) {
        String name = each.module();
        boolean required = each.form() == Imports.Form.REQUIRE;
        if (name.startsWith("/") || (required && List.of("pbs", "pbshook").contains(name))) {
            return Target.OUTSIDE_LIBRARY;
        }
        try {
            List<Path> candidates = required
                    ? JavaScriptBinding.moduleCandidates(
                            Path.of(HookFiles.LIBRARY), name, FileTree.isInLibrary(importer) ? importer : "")
                    : List.of(Path.of(importer).resolveSibling(name).normalize());
            Optional<String> file = candidates.stream()
                    .map(Path::toString)
                    .filter(candidate -> FileTree.isInLibrary(candidate) && tree.has(candidate))
                    .findFirst();
            return new Target(file.stream().toList(), file, file.isEmpty() && (required || name.startsWith(".")));
        } catch (InvalidPathException _) {
            return new Target(List.of(), Optional.empty(), true);
        }
    }
}
