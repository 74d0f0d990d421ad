package org.pbshook.daemon.workers;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.pbshook.model.JarResources;

/** The two ways to start a worker's JVM. */
public enum WorkerJvm {
    /** Interprets scripts. It starts and warms up soonest, and needs least memory. */
    INTERPRETING("pbshook.aot"),
    /** Has the Graal compiler turn long loops into machine code, which makes a scan ten times as fast. */
    COMPILING("compiling-worker.aot");

    private final String cacheFileName;

    WorkerJvm(String cacheFileName) {
        this.cacheFileName = cacheFileName;
    }

    public Path cacheIn(Path directory) {
        return directory.resolve(cacheFileName);
    }

    /** The command that starts the JVM, as far as the main class. */
    public List<String> command(int memoryMb) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(this == COMPILING ? GraalCompiler.command(java) : List.of(java));
        JarResources.text(WorkerJvm.class, "jvm.options")
                .lines()
                .filter(line -> !line.startsWith("#"))
                .forEach(command::add);
        command.addAll(List.of(
                "-Xms64m",
                "-Xmx" + memoryMb + "m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:-ShrinkHeapInSteps",
                // Gives the memory that the compilers free back to the system.
                "-XX:TrimNativeHeapInterval=10000",
                "-cp",
                classPath()));
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("polyglot."))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        return command;
    }

    private static String classPath() {
        return String.join(
                File.pathSeparator,
                Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                        .map(entry -> Path.of(entry).toAbsolutePath().toString())
                        .toList());
    }
}
