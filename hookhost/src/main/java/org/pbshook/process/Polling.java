package org.pbshook.process;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.pbshook.files.IoSupplier;
import org.pbshook.model.Deadline;

/** Waits for something that another process does. */
public final class Polling {
    private static final Duration INTERVAL = Duration.ofMillis(50);

    private Polling() {}

    /** @return whether the condition came to hold in time */
    public static boolean until(Duration timeout, IoSupplier<Boolean> condition) throws IOException {
        Deadline deadline = Deadline.after(timeout);
        while (!condition.run()) {
            if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
                return false;
            }
            LockSupport.parkNanos(INTERVAL.toNanos());
        }
        return true;
    }
}
