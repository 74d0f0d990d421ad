package org.pbshook.daemon;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Threads that work until they are told to end. */
final class Chores implements AutoCloseable {
    static final Duration TICK = Duration.ofMillis(100);

    private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final CountDownLatch ending = new CountDownLatch(1);

    @FunctionalInterface
    interface Chore {
        void run() throws IOException, InterruptedException;
    }

    /** A chore that fails is tried again, and says so once. */
    void every(Duration interval, String name, Chore chore) {
        Thread thread = Thread.ofPlatform().daemon().name(name).unstarted(() -> repeat(interval, name, chore));
        threads.add(thread);
        thread.start();
    }

    boolean isEnding() {
        return ending.getCount() == 0;
    }

    /** Lets each finish its turn, and starts no other. */
    void end() {
        ending.countDown();
    }

    /** @param deadline by {@link System#nanoTime} */
    void awaitEnd(long deadline) throws InterruptedException {
        for (Thread thread : threads) {
            thread.join(Duration.ofNanos(deadline - System.nanoTime()));
        }
    }

    @Override
    public void close() {
        end();
        threads.forEach(Thread::interrupt);
    }

    private void repeat(Duration interval, String name, Chore chore) {
        String complaint = "";
        while (true) {
            try {
                if (ending.await(interval.toNanos(), TimeUnit.NANOSECONDS)) {
                    return;
                }
                chore.run();
                complaint = "";
            } catch (InterruptedException _) {
                return;
            } catch (IOException | RuntimeException e) {
                if (!complaint.equals(e.toString()) && !isEnding()) {
                    LOG.error("{} failed, and is tried again: {}", name, e.toString());
                }
                complaint = e.toString();
            }
        }
    }
}
