package org.pbshook.runtime;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a long-running process's heap in proportion to what it holds. The serial collector, left alone, grows the heap
 * to its limit before it first collects what has survived for a while.
 */
public final class HeapKeeper {
    private static final Duration INTERVAL = Duration.ofSeconds(20);
    private static final long SLACK = 64L << 20;

    private HeapKeeper() {}

    public static void start() {
        Thread.ofPlatform().daemon().name("heap").start(() -> {
            Runtime runtime = Runtime.getRuntime();
            long settled = runtime.totalMemory();
            while (true) {
                LockSupport.parkNanos(INTERVAL.toNanos());
                if (runtime.totalMemory() > settled + SLACK) {
                    runtime.gc();
                    settled = runtime.totalMemory();
                }
            }
        });
    }
}
