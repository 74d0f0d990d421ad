package org.pbshook.worker;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * How workers are started.
 *
 * @param directory where their sockets are made, and their hooks' working directory; private to our user
 * @param environment set over our own
 * @param memoryMb the most that one worker's heap may take
 * @param background whether they give way to other processes
 */
public record Launch(Path directory, Map<String, String> environment, int memoryMb, boolean background) {
    public Launch inBackground() {
        return new Launch(directory, environment, memoryMb, true);
    }

    Process start(Path socket) throws IOException {
        List<String> command = new ArrayList<>(background ? List.of("nice", "-n", "5") : List.of());
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms64m",
                "-Xmx" + memoryMb + "m",
                "-Xss16m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xlog:disable",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow"));
        String startUpCache = System.getProperty("pbshook.aot");
        if (startUpCache != null) {
            command.add("-XX:AOTCache=" + startUpCache);
        }
        command.addAll(List.of("-cp", classPath(), WorkerMain.class.getName(), socket.toString()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(environment);
        // A service often has no locale, and Java would then mangle file names and arguments that are not ASCII.
        builder.environment().putIfAbsent("LC_CTYPE", "C.UTF-8");
        return builder.start();
    }

    private static String classPath() {
        return String.join(
                File.pathSeparator,
                Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                        .map(entry -> Path.of(entry).toAbsolutePath().toString())
                        .toList());
    }
}
