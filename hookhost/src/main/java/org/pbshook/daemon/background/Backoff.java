package org.pbshook.daemon.background;

import java.time.Duration;
import org.pbshook.model.Deadline;

/** Says when to try again: after a wait that doubles with each failure in a row. */
public final class Backoff {
    private final Duration first;
    private final Duration max;
    private Duration nextWait;
    private Deadline due = Deadline.after(Duration.ZERO);

    public Backoff(Duration first, Duration max) {
        this.first = first;
        this.max = max;
        nextWait = first;
    }

    public synchronized boolean isDue() {
        return due.hasPassed();
    }

    /** Returns the wait that starts now. */
    public synchronized Duration recordFailure() {
        Duration now = nextWait;
        due = Deadline.after(now);
        nextWait = now.multipliedBy(2).compareTo(max) < 0 ? now.multipliedBy(2) : max;
        return now;
    }

    public synchronized void reset() {
        nextWait = first;
        due = Deadline.after(Duration.ZERO);
    }
}
