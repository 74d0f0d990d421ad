package org.pbshook.daemon.lifecycle;

import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.pbshook.posix.LibC.LIBC;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** sd_notify(3), through the C library, since Java has no Unix datagram sockets. */
final class Systemd {
    private static final String SOCKET = System.getenv().getOrDefault("NOTIFY_SOCKET", "");
    private static final short AF_UNIX = 1;
    /** SOCK_DGRAM, SOCK_NONBLOCK and SOCK_CLOEXEC. */
    private static final int DATAGRAMS = 0x2 | 0x800 | 0x80000;

    private static final Logger LOG = LoggerFactory.getLogger(Systemd.class);

    private Systemd() {}

    /** Does nothing unless systemd has started this process. */
    static void notify(String... assignments) {
        if (SOCKET.isEmpty()) {
            return;
        }
        byte[] path = SOCKET.replaceFirst("^@", "\0").getBytes(UTF_8);
        int socket = LIBC.socket((int) AF_UNIX, DATAGRAMS, 0);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(Short.BYTES + path.length, Short.BYTES);
            address.set(JAVA_SHORT, 0, AF_UNIX);
            address.asSlice(Short.BYTES).copyFrom(MemorySegment.ofArray(path));
            MemorySegment text = arena.allocateFrom(String.join("\n", assignments));
            long length = text.byteSize() - 1;
            if (LIBC.sendto(socket, text, length, 0, address, (int) address.byteSize()) < 0) {
                LOG.warn("cannot tell systemd {} at {}", assignments[0], SOCKET);
            }
        } finally {
            LIBC.close(socket);
        }
    }
}
