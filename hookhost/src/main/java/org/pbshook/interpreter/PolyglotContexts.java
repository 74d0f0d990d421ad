package org.pbshook.interpreter;

import java.io.InputStream;
import java.io.OutputStream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.EnvironmentAccess;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.io.IOAccess;
import org.pbshook.script.Script;
import org.pbshook.zone.LocalZone;

/** Builds every polyglot context. A hook is trusted as a native hook is, so none of this is a security boundary. */
final class PolyglotContexts {
    private PolyglotContexts() {}

    static Context create(Script.Language language, OutputStream output) {
        LocalZone zone = LocalZone.current();
        // A JavaScript hook can also ask Java for the time.
        zone.makeCurrent();
        Context.Builder builder = Context.newBuilder(language == Script.Language.PYTHON ? "python" : "js")
                // The bindings call our Java objects, and JavaScript reaches files and sockets through Java.type.
                .allowHostAccess(HostAccess.ALL)
                .allowHostClassLookup(_ -> true)
                // Native hooks can use files, sockets, the environment, threads and subprocesses.
                .allowIO(IOAccess.ALL)
                .allowEnvironmentAccess(EnvironmentAccess.INHERIT)
                .allowCreateThread(true)
                .allowCreateProcess(true)
                // GraalPy's sqlite3 and ctypes are native code.
                .allowNativeAccess(true)
                .timeZone(zone.id())
                .in(InputStream.nullInputStream())
                .out(output)
                .err(output)
                .allowExperimentalOptions(true)
                .option("engine.WarnInterpreterOnly", "false")
                .option("log.level", "OFF");
        return switch (language) {
            // The Java back end only imitates POSIX: it loses a subprocess's redirections and a directory's mode, and
            // its process ids and locks are not the system's. The native one shares the process's working directory,
            // umask and environment, which is why a process has only one Python context.
            case PYTHON ->
                builder.option("python.PosixModuleBackend", "native")
                        // As in PBS, importing site must not add exit() and quit() for all later hooks.
                        .option("python.NoSiteFlag", "true")
                        // With the Java back end, bz2 crashes the interpreter.
                        .option("python.CompressionModulesBackend", "native")
                        .build();
            case JAVASCRIPT ->
                builder.option("js.esm-eval-returns-exports", "true")
                        .option("js.unhandled-rejections", "handler")
                        // Date otherwise looks the zone's id up in ICU's tables.
                        .option("js.zone-rules-based-time-zones", Boolean.toString(zone.hasCustomId()))
                        .build();
        };
    }
}
