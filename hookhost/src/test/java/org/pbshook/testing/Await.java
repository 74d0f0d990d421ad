package org.pbshook.testing;

import java.io.IOException;
import java.time.Duration;

/** Waits for what happens in other threads and processes. The limit is only there to end a test that has failed. */
public final class Await {
    private static final Duration LIMIT = Duration.ofSeconds(Long.getLong("pbshook.awaitSeconds", 90));

    @FunctionalInterface
    public interface Assertion {
        void check() throws Exception;
    }

    private Await() {}

    public static void until(Assertion assertion) throws Exception {
        long start = System.nanoTime();
        while (true) {
            try {
                assertion.check();
                return;
            } catch (AssertionError | IOException e) {
                if (System.nanoTime() - start > LIMIT.toNanos()) {
                    throw e;
                }
                Thread.sleep(50);
            }
        }
    }
}
