package org.pbshook.daemon.workers;

import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.JarResources;

/** The command that starts a worker's JVM. */
final class WorkerJvm {
    /** A class from the Graal compiler's jar, and from each that it requires. */
    private static final List<String> COMPILER_CLASSES = List.of(
            "jdk/graal/compiler/core/GraalCompiler.class",
            "com/oracle/truffle/compiler/TruffleCompiler.class",
            "org/graalvm/collections/EconomicMap.class",
            "org/graalvm/word/WordBase.class");

    /** In a smaller young generation, the collector keeps stopping events to copy the compiler's working data. */
    private static final int MAX_YOUNG_MB = 144;

    private WorkerJvm() {}

    /** The command as far as the main class. */
    static List<String> command(int memoryMb, boolean background) throws IOException {
        List<String> command = javaWithCompiler();
        command.addAll(options("jvm.options"));
        command.addAll(options("worker.options"));
        command.addAll(options(background ? "background-worker.options" : "answering-worker.options"));
        if (!background) {
            int young = Math.min(memoryMb / 3, MAX_YOUNG_MB);
            command.addAll(List.of("-Xmn" + young + "m", "-Xms" + Math.min(2 * young, memoryMb) + "m"));
        }
        command.addAll(List.of("-Xmx" + memoryMb + "m", "-cp", classPath()));
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("polyglot."))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        String cache = System.getProperty("pbshook.cache");
        if (cache != null) {
            command.add("-XX:AOTCache=" + cache);
        }
        return command;
    }

    private static List<String> javaWithCompiler() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String modulePath = System.getProperty("jdk.module.path");
        List<String> command = new ArrayList<>();
        if (modulePath == null) {
            // A full JDK, as in tests, has an empty module of the compiler's name.
            List<Path> jars = new ArrayList<>();
            for (String name : COMPILER_CLASSES) {
                var jar = (JarURLConnection) ClassLoader.getSystemResource(name).openConnection();
                jars.add(Path.of(URI.create(jar.getJarFileURL().toString())));
            }
            command.addAll(List.of(java, "--upgrade-module-path=" + joined(jars.stream())));
        } else {
            // The launcher's module path leads through this descriptor.
            String libraries = Path.of("/proc/self/fd/9").toRealPath().toString();
            command.addAll(List.of("/bin/sh", "-c", "exec \"$@\" 9<\"$0\"", libraries, java));
            command.add("--module-path=" + modulePath);
        }
        command.addAll(options("compiler.options"));
        return command;
    }

    private static List<String> options(String file) {
        return JarResources.text(WorkerJvm.class, file)
                .lines()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }

    private static String classPath() {
        String[] entries = System.getProperty("java.class.path").split(File.pathSeparator);
        return joined(Stream.of(entries).map(entry -> Path.of(entry).toAbsolutePath()));
    }

    private static String joined(Stream<Path> paths) {
        return paths.map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }
}
