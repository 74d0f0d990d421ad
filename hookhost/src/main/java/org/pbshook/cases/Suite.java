package org.pbshook.cases;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.pbshook.dispatch.Decider;
import org.pbshook.dispatch.Decision;
import org.pbshook.dispatch.LocalHooks;
import org.pbshook.hooks.HookFiles;
import org.pbshook.hooks.Problem;
import org.pbshook.snapshot.SavedSite;

/** Case files, and the hook directory that they test. */
public record Suite(Path hookDirectory, List<Path> files) {
    /** Case files may be in the hook directory or in a directory inside it. */
    private static final int DEPTH = 2;

    /**
     * @param paths case files, and directories to search for them
     * @param hooks the hook directory, if it is not the one that holds them
     */
    public static Suite find(List<Path> paths, Optional<Path> hooks) throws IOException {
        List<Path> files = new ArrayList<>();
        Path directory = hooks.orElse(null);
        for (Path path : paths) {
            files.addAll(casesIn(path));
            Path own = hooks.isPresent() ? hooks.get() : hooksAround(path);
            if (directory != null && !Files.isSameFile(directory, own)) {
                throw new IOException(
                        "%s and %s are two hook directories; test one at a time".formatted(directory, own));
            }
            directory = own;
        }
        if (Files.isDirectory(directory) && HookFiles.byName(directory).isEmpty()) {
            throw new IOException(directory + " holds no hook");
        }
        return new Suite(directory, files.stream().distinct().toList());
    }

    private static List<Path> casesIn(Path path) throws IOException {
        if (!Files.exists(path)) {
            throw new NoSuchFileException(path.toString());
        }
        if (!Files.isDirectory(path)) {
            if (!path.toString().endsWith(CaseWriter.ENDING)) {
                throw new IOException("%s is no case file: their names end in %s".formatted(path, CaseWriter.ENDING));
            }
            return List.of(path);
        }
        try (Stream<Path> tree = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
            List<Path> found = tree.filter(file -> isCaseFile(path.relativize(file)) && !Files.isDirectory(file))
                    .map(Path::normalize)
                    .sorted()
                    .toList();
            if (found.isEmpty()) {
                throw new IOException("%s holds no case file, such as NAME%s; pbshook new writes one to start from"
                        .formatted(path, CaseWriter.ENDING));
            }
            return found;
        }
    }

    /** Hidden files are editors' and version control's. */
    private static boolean isCaseFile(Path relative) {
        String name = "/" + relative;
        return name.endsWith(CaseWriter.ENDING) && !name.contains("/.") && !relative.startsWith(HookFiles.LIBRARY);
    }

    private static Path hooksAround(Path path) throws IOException {
        Path directory = Files.isDirectory(path) ? path : path.resolveSibling(".");
        for (int i = 0; i < DEPTH; i++, directory = directory.resolve("..")) {
            if (!HookFiles.byName(directory).isEmpty()) {
                return directory.toAbsolutePath().normalize();
            }
        }
        throw new IOException("there is no hook beside %s; name their directory with --hooks".formatted(path));
    }

    /**
     * Runs the cases, unless a hook does not load.
     *
     * @param site for cases that name none
     * @param only a part of the names of those to run
     * @return the hooks that no case ran
     */
    public Set<String> run(SavedSite site, String only, Consumer<Result> results) throws IOException {
        Set<String> idle = new TreeSet<>();
        try (LocalHooks hooks = LocalHooks.open(hookDirectory);
                HookChoices choices = new HookChoices(hooks)) {
            if (!hooks.problems().isEmpty()) {
                hooks.problems().stream().map(Result::of).forEach(results);
                return idle;
            }
            hooks.hooks().hooks().forEach(hook -> idle.add(hook.name()));
            Decider noting = (event, cluster) -> {
                Decision decision = hooks.decide(event, cluster);
                decision.steps().forEach(step -> idle.remove(step.hook()));
                return decision;
            };
            Sites sites = new Sites(site);
            for (Path file : files) {
                try {
                    for (Case test : CaseFile.read(file)) {
                        if (test.name().contains(only)) {
                            results.accept(new CaseRun(test, hooks, choices).run(sites, noting));
                        }
                    }
                } catch (Problem.Found e) {
                    results.accept(Result.of(e.problem()));
                }
                hooks.forgetModules();
            }
        }
        return idle;
    }
}
