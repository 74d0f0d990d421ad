package org.pbshook.files;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.pbshook.model.Deadline;

/** A lock among threads, for which nobody waits past the current {@link Deadline}. The lock is reentrant. */
public final class TimedLock {
    private final ReentrantLock lock = new ReentrantLock(true);
    private final Object subject;
    private final Duration timeout;

    /**
     * @param subject what the lock guards, for messages
     * @param timeout the longest wait, whatever the deadline
     */
    public TimedLock(Object subject, Duration timeout) {
        this.subject = subject;
        this.timeout = timeout;
    }

    public <T> T withLock(IoSupplier<T> work) throws IOException {
        try {
            if (!lock.tryLock(Deadline.within(timeout).left().toNanos(), TimeUnit.NANOSECONDS)) {
                throw new IOException(subject + " was in use for too long");
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for " + subject);
        }
        try {
            return work.run();
        } finally {
            lock.unlock();
        }
    }

    public boolean isHeldByCurrentThread() {
        return lock.isHeldByCurrentThread();
    }
}
