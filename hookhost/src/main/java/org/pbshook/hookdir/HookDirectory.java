package org.pbshook.hookdir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Problem;
import org.pbshook.script.Library;

/** Reads a hook directory once, to run its files where they are. The daemon uses a {@link HookRevisions} instead. */
public final class HookDirectory {
    private HookDirectory() {}

    /** Checks the path that a user gave as {@code --hooks}. */
    public static void requireDirectory(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            throw new IOException(directory + " is not a directory; --hooks takes the directory that holds the hooks");
        }
    }

    /** Disabled hooks are not compiled, since they do not run. */
    public static HookSet read(Path directory, Library library, HookFiles.Compiler compiler) throws IOException {
        List<Hook> hooks = new ArrayList<>();
        List<Problem> problems = new ArrayList<>();
        for (List<Path> group : HookFiles.byName(directory).values()) {
            try {
                HookFiles files = HookFiles.read(group);
                Hook hook = files.toHook(directory, configDirectory(files, directory));
                if (hook.header().enabled()) {
                    compiler.require(hook.script());
                }
                hooks.add(hook);
            } catch (Problem.Found e) {
                problems.add(e.problem());
            }
        }
        return new HookSet(hooks, library, problems);
    }

    /** A file saved with a byte-order mark is given to its hook as a copy without one. */
    private static Path configDirectory(HookFiles files, Path directory) throws IOException {
        HookFiles.File config = files.config().orElse(null);
        if (config == null || Files.size(config.path()) == config.content().length()) {
            return directory;
        }
        Path copies = Files.createTempDirectory("pbshook");
        copies.toFile().deleteOnExit();
        Files.write(copies.resolve(config.path().getFileName()), config.bytes())
                .toFile()
                .deleteOnExit();
        return copies;
    }
}
