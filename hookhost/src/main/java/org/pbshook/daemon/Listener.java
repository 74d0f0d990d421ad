package org.pbshook.daemon;

import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.pbshook.model.Text;
import org.pbshook.wire.Link;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The daemon's socket. Each connection gets a thread. */
final class Listener implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
    private static final Duration AFTER_ERROR = Duration.ofMillis(100);

    private final Path socket;
    private final ServerSocketChannel channel;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();

    @FunctionalInterface
    interface Handler {
        void serve(Link link) throws IOException;
    }

    Listener(Path socket, Handler handler) throws IOException {
        this.socket = socket;
        Files.deleteIfExists(socket);
        channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
        Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-------"));
        Thread.ofPlatform().daemon().name("listener").start(() -> accept(handler));
    }

    @Override
    public void close() throws IOException {
        channel.close();
        links.forEach(Link::close);
        Files.deleteIfExists(socket);
    }

    private void accept(Handler handler) {
        while (channel.isOpen()) {
            try {
                Link link = new Link(channel.accept());
                links.add(link);
                Thread.ofPlatform().daemon().name("connection").start(() -> serve(link, handler));
            } catch (IOException e) {
                complain(e);
                LockSupport.parkNanos(AFTER_ERROR.toNanos());
            }
        }
    }

    private void serve(Link link, Handler handler) {
        try (link) {
            handler.serve(link);
        } catch (EOFException _) {
            // PBS has restarted its interpreter, as it often does.
        } catch (IOException | RuntimeException e) {
            complain(e);
        } finally {
            links.remove(link);
        }
    }

    private void complain(Exception e) {
        if (channel.isOpen()) {
            LOG.warn("a connection was dropped: {}", Text.oneLine(e.toString()));
        }
    }
}
