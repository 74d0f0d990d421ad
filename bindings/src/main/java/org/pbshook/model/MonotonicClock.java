package org.pbshook.model;

import java.time.Duration;

/** The time for measuring intervals, which goes on evenly when the system's clock is set. Tests supply their own. */
@FunctionalInterface
public interface MonotonicClock {
    /** All processes of a host share this one. */
    MonotonicClock SYSTEM = System::nanoTime;

    long nanoTime();

    default Deadline after(Duration time) {
        return new Deadline(this, nanoTime() + time.toNanos());
    }

    default Stopwatch startStopwatch() {
        return new Stopwatch(this, nanoTime());
    }
}
