package org.pbshook.model;

import java.time.Duration;

/** Measures the time since it was started. */
public record Stopwatch(MonotonicClock clock, long startNanos) {
    public static Stopwatch start() {
        return MonotonicClock.SYSTEM.startStopwatch();
    }

    public Duration elapsed() {
        return Duration.ofNanos(clock.nanoTime() - startNanos);
    }
}
