package org.pbshook.script;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.Verdict;
import org.pbshook.script.HookRun.Reusable;

/**
 * Runs one language's hooks in a polyglot context, one at a time. Each language has a runner module with the functions
 * {@code load_server_facts} and {@code run}.
 */
public abstract sealed class LanguageBinding permits PythonBinding, JavaScriptBinding {
    final ScriptApi api = new ScriptApi();
    private final Map<String, Compiled> compiled = new HashMap<>();
    private @Nullable ServerFacts facts;
    private @Nullable Value runFunction;
    private @Nullable HookRun previousRun;

    private record Compiled(String source, Value code) {}

    /** Why a script does not compile. */
    static final class NotCompiled extends Exception {
        final CompileError error;

        NotCompiled(CompileError error) {
            super(error.message());
            this.error = error;
        }
    }

    public static LanguageBinding of(Script.Language language, Context context) {
        return switch (language) {
            case PYTHON -> new PythonBinding(context);
            case JAVASCRIPT -> new JavaScriptBinding(context);
        };
    }

    abstract Value runner();

    /** The traceback of the run that has just returned this result, or a null value if it did not fail. */
    Value traceback(Value result) {
        return result;
    }

    abstract Value compile(Script script) throws NotCompiled;

    /**
     * Puts a directory on the import path, and unloads the modules of the previous directory.
     *
     * @return false if those modules cannot be unloaded, so that a new context is needed
     */
    public abstract boolean useLibrary(Path directory);

    /** Unloads all modules of the site's. Returns false if that takes a new context. */
    public boolean forgetHooks() {
        return false;
    }

    /** Changes to the zone that has become current. Returns false if that takes a new context. */
    public boolean useCurrentZone() {
        return false;
    }

    /** Compiles the script, which makes its first run quicker. */
    public Optional<CompileError> check(Script script) {
        try {
            compiledCode(script);
            return Optional.empty();
        } catch (NotCompiled e) {
            return Optional.of(e.error);
        }
    }

    /** @return how the script failed, unless it ran to its end or exited */
    public Optional<Verdict.Failed> run(HookRun run) {
        RunAccess access = new RunAccess(run);
        api.useAccess(access);
        try {
            Value code = compiledCode(run.script);
            Reusable reusable = previousRun == null ? Reusable.NOTHING : run.takeOver(previousRun);
            if (runFunction == null || facts != run.invocation.cluster().facts()) {
                runner().invokeMember("load_server_facts");
                facts = run.invocation.cluster().facts();
                runFunction = runner().getMember("run");
                reusable = Reusable.NOTHING;
            }
            // An alarm may stop the binding before it has dropped its lists, and the next run must then do so.
            previousRun = reusable == Reusable.NOTHING ? null : run;
            Script.Config config = run.script.config();
            double offset = run.invocation.cluster().clockOffset().toMillis() / 1000.0;
            Value traceback = traceback(
                    runFunction.execute(code, config == null ? "" : config.path(), offset, reusable.ordinal()));
            previousRun = run;
            return traceback.isNull() ? Optional.empty() : failure(traceback.asString());
        } catch (NotCompiled e) {
            return failure("%s:%d: %s".formatted(run.script.path(), e.error.line(), e.error.message()));
        } finally {
            access.end();
        }
    }

    private Value compiledCode(Script script) throws NotCompiled {
        Compiled cached = compiled.get(script.path());
        if (cached == null || !cached.source().equals(script.source())) {
            cached = new Compiled(script.source(), compile(script));
            compiled.put(script.path(), cached);
        }
        return cached.code();
    }

    private static Optional<Verdict.Failed> failure(String traceback) {
        return Optional.of(new Verdict.Failed(Verdict.Cause.EXCEPTION, traceback));
    }
}
