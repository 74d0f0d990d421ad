package org.pbshook.posix;

import static org.pbshook.posix.LibC.LIBC;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Breaks one thread out of a system call that blocks, which {@link Thread#interrupt} cannot do for native code. */
public record SystemCallInterrupter(int threadId) {
    private static final ThreadLocal<SystemCallInterrupter> PER_THREAD = ThreadLocal.withInitial(() -> {
        try {
            Path self = Files.readSymbolicLink(Path.of("/proc/thread-self"));
            return new SystemCallInterrupter(Integer.parseInt(self.getFileName().toString()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    });

    public static SystemCallInterrupter ofThisThread() {
        return PER_THREAD.get();
    }

    /** Makes the call in which the thread waits, if any, fail with {@code EINTR}. */
    public void interrupt() {
        // A signal that the JVM does not use, with a handler that does nothing.
        int signal = LIBC.sigrtmax() - 5;
        LIBC.signal(signal, LibC.addressOf("getpid"));
        LIBC.siginterrupt(signal, 1);
        // Given a thread's id, Linux delivers to that thread.
        LIBC.kill(threadId, signal);
    }
}
