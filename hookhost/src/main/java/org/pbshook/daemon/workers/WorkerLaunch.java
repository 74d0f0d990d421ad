package org.pbshook.daemon.workers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * How workers are started.
 *
 * @param directory where their sockets are made, and their hooks' working directory; private to our user
 * @param environment set over our own
 * @param memoryMb the limit of each worker's heap
 * @param background whether they give way to other processes
 * @param compiling whether they compile their hooks' loops, at the price of a slower start and more memory
 */
public record WorkerLaunch(
        Path directory, Map<String, String> environment, int memoryMb, boolean background, boolean compiling) {
    public WorkerLaunch(Path directory, Map<String, String> environment, int memoryMb, boolean background) {
        this(directory, environment, memoryMb, background, false);
    }

    public WorkerLaunch inBackground() {
        return new WorkerLaunch(directory, environment, memoryMb, true, false);
    }

    public WorkerLaunch compiling(boolean wanted) {
        return new WorkerLaunch(directory, environment, memoryMb, background, wanted);
    }

    Process start(Path socket) throws IOException {
        List<String> command = new ArrayList<>(background ? List.of("nice", "-n", "5") : List.of());
        WorkerJvm jvm = compiling ? WorkerJvm.COMPILING : WorkerJvm.INTERPRETING;
        command.addAll(jvm.command(memoryMb));
        // The JVM's optimising compiler needs a core for ten seconds. That is wasted on hooks that nobody waits for,
        // and on an interpreter that Graal replaces. Otherwise it is spared compiling the interpreter's loop twice.
        command.add(background || compiling ? "-XX:TieredStopAtLevel=1" : "-XX:-UseOnStackReplacement");
        String caches = System.getProperty("pbshook.caches");
        if (caches != null) {
            command.add("-XX:AOTCache=" + jvm.cacheIn(Path.of(caches)));
        }
        command.addAll(List.of("org.pbshook.worker.WorkerMain", socket.toString()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(environment);
        // A hook's subprocess must not speak to systemd for the daemon.
        builder.environment().keySet().removeAll(List.of("NOTIFY_SOCKET", "WATCHDOG_PID", "WATCHDOG_USEC"));
        // A service often has no locale, and Java would then mangle file names and arguments that are not ASCII.
        builder.environment().putIfAbsent("LC_CTYPE", "C.UTF-8");
        return builder.start();
    }
}
