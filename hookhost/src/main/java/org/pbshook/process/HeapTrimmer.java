package org.pbshook.process;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps a long-running process's heap in proportion to what it holds. The serial collector, left alone, grows the heap
 * to its limit before it first collects what has survived for a while.
 */
public final class HeapTrimmer {
    private static final long MAX_GROWTH_BYTES = 64L << 20;

    private HeapTrimmer() {}

    /** @param interval between two checks of the heap's size */
    public static void start(Duration interval) {
        Runtime runtime = Runtime.getRuntime();
        AtomicLong sizeAfterCollection = new AtomicLong(runtime.totalMemory());
        Timers.repeat("heap", interval, () -> {
            if (runtime.totalMemory() > sizeAfterCollection.get() + MAX_GROWTH_BYTES) {
                runtime.gc();
                sizeAfterCollection.set(runtime.totalMemory());
            }
        });
    }
}
