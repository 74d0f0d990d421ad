package org.pbshook.daemon.workers;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.pbshook.model.Deadline;
import org.pbshook.model.Outcome;
import org.pbshook.script.CompileError;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;

/**
 * Workers for background hooks. Each run has a process to itself, so a slow or bad hook never touches another's run.
 * One worker stays; the others exist only while runs overlap.
 */
public final class WorkerPool implements Runner, AutoCloseable {
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(5);
    private static final long START_POLL_MILLIS = 20;

    /** Most runs are over in less time than a further worker takes to start, and each worker takes 250 MB. */
    private static final Duration WAIT_BEFORE_GROWING = Duration.ofSeconds(1);

    private final Supplier<WorkerSupervisor> factory;
    private final Set<WorkerSupervisor> supervisors = new HashSet<>();
    /** The most recently used worker comes first. */
    private final Deque<Idle> idle = new ArrayDeque<>();

    private record Idle(WorkerSupervisor supervisor, Deadline expiry) {}

    public WorkerPool(Supplier<WorkerSupervisor> factory) {
        this.factory = factory;
    }

    @Override
    public Outcome run(Script script, Library library, Duration alarm, Invocation invocation) {
        WorkerSupervisor supervisor = acquire();
        try {
            return supervisor.run(script, library, alarm, invocation);
        } finally {
            release(supervisor);
        }
    }

    public Optional<CompileError> check(Script script) {
        WorkerSupervisor supervisor = acquire();
        try {
            return supervisor.check(script);
        } finally {
            release(supervisor);
        }
    }

    /** @param wanted whether there are background hooks, for which a worker should stand ready */
    public synchronized void maintain(boolean wanted) {
        if (wanted && supervisors.isEmpty()) {
            addWorker();
        }
        idle.forEach(waiting -> waiting.supervisor().maintain());
        Idle oldest = idle.peekLast();
        if (oldest != null
                && (supervisors.size() > 1 || !wanted)
                && oldest.expiry().hasPassed()) {
            supervisors.remove(idle.removeLast().supervisor());
            oldest.supervisor().close();
        }
    }

    @Override
    public synchronized void close() {
        supervisors.forEach(WorkerSupervisor::close);
    }

    /** Starts another worker if all stay busy, but takes a busy one that becomes free before the new one is ready. */
    private synchronized WorkerSupervisor acquire() {
        Deadline grow = Deadline.after(WAIT_BEFORE_GROWING);
        while (true) {
            if (supervisors.isEmpty() || (idle.isEmpty() && grow.hasPassed())) {
                addWorker();
            }
            for (Idle candidate : idle) {
                // An interrupted run fails in any supervisor.
                if (!candidate.supervisor().isStarting()
                        || Thread.currentThread().isInterrupted()) {
                    idle.remove(candidate);
                    return candidate.supervisor();
                }
            }
            if (!idle.isEmpty()) {
                grow = Deadline.after(WAIT_BEFORE_GROWING);
            }
            awaitRelease();
        }
    }

    private void awaitRelease() {
        try {
            wait(START_POLL_MILLIS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private void addWorker() {
        WorkerSupervisor supervisor = factory.get();
        supervisors.add(supervisor);
        idle.addLast(new Idle(supervisor, Deadline.after(IDLE_TIMEOUT)));
    }

    private synchronized void release(WorkerSupervisor supervisor) {
        idle.addFirst(new Idle(supervisor, Deadline.after(IDLE_TIMEOUT)));
        notifyAll();
    }
}
