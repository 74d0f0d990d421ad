package org.pbshook.daemon.background;

import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.pbshook.files.FileStamp;
import org.pbshook.model.SafeText;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens on a Unix socket. Closing the listener leaves its connections open. */
public final class SocketListener implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SocketListener.class);

    private final ServerSocketChannel channel;
    private final Optional<Object> identity;

    @FunctionalInterface
    public interface Handler {
        void serve(SocketChannel connection) throws IOException;
    }

    /** For the daemon's own user and root. */
    public SocketListener(Path socket, Handler handler) throws IOException {
        this(socket, "rw-------", Thread.ofPlatform().daemon().name("connection")::start, handler);
    }

    /** Takes the name from any other listener in one step, so that no client finds it missing. */
    private SocketListener(Path socket, String mode, Executor connections, Handler handler) throws IOException {
        Path temporary = socket.resolveSibling("." + socket.getFileName());
        Files.deleteIfExists(temporary);
        channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(temporary));
        Files.setPosixFilePermissions(temporary, PosixFilePermissions.fromString(mode));
        identity = FileStamp.identityOf(temporary);
        Thread.ofPlatform().daemon().name("listener").start(() -> accept(connections, handler));
        Files.move(temporary, socket, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Serves all users, one at a time, so that no user can cost the daemon more than one thread. */
    public static SocketListener forEveryone(Path socket, Handler handler) throws IOException {
        return new SocketListener(socket, "rw-rw-rw-", Runnable::run, handler);
    }

    public boolean isAt(Path socket) {
        return identity.isPresent() && identity.equals(FileStamp.identityOf(socket));
    }

    /** Leaves the file, which may be a successor's by now. */
    @Override
    public void close() throws IOException {
        channel.close();
    }

    private void accept(Executor connections, Handler handler) {
        while (channel.isOpen()) {
            try {
                SocketChannel connection = channel.accept();
                connections.execute(() -> serve(connection, handler));
            } catch (IOException e) {
                logDropped(e);
                LockSupport.parkNanos(BackgroundTasks.TICK.toNanos());
            }
        }
    }

    private void serve(SocketChannel connection, Handler handler) {
        try (connection) {
            handler.serve(connection);
        } catch (EOFException _) {
            // PBS has restarted its interpreter, as it often does.
        } catch (IOException | RuntimeException e) {
            logDropped(e);
        }
    }

    private void logDropped(Exception e) {
        if (channel.isOpen()) {
            LOG.warn("a connection was dropped: {}", SafeText.oneLine(e.toString()));
        }
    }
}
