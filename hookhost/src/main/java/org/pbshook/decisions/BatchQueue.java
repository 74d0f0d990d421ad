package org.pbshook.decisions;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.pbshook.process.Timers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands items to a thread that takes them at intervals. Adding an item never waits, and wakes no thread. */
public final class BatchQueue<T> implements AutoCloseable {
    private static final int MAX_ITEMS = 8192;
    private static final long MAX_CHARACTERS = 64 << 20;
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);
    private static final Logger LOG = LoggerFactory.getLogger(BatchQueue.class);

    private final BlockingQueue<T> queue = new ArrayBlockingQueue<>(MAX_ITEMS);
    private final AtomicLong dropped = new AtomicLong();
    private final AtomicLong characters = new AtomicLong();
    private final ExecutorService executor;
    private final Runnable flush;

    /** @param consumer is called after each interval, and once more on closing */
    public BatchQueue(String name, Duration interval, Consumer<BatchQueue<T>> consumer) {
        flush = () -> {
            try {
                consumer.accept(this);
            } catch (RuntimeException | Error e) {
                // The executor would never repeat a task that has thrown.
                LOG.error("{} failed, and goes on with the next items", name, e);
            }
        };
        executor = Timers.repeat(name, interval, flush);
    }

    /** @param size roughly how many characters the item holds */
    public void add(T item, long size) {
        if (characters.getAndAdd(size) > MAX_CHARACTERS || !queue.offer(item)) {
            dropped.incrementAndGet();
        }
    }

    public boolean isEmpty() {
        return queue.isEmpty();
    }

    public List<T> take() {
        List<T> items = new ArrayList<>();
        characters.set(0);
        queue.drainTo(items);
        return items;
    }

    /** How many items were dropped for lack of room since the last call. */
    public long takeDropped() {
        return dropped.getAndSet(0);
    }

    /** False if closing gave up waiting for the last batch. */
    public boolean hasEnded() {
        return executor.isTerminated();
    }

    @Override
    public synchronized void close() {
        if (!executor.isShutdown()) {
            executor.execute(flush);
            executor.shutdown();
        }
        try {
            executor.awaitTermination(CLOSE_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
