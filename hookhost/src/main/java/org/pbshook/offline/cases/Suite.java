package org.pbshook.offline.cases;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.pbshook.chain.Decider;
import org.pbshook.chain.Decision;
import org.pbshook.files.Directories;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.model.Problem;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.snapshot.SavedSite;

/** Case files, by the hook directory that they test. */
public record Suite(Map<Path, Set<Path>> files) {
    /**
     * @param paths case files, and directories to search for them
     * @param hooks the hook directory, if it is not the one beside each case file
     */
    public static Suite find(List<Path> paths, Optional<Path> hooks) throws IOException {
        Map<Path, Set<Path>> files = new LinkedHashMap<>();
        for (Path path : paths) {
            for (Path file : casesIn(path)) {
                Path directory = hooks.isPresent() ? hooks.get() : hooksFor(file, path);
                files.computeIfAbsent(directory, _ -> new LinkedHashSet<>()).add(file);
            }
        }
        if (hooks.filter(Files::isDirectory).isPresent()
                && HookFiles.byName(hooks.get()).isEmpty()) {
            throw new IOException(hooks.get() + " holds no hook");
        }
        return new Suite(files);
    }

    private static List<Path> casesIn(Path path) throws IOException {
        if (!Files.exists(path)) {
            throw new NoSuchFileException(path.toString());
        }
        if (!Files.isDirectory(path)) {
            if (!path.toString().endsWith(CaseWriter.FILE_SUFFIX)) {
                throw new IOException(
                        "%s is no case file: their names end in %s".formatted(path, CaseWriter.FILE_SUFFIX));
            }
            return List.of(path);
        }
        List<Path> found = Directories.walk(path, FileVisitOption.FOLLOW_LINKS).stream()
                .filter(file -> isCaseFile(path.relativize(file)) && !Files.isDirectory(file))
                .map(Path::normalize)
                .sorted()
                .toList();
        if (found.isEmpty()) {
            throw new IOException("%s holds no case file, such as NAME%s; pbshook new writes one to start from"
                    .formatted(path, CaseWriter.FILE_SUFFIX));
        }
        return found;
    }

    /**
     * Skips hidden files, which belong to editors and version control, and files in lib/, which belong to its packages.
     */
    private static boolean isCaseFile(Path relative) {
        String name = "/" + relative;
        return name.endsWith(CaseWriter.FILE_SUFFIX)
                && !name.contains("/.")
                && !name.contains("/" + HookFiles.LIBRARY + "/");
    }

    /**
     * The nearest directory with hooks, from the file's own up to the one that was named. The one above that counts
     * too, as for {@code hooks/tests}, unless there are hooks further down that the cases may be meant for.
     */
    private static Path hooksFor(Path file, Path named) throws IOException {
        Path own = file.toAbsolutePath().normalize().resolveSibling("");
        Path top = Files.isDirectory(named) ? named.toAbsolutePath().normalize() : own;
        List<Path> ancestors = Stream.iterate(own, path -> path != null && path.startsWith(top), Path::getParent)
                .toList();
        for (Path directory : ancestors) {
            if (holdsHooks(directory)) {
                return directory;
            }
        }
        for (Path directory : ancestors) {
            // Loading these scripts will say that they have no header.
            if (!HookFiles.byName(directory).isEmpty()) {
                return directory;
            }
        }
        if (top.getParent() != null && holdsHooks(top.getParent()) && !hasHooksInside(top)) {
            return top.getParent();
        }
        throw new IOException("there is no hook beside %s; name their directory with --hooks".formatted(file));
    }

    private static boolean hasHooksInside(Path directory) throws IOException {
        for (Path entry : Directories.list(directory)) {
            if (Files.isDirectory(entry) && holdsHooks(entry)) {
                return true;
            }
        }
        return false;
    }

    private static boolean holdsHooks(Path directory) throws IOException {
        return Files.isReadable(directory) && HookFiles.containsHooks(directory, CaseWriter.FILE_SUFFIX);
    }

    /**
     * Runs the cases of each directory in which every hook loads.
     *
     * @param site for cases that name none
     * @param only runs only the cases whose names contain this text
     * @return the hooks that no case ran
     */
    public Set<String> run(SavedSite site, String only, Consumer<CaseResult> results) throws IOException {
        Set<String> hooksNotRun = new TreeSet<>();
        List<Path> directories = List.copyOf(files.keySet());
        try (OfflineHooks hooks = OfflineHooks.open(directories.getFirst())) {
            for (Path directory : directories) {
                if (!directory.equals(directories.getFirst())) {
                    hooks.switchTo(directory);
                }
                hooksNotRun.addAll(run(hooks, directory, site, only, results));
            }
        }
        return hooksNotRun;
    }

    private Set<String> run(
            OfflineHooks hooks, Path hookDirectory, SavedSite site, String only, Consumer<CaseResult> results)
            throws IOException {
        Set<String> hooksNotRun = new TreeSet<>();
        try (HookSelections selections = new HookSelections(hooks)) {
            if (!hooks.problems().isEmpty()) {
                hooks.problems().stream().map(CaseResult::of).forEach(results);
                return hooksNotRun;
            }
            hooks.hooks().hooks().forEach(hook -> hooksNotRun.add(hook.name()));
            Decider recordingDecider = (event, cluster) -> {
                Decision decision = hooks.decide(event, cluster);
                decision.steps().forEach(step -> hooksNotRun.remove(step.hook()));
                return decision;
            };
            SiteCache sites = new SiteCache(site);
            for (Path file : files.getOrDefault(hookDirectory, Set.of())) {
                try {
                    for (Case test : CaseFile.read(file)) {
                        if (test.name().contains(only)) {
                            results.accept(CaseRun.run(test, hooks, selections, sites, recordingDecider));
                        }
                    }
                } catch (Problem.Found e) {
                    results.accept(CaseResult.of(e.problem()));
                }
                hooks.reimportModules();
            }
        }
        return hooksNotRun;
    }
}
