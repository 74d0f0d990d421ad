package org.pbshook.worker.cache;

import java.time.Duration;
import java.util.function.LongSupplier;

/** Keeps one kind of request to a share of the server's time, by pausing after each in proportion to what it took. */
final class RequestPacer {
    private final int factor;
    private final Duration least;
    private final LongSupplier clock;
    private long next;

    /** @param clock monotonic, in nanoseconds */
    RequestPacer(int factor, Duration least, LongSupplier clock) {
        this.factor = factor;
        this.least = least;
        this.clock = clock;
        next = clock.getAsLong();
    }

    boolean isDue() {
        return clock.getAsLong() - next >= 0;
    }

    /** Does nothing during a pause. */
    void ifDue(Runnable request) {
        if (isDue()) {
            long start = clock.getAsLong();
            request.run();
            long end = clock.getAsLong();
            next = end + Math.max(least.toNanos(), factor * (end - start));
        }
    }
}
