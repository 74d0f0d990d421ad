package org.pbshook.daemon;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.pbshook.wire.Link;
import org.pbshook.wire.Message;
import org.pbshook.wire.Status;

/** Takes the connections of the forwarder and of {@code pbshook status}. */
final class Reception implements AutoCloseable {
    private final StateDirectory state;
    private final ForwarderSession.Services services;
    private final Reporter reporter;
    private final Set<ForwarderSession> sessions = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Listener listener;
    private volatile boolean closed;

    @FunctionalInterface
    interface Reporter {
        Status status() throws IOException;
    }

    Reception(StateDirectory state, ForwarderSession.Services services, Reporter reporter) {
        this.state = state;
        this.services = services;
        this.reporter = reporter;
    }

    void listen() throws IOException {
        Listener former = listener;
        listener = new Listener(state.forwarderSocket(), this::serve);
        if (former != null) {
            former.close();
        }
        Path link = state.root().resolve(".link");
        Files.deleteIfExists(link);
        Files.createSymbolicLink(link, state.forwarderSocket().getFileName());
        Files.move(link, state.socket(), StandardCopyOption.ATOMIC_MOVE);
    }

    boolean isListening() {
        return listener != null && listener.isAt(state.socket());
    }

    boolean isStuck() {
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

    private void serve(SocketChannel connection) throws IOException {
        try (Link link = new Link(connection)) {
            serve(link);
        }
    }

    private void serve(Link link) throws IOException {
        switch (link.receive()) {
            case Message.Hello hello -> {
                ForwarderSession session = new ForwarderSession(link, services);
                sessions.add(session);
                try {
                    if (!closed) {
                        session.serve(hello);
                    }
                } finally {
                    sessions.remove(session);
                }
            }
            case Message.AskStatus _ -> link.send(new Message.TellStatus(reporter.status()));
            case Message other ->
                throw new IOException(
                        "a connection cannot start with " + other.getClass().getSimpleName());
        }
    }
}
