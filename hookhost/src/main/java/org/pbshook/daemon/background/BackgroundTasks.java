package org.pbshook.daemon.background;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.OngoingFailure;
import org.pbshook.model.Problem;
import org.pbshook.process.Timers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tasks that repeat until they are stopped, each on a thread of its own. */
public final class BackgroundTasks implements AutoCloseable {
    public static final Duration TICK = Duration.ofMillis(100);

    /** A task counts as a problem once it has failed twice in a row, and for this long. */
    private static final Duration FAILURE_TOLERANCE = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(BackgroundTasks.class);

    private final List<RepeatedTask> tasks = new CopyOnWriteArrayList<>();
    private final List<ExecutorService> executors = new CopyOnWriteArrayList<>();
    private volatile boolean ending;

    @FunctionalInterface
    public interface Task {
        void run() throws IOException, InterruptedException;
    }

    /** A task that fails is tried again, and each new error is logged once. */
    public synchronized void repeat(Duration interval, String name, Task task) {
        if (!ending) {
            RepeatedTask repeated = new RepeatedTask(name, task);
            tasks.add(repeated);
            executors.add(Timers.repeat(name, interval, repeated));
        }
    }

    /** The tasks that keep failing, apart from those that fail only because the PBS server is down. */
    public List<Problem> problems() {
        return tasks.stream().flatMap(task -> task.problem.stream()).toList();
    }

    public boolean isEnding() {
        return ending;
    }

    /** Lets each task finish its current run, and starts no other run. */
    public synchronized void end() {
        ending = true;
        executors.forEach(ExecutorService::shutdown);
    }

    public void awaitEnd(Deadline deadline) throws InterruptedException {
        for (ExecutorService executor : executors) {
            executor.awaitTermination(deadline.left().toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    @Override
    public void close() {
        end();
        executors.forEach(ExecutorService::shutdownNow);
    }

    private final class RepeatedTask implements Runnable {
        private final String name;
        private final Task task;
        private String lastLogged = "";
        private Optional<OngoingFailure> failure = Optional.empty();
        private Deadline toleratedUntil = Deadline.after(FAILURE_TOLERANCE);
        private volatile Optional<Problem> problem = Optional.empty();

        RepeatedTask(String name, Task task) {
            this.name = name;
            this.task = task;
        }

        @Override
        public void run() {
            try {
                task.run();
                lastLogged = "";
                failure = Optional.empty();
            } catch (InterruptedException _) {
                return;
            } catch (IOException | RuntimeException | Error e) {
                recordFailure(e);
            }
            problem = failure.filter(_ -> toleratedUntil.hasPassed())
                    .map(ongoing -> new Problem(
                            name,
                            0,
                            "this background task has been failing since %s: %s"
                                    .formatted(ongoing.formattedStart(), ongoing.cause())));
        }

        private void recordFailure(Throwable error) {
            if (!lastLogged.equals(error.toString()) && !ending) {
                LOG.error("{} failed, and is tried again: {}", name, error.toString());
            }
            lastLogged = error.toString();
            if (failure.isEmpty()) {
                toleratedUntil = Deadline.after(FAILURE_TOLERANCE);
            }
            boolean outage = error instanceof ClusterException cluster && cluster.isOutage();
            failure =
                    outage ? Optional.empty() : OngoingFailure.startOrContinue(failure, OngoingFailure.describe(error));
        }
    }
}
