package org.pbshook.functions.fairshare;

import java.time.Instant;

/** The time for measuring intervals. It goes on evenly when the system's clock is set, and is no date. */
final class SteadyTime {
    private SteadyTime() {}

    static Instant now() {
        return Instant.EPOCH.plusNanos(System.nanoTime());
    }
}
