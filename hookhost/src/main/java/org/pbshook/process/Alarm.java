package org.pbshook.process;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Acts when work overruns. It polls, so setting and clearing it wake no thread and cost an event next to nothing. */
public final class Alarm implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(25);

    private volatile boolean closed;
    private @Nullable Runnable action;
    private long deadline;
    private boolean rang;

    public Alarm(String name) {
        Thread.ofPlatform().daemon().name(name).start(() -> {
            while (!closed) {
                LockSupport.parkNanos(TICK.toNanos());
                ringIfDue();
            }
        });
    }

    public synchronized void set(Duration after, Runnable onOverrun) {
        deadline = System.nanoTime() + after.toNanos();
        action = onOverrun;
        rang = false;
    }

    /** Waits for an action that is under way. Returns whether the alarm rang. */
    public synchronized boolean clear() {
        action = null;
        return rang;
    }

    @Override
    public void close() {
        closed = true;
    }

    private synchronized void ringIfDue() {
        if (action != null && System.nanoTime() - deadline >= 0) {
            Runnable due = action;
            action = null;
            rang = true;
            due.run();
        }
    }
}
