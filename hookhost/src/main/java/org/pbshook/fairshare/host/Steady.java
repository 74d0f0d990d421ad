package org.pbshook.fairshare.host;

import java.time.Instant;

/** The time for measuring intervals. It goes on evenly when the system's clock is set, and is no date. */
final class Steady {
    private Steady() {}

    static Instant now() {
        return Instant.EPOCH.plusNanos(System.nanoTime());
    }
}
