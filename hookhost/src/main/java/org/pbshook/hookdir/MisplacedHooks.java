package org.pbshook.hookdir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.pbshook.files.Directories;
import org.pbshook.files.FileStamp;
import org.pbshook.model.Problem;

/** Finds the scripts that have a header but do not run, because they are in a subdirectory. */
public final class MisplacedHooks {
    private static final int MAX_DEPTH = 4;
    private static final String MESSAGE = "has a header, but hooks in a subdirectory do not run; move it up,"
            + " or start the subdirectory's name with a dot";

    private final Path directory;
    private Map<FileStamp, Boolean> hasHeader = Map.of();

    public MisplacedHooks(Path directory) {
        this.directory = directory;
    }

    /** A file is read again only if it has changed since the last call. */
    public List<Problem> find() {
        Map<FileStamp, Boolean> known = hasHeader;
        hasHeader = new HashMap<>();
        List<Problem> problems = new ArrayList<>();
        for (Path script : scriptsBelow(directory, 0)) {
            FileStamp.of(script).ifPresent(stamp -> {
                boolean isHook = known.containsKey(stamp) ? known.get(stamp) : readsAsHook(script);
                hasHeader.put(stamp, isHook);
                if (isHook) {
                    problems.add(Problem.of(script, MESSAGE));
                }
            });
        }
        return problems;
    }

    private List<Path> scriptsBelow(Path parent, int depth) {
        List<Path> scripts = new ArrayList<>();
        try {
            for (Path path : Directories.list(parent)) {
                if (path.getFileName().toString().startsWith(".")
                        || path.equals(directory.resolve(HookFiles.LIBRARY))) {
                    continue;
                }
                if (depth > 0 && HookFiles.isScript(path)) {
                    scripts.add(path);
                } else if (depth < MAX_DEPTH && Files.isDirectory(path)) {
                    scripts.addAll(scriptsBelow(path, depth + 1));
                }
            }
        } catch (IOException _) {
            // Nothing is known of a directory that cannot be read.
        }
        return scripts;
    }

    private static boolean readsAsHook(Path script) {
        try {
            return HeaderSyntax.hasHeader(HookFiles.File.read(script).content());
        } catch (Problem.Found _) {
            return false;
        }
    }
}
