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
 * @param background whether nobody waits for their hooks, so that they only interpret, and give way to other processes
 */
public record WorkerLaunch(Path directory, Map<String, String> environment, int memoryMb, boolean background) {
    public WorkerLaunch inBackground() {
        return new WorkerLaunch(directory, environment, memoryMb, true);
    }

    Process start(Path socket) throws IOException {
        List<String> command = new ArrayList<>(background ? List.of("nice", "-n", "5") : List.of());
        command.addAll(WorkerJvm.command(memoryMb, background));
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
