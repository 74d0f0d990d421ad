package org.pbshook.daemon.answer;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.background.SocketListener;
import org.pbshook.files.IoSupplier;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.DaemonStatus;
import org.pbshook.protocol.Message;

/** Takes the connections of the forwarder and of {@code pbshook status}. */
public final class EventServer implements AutoCloseable {
    private final StateDirectory state;
    private final ForwarderSession.Services services;
    private final IoSupplier<DaemonStatus> status;
    private final Set<ForwarderSession> sessions = ConcurrentHashMap.newKeySet();
    private volatile @Nullable SocketListener listener;
    private volatile boolean closed;

    public EventServer(StateDirectory state, ForwarderSession.Services services, IoSupplier<DaemonStatus> status) {
        this.state = state;
        this.services = services;
        this.status = status;
    }

    public void listen() throws IOException {
        SocketListener former = listener;
        listener = new SocketListener(state.forwarderSocket(), this::serve);
        if (former != null) {
            former.close();
        }
        Path link = state.root().resolve(".link");
        Files.deleteIfExists(link);
        Files.createSymbolicLink(link, state.forwarderSocket().getFileName());
        Files.move(link, state.socket(), StandardCopyOption.ATOMIC_MOVE);
    }

    public boolean isListening() {
        return listener != null && listener.isAt(state.socket());
    }

    public boolean isStuck() {
        return sessions.stream().anyMatch(ForwarderSession::isStuck);
    }

    /** Waits for the event that is being answered, and takes no other. */
    @Override
    public void close() throws IOException {
        closed = true;
        if (listener != null) {
            listener.close();
        }
        sessions.forEach(ForwarderSession::finish);
    }

    private void serve(SocketChannel socket) throws IOException {
        try (Connection connection = new Connection(socket)) {
            serve(connection);
        }
    }

    private void serve(Connection connection) throws IOException {
        switch (connection.receive()) {
            case Message.Hello hello -> {
                ForwarderSession session = new ForwarderSession(connection, services);
                sessions.add(session);
                try {
                    if (!closed) {
                        session.serve(hello);
                    }
                } finally {
                    sessions.remove(session);
                }
            }
            case Message.AskStatus _ -> connection.send(new Message.TellStatus(status.run()));
            case Message other ->
                throw new IOException(
                        "a connection cannot start with " + other.getClass().getSimpleName());
        }
    }
}
