package org.pbshook.daemon.workers;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.net.JarURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts a JVM with the Graal compiler, whose jars are among our libraries. */
final class GraalCompiler {
    private static final String MODULE = "jdk.graal.compiler";
    /** A class from the compiler's jar, and from each that it requires. */
    private static final List<String> CLASSES = List.of(
            "jdk/graal/compiler/core/GraalCompiler.class",
            "com/oracle/truffle/compiler/TruffleCompiler.class",
            "org/graalvm/collections/EconomicMap.class",
            "org/graalvm/word/WordBase.class");

    private GraalCompiler() {}

    /** The start of the command, to which other options can be added. */
    static List<String> command(String java) throws IOException {
        List<Path> jars = new ArrayList<>();
        for (String name : CLASSES) {
            var jar = (JarURLConnection) ClassLoader.getSystemResource(name).openConnection();
            jars.add(Path.of(URI.create(jar.getJarFileURL().toString())));
        }
        List<String> command = new ArrayList<>();
        if (ModuleFinder.ofSystem().find(MODULE).isPresent()) {
            // A full JDK, as in tests, has an empty module of that name. Replacing it rules out a start-up cache.
            command.addAll(List.of(java, "--upgrade-module-path=" + modulePath(jars.stream())));
        } else {
            // The cache holds only for the module path that it was made with. This one is the same in any directory.
            String libraries = requireNonNull(jars.getFirst().getParent()).toString();
            Stream<Path> relocatable =
                    jars.stream().map(jar -> Path.of("/proc/self/fd/9").resolve(jar.getFileName()));
            command.addAll(List.of("/bin/sh", "-c", "exec \"$@\" 9<\"$0\"", libraries, java));
            command.add("--module-path=" + modulePath(relocatable));
        }
        command.addAll(List.of(
                "-XX:+UnlockExperimentalVMOptions",
                "-XX:+EnableJVMCI",
                "--add-modules=" + MODULE,
                // Counted in calls and turns of loops. A scan gets there in a few events, a small hook in thousands.
                "-Dpolyglot.engine.FirstTierCompilationThreshold=5000",
                "-Dpolyglot.engine.LastTierCompilationThreshold=20000000",
                "-Dpolyglot.engine.Splitting=false"));
        return command;
    }

    private static String modulePath(Stream<Path> paths) {
        return paths.map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }
}
