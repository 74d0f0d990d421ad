package org.pbshook.daemon;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.Work;
import org.pbshook.wire.Link;
import org.pbshook.wire.Message;
import org.pbshook.wire.Status;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells any user of this host whether the daemon is serving. It reads nothing that they send. */
final class PublicStatus implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(10);
    private static final Logger LOG = LoggerFactory.getLogger(PublicStatus.class);

    private final Path socket;
    private final Work<Status> status;
    private @Nullable Listener listener;

    /** @param status must not ask the server */
    PublicStatus(Path socket, Work<Status> status) {
        this.socket = socket;
        this.status = status;
    }

    /** A daemon that does not run as root may be unable to make the socket, and serves all the same. */
    synchronized void listen() {
        try {
            close();
            listener = Listener.forEveryone(socket, this::tell);
        } catch (IOException e) {
            LOG.warn("ordinary users cannot ask for the status at {}: {}", socket, e.toString());
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (listener != null) {
            listener.close();
        }
    }

    private void tell(SocketChannel connection) {
        try (Link link = new Link(connection)) {
            link.send(new Message.TellStatus(status.run().forEveryone()));
        } catch (IOException _) {
            // The user has not waited, which is not worth a line in our log.
        }
        LockSupport.parkNanos(PAUSE.toNanos());
    }
}
