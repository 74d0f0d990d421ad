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
    private final Duration patience;

    /**
     * @param subject what the lock guards, for messages
     * @param patience the longest wait, whatever the deadline
     */
    public TimedLock(Object subject, Duration patience) {
        this.subject = subject;
        this.patience = patience;
    }

    public <T> T holding(IoSupplier<T> work) throws IOException {
        try {
            if (!lock.tryLock(Deadline.within(patience).left().toNanos(), TimeUnit.NANOSECONDS)) {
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
