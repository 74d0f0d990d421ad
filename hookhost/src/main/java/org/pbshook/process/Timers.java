package org.pbshook.process;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Repeats a task on a daemon thread of its own, so that a task that blocks delays no other. */
public final class Timers {
    private Timers() {}

    /**
     * @param delay before the first run, and between the end of one run and the start of the next
     * @return the executor to shut down when the task is to stop
     */
    public static ExecutorService repeat(String threadName, Duration delay, Runnable task) {
        ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor(
                Thread.ofPlatform().daemon().name(threadName).factory());
        executor.scheduleWithFixedDelay(task, delay.toNanos(), delay.toNanos(), TimeUnit.NANOSECONDS);
        return executor;
    }
}
