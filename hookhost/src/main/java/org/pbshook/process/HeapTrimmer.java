package org.pbshook.process;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a long-running process's heap in proportion to what it holds. The serial collector, left alone, grows the heap
 * to its limit before it first collects what has survived for a while.
 */
public final class HeapTrimmer {
    private static final long SLACK = 64L << 20;

    private HeapTrimmer() {}

    /** @param interval between two looks at the heap */
    public static void start(Duration interval) {
        Thread.ofPlatform().daemon().name("heap").start(() -> {
            Runtime runtime = Runtime.getRuntime();
            long settled = runtime.totalMemory();
            while (true) {
                LockSupport.parkNanos(interval.toNanos());
                if (runtime.totalMemory() > settled + SLACK) {
                    runtime.gc();
                    settled = runtime.totalMemory();
                }
            }
        });
    }
}
