package org.pbshook.worker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.pbshook.script.Script;
import org.pbshook.wire.Link;

/** Goes through a worker's start, so that the JVM can record what it loads. */
public final class Rehearsal {
    /** Enough for the JVM to record which methods are hot, too. */
    private static final int ROUNDS = 1000;

    private static final int MEMORY_MB = 512;

    private Rehearsal() {}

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

    /** What that JVM runs. */
    static final class Recorded {
        private Recorded() {}

        static void main() throws IOException {
            run();
            System.exit(0);
        }
    }

    /** With both ends in this process. */
    public static void run() throws IOException {
        Path socket = Files.createTempDirectory("pbshook").resolve("socket");
        try (Worker worker = new Worker(socket, MEMORY_MB, Rehearsal::serveHere)) {
            WarmUp.run(worker, Set.of(Script.Language.values()), ROUNDS, Duration.ofSeconds(20));
        } finally {
            Files.delete(socket.getParent());
        }
    }

    private static Process serveHere(Path socket) throws IOException {
        Thread.ofPlatform().daemon().start(() -> {
            try (Link link = Link.to(socket)) {
                new WorkerMain(link).serve();
            } catch (IOException _) {
                // The rehearsal is over.
            }
        });
        // Something for the other end to watch and to kill.
        return new ProcessBuilder("cat").start();
    }
}
