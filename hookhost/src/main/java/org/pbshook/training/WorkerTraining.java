package org.pbshook.training;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.pbshook.daemon.workers.WarmUp;
import org.pbshook.daemon.workers.WorkerJvm;
import org.pbshook.daemon.workers.WorkerProcess;
import org.pbshook.protocol.Connection;
import org.pbshook.script.Script;
import org.pbshook.worker.WorkerMain;

/** Goes through a worker's start, so that the JVM can record what it loads. */
public final class WorkerTraining {
    /** Enough for the JVM to record which methods are hot, too. */
    private static final int ROUNDS = 1000;

    private static final int MEMORY_MB = 512;

    private WorkerTraining() {}

    /** Makes the compiling worker's start-up cache, in the directory that is given. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path cache = WorkerJvm.COMPILING.cacheIn(Path.of(arguments[0]));
        Path record = Path.of(cache + ".config");
        try {
            // In one step, the JVM would start the second itself, without the descriptor that its module path needs.
            step("-XX:AOTMode=record", "-XX:AOTConfiguration=" + record, Recorded.class.getName());
            step("-XX:AOTMode=create", "-XX:AOTConfiguration=" + record, "-XX:AOTCache=" + cache);
        } finally {
            Files.deleteIfExists(record);
        }
    }

    private static void step(String... arguments) throws IOException, InterruptedException {
        List<String> command = WorkerJvm.COMPILING.command(MEMORY_MB);
        // Cached adapters are machine code, for the processor that made them.
        command.add("-XX:-AOTAdapterCaching");
        command.addAll(List.of(arguments));
        if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
            throw new IOException("this failed: " + command);
        }
    }

    /** The main class of the JVM that records. */
    static final class Recorded {
        private Recorded() {}

        static void main() throws IOException {
            run();
            System.exit(0);
        }
    }

    /** Runs the daemon's end and the worker's end in this process. */
    public static void run() throws IOException {
        Path socket = Files.createTempDirectory("pbshook").resolve("socket");
        try (WorkerProcess worker = new WorkerProcess(socket, MEMORY_MB, WorkerTraining::serveHere)) {
            WarmUp.run(request -> worker.start(request, System.nanoTime()), Set.of(Script.Language.values()), ROUNDS, Duration.ofSeconds(20));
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
