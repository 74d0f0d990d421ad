package org.pbshook.worker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.pbshook.script.Script;
import org.pbshook.wire.Link;

/** Goes through a worker's start with both ends in this process, so that the JVM can record what they load. */
public final class Rehearsal {
    private Rehearsal() {}

    public static void run() throws IOException {
        Path socket = Files.createTempDirectory("pbshook").resolve("socket");
        try (Worker worker = new Worker(socket, 0, Rehearsal::serveHere)) {
            for (Script.Language language : Script.Language.values()) {
                WarmUp.run(worker, language, 20);
            }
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
