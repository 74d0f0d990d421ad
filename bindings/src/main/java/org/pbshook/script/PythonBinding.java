package org.pbshook.script;

import java.nio.file.Path;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.pbshook.posix.PosixFunctions;

/** Hooks in GraalPy. The Python side is under {@code python/} in this package's resources. */
final class PythonBinding extends LanguageBinding {
    private final Value runner;

    PythonBinding(Context context) {
        String path = "python/_pbshook/boot.py";
        context.eval(Source.newBuilder("python", api.source(path), "<pbshook>/boot.py")
                .buildLiteral());
        runner = context.getBindings("python").getMember("boot").execute(api, new PosixFunctions());
    }

    @Override
    Value runner() {
        return runner;
    }

    @Override
    public boolean useLibrary(Path directory) {
        runner.invokeMember("use_library", directory.toString());
        return true;
    }

    @Override
    public boolean forgetHooks() {
        runner.invokeMember("forget_hooks");
        return true;
    }

    @Override
    public boolean useCurrentZone() {
        runner.invokeMember("use_current_zone");
        return true;
    }

    @Override
    Value compile(Script script) throws NotCompiled {
        Value result = runner.invokeMember("compile_hook", script.source(), script.path());
        if (result.hasArrayElements()) {
            throw new NotCompiled(toCompileError(result));
        }
        return result;
    }

    private static CompileError toCompileError(Value lineAndMessage) {
        return new CompileError(
                lineAndMessage.getArrayElement(0).asInt(),
                lineAndMessage.getArrayElement(1).asString());
    }
}
