package org.pbshook.cli.migrate;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.interpreter.InProcessRunner;
import org.pbshook.model.Problem;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/** Finds what would keep a native hook's copy from running in pbshook, without running the copy. */
public record CompatibilityCheck(InProcessRunner runner) {
    /** The problems found, each with its file and line. */
    List<String> findProblems(Path directory, String hook) throws IOException {
        List<Path> files = HookFiles.byName(directory).get(hook);
        if (files == null) {
            return List.of("%s has no hook named %s".formatted(directory, hook));
        }
        try {
            Hook copy = HookFiles.read(files).toHook(directory, directory);
            Script script = copy.script();
            if (copy.header().audit()) {
                return List.of(script.path() + ": with mode=audit, it would enforce nothing");
            }
            HookFiles.Compiler compiler = runner::check;
            compiler.require(script);
            Library library = new Library(directory.resolve(HookFiles.LIBRARY).toString(), 0);
            return runner.missingImports(script, library).stream()
                    .map(error -> new Problem(script.path(), error.line(), error.message()).toString())
                    .toList();
        } catch (Problem.Found e) {
            return List.of(e.problem().toString());
        }
    }
}
