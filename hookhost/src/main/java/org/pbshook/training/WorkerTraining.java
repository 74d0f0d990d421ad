package org.pbshook.training;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.pbshook.daemon.workers.WarmUp;
import org.pbshook.daemon.workers.WorkerProcess;
import org.pbshook.protocol.Connection;
import org.pbshook.script.Script;
import org.pbshook.worker.WorkerMain;

/** Goes through a worker's start, so that the JVM can record what it loads. */
final class WorkerTraining {
    /** Enough for the JVM to record which methods are hot, too. */
    private static final int ROUNDS = 300;

    private static final int MEMORY_MB = 512;

    private WorkerTraining() {}

    /** Runs the daemon's end and the worker's end in this process. */
    static void run() throws IOException {
        Path socket = Files.createTempDirectory("pbshook").resolve("socket");
        try (WorkerProcess worker = new WorkerProcess(socket, MEMORY_MB, WorkerTraining::serveHere)) {
            WarmUp.run(
                    request -> worker.start(request, System.nanoTime()),
                    Set.of(Script.Language.values()),
                    ROUNDS,
                    Duration.ofSeconds(20));
        } finally {
            Files.delete(socket.getParent());
        }
    }

    private static Process serveHere(Path socket) throws IOException {
        Thread.ofPlatform().daemon().start(() -> {
            try (Connection connection = Connection.to(socket)) {
                new WorkerMain(connection).serve();
            } catch (IOException _) {
                // The training run is over.
            }
        });
        // The daemon's end needs a process to watch and to kill.
        return new ProcessBuilder("cat").start();
    }
}
