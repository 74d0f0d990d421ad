package org.pbshook.process;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Deadline;

/** Runs an action when work overruns. The alarm polls, so setting and clearing it wake no thread and cost an event next to nothing. */
public final class Alarm implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(25);

    private final ExecutorService poller;
    private @Nullable Runnable action;
    private Deadline deadline = Deadline.after(Duration.ZERO);
    private boolean rang;

    public Alarm(String name) {
        poller = Timers.repeat(name, POLL_INTERVAL, this::ringIfDue);
    }

    public synchronized void set(Duration after, Runnable onOverrun) {
        deadline = Deadline.after(after);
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
        poller.shutdown();
    }

    private synchronized void ringIfDue() {
        if (action != null && deadline.hasPassed()) {
            Runnable due = action;
            action = null;
            rang = true;
            due.run();
        }
    }
}
