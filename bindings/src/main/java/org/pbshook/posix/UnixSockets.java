package org.pbshook.posix;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.pbshook.posix.CLibrary.LIBC;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;

/**
 * Unix-domain sockets as Linux offers them, datagrams included. No call blocks for long, so an alarm can always stop
 * the script that waits. A failed call returns the negated error number. Bytes cross as strings, one to a character.
 */
public final class UnixSockets {
    private static final int AF_UNIX = 1;
    private static final int NONBLOCK_AND_CLOEXEC = 0x800 | 0x80000;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int MAX_PATH = 108;
    private static final int ENAMETOOLONG = 36;
    private static final short POLLIN = 1;
    private static final short POLLOUT = 4;

    /** @param count negative on failure */
    public record Received(long count, String bytes) {}

    public int open(int type) {
        return (int) result(LIBC.integer("socket", AF_UNIX, type | NONBLOCK_AND_CLOEXEC, 0));
    }

    public int connect(int socket, String path) {
        return withAddress("connect", socket, path);
    }

    public int bind(int socket, String path) {
        return withAddress("bind", socket, path);
    }

    public int listen(int socket, int backlog) {
        return (int) result(LIBC.integer("listen", socket, backlog));
    }

    public int accept(int socket) {
        return (int)
                result(LIBC.integer("accept4", socket, MemorySegment.NULL, MemorySegment.NULL, NONBLOCK_AND_CLOEXEC));
    }

    /** @param path empty on a connected socket */
    public long send(int socket, String bytes, int flags, String path) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment data = arena.allocateFrom(JAVA_BYTE, bytes.getBytes(ISO_8859_1));
            MemorySegment to = path.isEmpty() ? MemorySegment.NULL : address(arena, path);
            return result(
                    LIBC.size("sendto", socket, data, data.byteSize(), flags | MSG_NOSIGNAL, to, (int) to.byteSize()));
        }
    }

    public Received receive(int socket, int most, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(most);
            long count = result(LIBC.size("recv", socket, buffer, buffer.byteSize(), flags));
            byte[] bytes = buffer.asSlice(0, Math.clamp(count, 0, most)).toArray(JAVA_BYTE);
            return new Received(count, new String(bytes, ISO_8859_1));
        }
    }

    /** Waits until the socket is ready, or for this long. */
    public void waitFor(int socket, boolean writing, int milliseconds) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment request = arena.allocate(JAVA_INT, 2);
            request.set(JAVA_INT, 0, socket);
            request.set(JAVA_SHORT, Integer.BYTES, writing ? POLLOUT : POLLIN);
            LIBC.integer("poll", request, 1L, milliseconds);
        }
    }

    public int setOption(int socket, int level, int option, int value) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment setting = arena.allocateFrom(JAVA_INT, value);
            return (int) result(LIBC.integer("setsockopt", socket, level, option, setting, Integer.BYTES));
        }
    }

    public int shutdown(int socket, int how) {
        return (int) result(LIBC.integer("shutdown", socket, how));
    }

    /** Closes the socket when asked to, or once the script has dropped the result. */
    public Closer closer(int socket) {
        return new Closer(socket);
    }

    /** Owns an open socket. */
    public static final class Closer {
        private static final Cleaner CLEANER = Cleaner.create();
        private final Cleaner.Cleanable closing;

        private Closer(int socket) {
            closing = CLEANER.register(this, () -> LIBC.integer("close", socket));
        }

        public void close() {
            closing.clean();
        }
    }

    private static int withAddress(String function, int socket, String path) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = address(arena, path);
            return address.byteSize() > Short.BYTES + MAX_PATH
                    ? -ENAMETOOLONG
                    : (int) result(LIBC.integer(function, socket, address, (int) address.byteSize()));
        }
    }

    /** A {@code struct sockaddr_un}, only as long as its path. */
    private static MemorySegment address(Arena arena, String path) {
        byte[] bytes = path.getBytes(UTF_8);
        MemorySegment address = arena.allocate(Short.BYTES + bytes.length, Short.BYTES);
        address.set(JAVA_SHORT, 0, (short) AF_UNIX);
        MemorySegment.copy(bytes, 0, address, JAVA_BYTE, Short.BYTES, bytes.length);
        return address;
    }

    private static long result(long returned) {
        return returned < 0 ? -LIBC.errno() : returned;
    }
}
