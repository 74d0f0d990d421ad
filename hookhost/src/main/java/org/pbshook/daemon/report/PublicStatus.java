package org.pbshook.daemon.report;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.pbshook.daemon.background.SocketListener;
import org.pbshook.files.IoSupplier;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.DaemonStatus;
import org.pbshook.protocol.Message;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells any user of this host whether the daemon is serving. It reads nothing that they send. */
public final class PublicStatus implements AutoCloseable {
    private static final Duration PAUSE_BETWEEN_CLIENTS = Duration.ofMillis(10);
    private static final Logger LOG = LoggerFactory.getLogger(PublicStatus.class);

    private final Path socket;
    private final IoSupplier<DaemonStatus> status;
    private @Nullable SocketListener listener;

    /** @param status must not ask the server */
    public PublicStatus(Path socket, IoSupplier<DaemonStatus> status) {
        this.socket = socket;
        this.status = status;
    }

    /** A daemon that does not run as root may be unable to make the socket, and serves all the same. */
    public synchronized void listen() {
        try {
            close();
            listener = SocketListener.forEveryone(socket, this::sendStatus);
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

    private void sendStatus(SocketChannel channel) {
        try (Connection connection = new Connection(channel)) {
            connection.send(new Message.TellStatus(status.run().forEveryone()));
        } catch (IOException _) {
            // The user has not waited, which is not worth a line in our log.
        }
        LockSupport.parkNanos(PAUSE_BETWEEN_CLIENTS.toNanos());
    }
}
