package org.pbshook.daemon.background;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.OngoingFailure;
import org.pbshook.model.Problem;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Threads that work until they are told to end. */
public final class BackgroundTasks implements AutoCloseable {
    public static final Duration TICK = Duration.ofMillis(100);

    /** A chore is a problem once it has failed twice in a row, and for this long. */
    private static final Duration TOLERANCE = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(BackgroundTasks.class);

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final CountDownLatch ending = new CountDownLatch(1);
    private final Map<Thread, Problem> problems = new ConcurrentHashMap<>();

    @FunctionalInterface
    public interface Task {
        void run() throws IOException, InterruptedException;
    }

    /** A chore that fails is tried again, and says so once. */
    public void every(Duration interval, String name, Task chore) {
        Thread thread = Thread.ofPlatform().daemon().name(name).unstarted(() -> repeat(interval, name, chore));
        threads.add(thread);
        thread.start();
    }

    /** The chores that keep failing. One that only lacks the PBS server is not among them. */
    public List<Problem> problems() {
        return threads.stream().map(problems::get).filter(Objects::nonNull).toList();
    }

    public boolean isEnding() {
        return ending.getCount() == 0;
    }

    /** Lets each finish its turn, and starts no other. */
    public void end() {
        ending.countDown();
    }

    /** @param deadline by {@link System#nanoTime} */
    public void awaitEnd(long deadline) throws InterruptedException {
        for (Thread thread : threads) {
            thread.join(Duration.ofNanos(deadline - System.nanoTime()));
        }
    }

    @Override
    public void close() {
        end();
        threads.forEach(Thread::interrupt);
    }

    private void repeat(Duration interval, String name, Task chore) {
        String complaint = "";
        Optional<OngoingFailure> trouble = Optional.empty();
        Deadline tolerated = Deadline.after(TOLERANCE);
        while (true) {
            try {
                if (ending.await(interval.toNanos(), TimeUnit.NANOSECONDS)) {
                    return;
                }
                chore.run();
                complaint = "";
                trouble = Optional.empty();
            } catch (InterruptedException _) {
                return;
            } catch (IOException | RuntimeException | Error e) {
                if (!complaint.equals(e.toString()) && !isEnding()) {
                    LOG.error("{} failed, and is tried again: {}", name, e.toString());
                }
                complaint = e.toString();
                if (trouble.isEmpty()) {
                    tolerated = Deadline.after(TOLERANCE);
                }
                boolean outage = e instanceof ClusterException cluster && cluster.isOutage();
                trouble = outage ? Optional.empty() : OngoingFailure.after(trouble, OngoingFailure.describe(e));
            }
            if (trouble.isPresent() && tolerated.hasPassed()) {
                String message = "this background task has been failing since %s: %s"
                        .formatted(trouble.get().since(), trouble.get().cause());
                problems.put(Thread.currentThread(), new Problem(name, 0, message));
            } else {
                problems.remove(Thread.currentThread());
            }
        }
    }
}
