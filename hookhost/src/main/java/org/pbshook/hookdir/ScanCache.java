package org.pbshook.hookdir;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pbshook.model.Memo;
import org.pbshook.model.Problem;
import org.pbshook.script.CompileError;
import org.pbshook.script.Script;

/** Scans and compiles each version of a file once. */
final class ScanCache {
    private final HookFiles.Compiler compiler;
    private final Map<Version, Imports> imports = new HashMap<>();
    private final Map<Version, Optional<CompileError>> errors = new HashMap<>();

    private record Version(String name, long digest) {}

    ScanCache(HookFiles.Compiler compiler) {
        this.compiler = compiler;
    }

    Imports imports(FileTree tree, String name) throws FileTree.ChangedException {
        Optional<Script.Language> language = HookFiles.language(Path.of(name));
        if (language.isEmpty()) {
            return Imports.NONE;
        }
        Version version = new Version(name, tree.get(name).digest());
        return Memo.get(imports, version, () -> switch (language.get()) {
            case PYTHON -> PythonImports.of(tree.get(name).content());
            case JAVASCRIPT -> JavaScriptImports.of(tree.get(name).content());
        });
    }

    /** Why a script does not compile, or a JSON file does not parse. */
    Optional<Problem> fault(FileTree tree, String name, Path shownIn) throws FileTree.ChangedException {
        Path shown = shownIn.resolve(name);
        Version version = new Version(name, tree.get(name).digest());
        return Memo.get(
                        errors,
                        version,
                        () -> check(
                                name, new HookFiles.File(shown, tree.get(name).content())))
                .map(error -> new Problem(shown.toString(), error.line(), error.message()));
    }

    /** Forgets the versions that are in neither tree. */
    void keepOnly(FileTree one, FileTree other) {
        Set<Version> kept = new HashSet<>();
        one.entries().forEach((name, entry) -> kept.add(new Version(name, entry.digest())));
        other.entries().forEach((name, entry) -> kept.add(new Version(name, entry.digest())));
        imports.keySet().retainAll(kept);
        errors.keySet().retainAll(kept);
    }

    private Optional<CompileError> check(String name, HookFiles.File file) {
        Optional<Script.Language> language = HookFiles.language(file.path());
        if (language.isPresent()) {
            String hook = FileTree.isInLibrary(name) ? name : FileTree.hookOf(name);
            return compiler.check(new Script(hook, language.get(), file.path().toString(), file.content(), 0, null));
        }
        try {
            if (name.endsWith(".json")) {
                ConfigLoader.toJson(file);
            }
            return Optional.empty();
        } catch (Problem.Found e) {
            return Optional.of(new CompileError(e.problem().line(), e.problem().message()));
        }
    }
}
