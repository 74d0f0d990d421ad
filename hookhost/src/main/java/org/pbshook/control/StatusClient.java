package org.pbshook.control;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.pbshook.process.Alarm;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.DaemonStatus;
import org.pbshook.protocol.ForwarderState;
import org.pbshook.protocol.Message;

/** Asks a running daemon for its status. */
public final class StatusClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** Nothing accepts connections on the daemon's socket. The message is the reason, followed by advice. */
    public static final class NoDaemonException extends IOException {
        private final String reason;

        NoDaemonException(String reason, String advice, IOException cause) {
            super(reason + "; " + advice, cause);
            this.reason = reason;
        }

        public String reason() {
            return reason;
        }
    }

    private StatusClient() {}

    /** @throws IOException saying why there is no answer, and what to do */
    public static DaemonStatus ask(StateDirectory state) throws IOException {
        state.requireAccess();
        return ask(state, state.socket());
    }

    /** @throws IOException unless the server's events reach a daemon that serves this directory */
    public static DaemonStatus requireServing(StateDirectory state, Path directory) throws IOException {
        DaemonStatus status = ask(state);
        if (!Files.isSameFile(Path.of(status.directory()), directory)) {
            throw new IOException("the daemon serves " + status.directory() + ", not " + directory);
        }
        if (status.forwarderState() != ForwarderState.INSTALLED) {
            throw new IOException("the forwarder is " + status.forwarder());
        }
        return status;
    }

    public static boolean isListening(StateDirectory state) throws IOException {
        try {
            ask(state);
            return true;
        } catch (NoDaemonException _) {
            return false;
        }
    }

    /** For a user to whom the state directory is closed. See {@link DaemonStatus#forEveryone}. */
    public static DaemonStatus askAsAnyone(StateDirectory state) throws IOException {
        return ask(state, state.publicSocket());
    }

    private static DaemonStatus ask(StateDirectory state, Path socket) throws IOException {
        try (Alarm alarm = new Alarm("status");
                Connection connection = connect(state, socket)) {
            alarm.set(TIMEOUT, connection::close);
            try {
                if (socket.equals(state.socket())) {
                    connection.send(new Message.AskStatus());
                }
                return connection.receive(Message.TellStatus.class).status();
            } catch (IOException e) {
                String why = alarm.clear() ? "has not answered for " + TIMEOUT.toSeconds() + " s" : "failed: " + e;
                throw new IOException("the daemon at %s %s".formatted(socket, why), e);
            }
        }
    }

    private static Connection connect(StateDirectory state, Path socket) throws IOException {
        try {
            return Connection.to(socket);
        } catch (IOException e) {
            throw new NoDaemonException("no daemon is listening at " + socket, advice(state), e);
        }
    }

    private static String advice(StateDirectory state) throws IOException {
        if (Files.exists(Failover.fileOfSecondary(state.lock()))) {
            return "of a failover pair, only the active server's host has one that does";
        }
        return !state.isInaccessible() && DaemonLock.holder(state.lock()).isPresent()
                ? "one is starting or stopping, so try again in a few seconds"
                : "start one with pbshook serve --hooks DIR";
    }
}
