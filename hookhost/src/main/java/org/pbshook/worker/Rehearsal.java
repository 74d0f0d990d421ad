package org.pbshook.worker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.pbshook.script.Script;
import org.pbshook.wire.Link;

/** Goes through a worker's start with both ends in this process, so that the JVM can record what they load. */
public final class Rehearsal {
    /** Enough for the JVM to record which methods are hot, too. */
    private static final int ROUNDS = 1000;

    private Rehearsal() {}

    public static void run() throws IOException {
        Path socket = Files.createTempDirectory("pbshook").resolve("socket");
        try (Worker worker = new Worker(socket, 0, Rehearsal::serveHere)) {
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
