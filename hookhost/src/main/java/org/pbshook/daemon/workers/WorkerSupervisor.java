package org.pbshook.daemon.workers;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.pbshook.model.Deadline;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.OngoingFailure;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.CacheHints;
import org.pbshook.protocol.CacheReport;
import org.pbshook.script.CompileError;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;

/** Lets callers take turns with the worker that a {@link WorkerLifecycle} keeps running. Every wait has a limit. */
public final class WorkerSupervisor implements Runner, AutoCloseable {
    /** The longest wait for a worker when the server is not waiting. */
    private static final Duration BACKGROUND_TIMEOUT = Duration.ofMinutes(3);

    private static final Duration CACHE_REPORT_TIMEOUT = Duration.ofMillis(200);
    private static final int WARM_UP_ROUNDS = 2000;

    private final WorkerLifecycle lifecycle;
    private final MonotonicClock clock;
    private final ReentrantLock inUse = new ReentrantLock(true);

    /** When the run in progress becomes so long that the threads it starts cannot be told from leftovers. */
    private volatile Deadline longRunFrom;

    @FunctionalInterface
    private interface Request<T> {
        T sendTo(Worker worker) throws IOException;
    }

    /** @param restarts counts the workers that were lost */
    public WorkerSupervisor(WorkerLaunch launch, AtomicLong restarts) {
        this(new WorkerLifecycle(
                launch,
                WorkerProcess::start,
                work -> Thread.ofPlatform().daemon().name("worker-start").start(work),
                MonotonicClock.SYSTEM,
                restarts));
    }

    WorkerSupervisor(WorkerLifecycle lifecycle) {
        this.lifecycle = lifecycle;
        clock = lifecycle.clock();
        longRunFrom = clock.after(Duration.ZERO);
    }

    boolean isStarting() {
        return lifecycle.state() == WorkerLifecycle.State.STARTING;
    }

    public void awaitReady() throws IOException {
        awaitWorker(BACKGROUND_TIMEOUT);
    }

    /** Only before the daemon takes events. A later worker is not warmed up so, since the server may be waiting. */
    public void warmUp(Set<Script.Language> languages, Duration time) throws IOException {
        WarmUp.run(this::start, languages, WARM_UP_ROUNDS, time);
    }

    public Optional<CompileError> check(Script script) {
        try {
            return whenReady(worker -> worker.check(script));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Applies {@link Worker#keepCached} to this worker and to its successors. */
    public void keepCached(CacheHints hints, boolean awaitLoad) throws IOException {
        lifecycle.setCacheHints(hints);
        whenReady(worker -> {
            worker.keepCached(hints, awaitLoad);
            return hints;
        });
    }

    /** Empty if there is no worker just now, or if the worker stays busy. */
    public Optional<CacheReport> cacheReport() {
        try {
            acquire(CACHE_REPORT_TIMEOUT);
            return Optional.of(sendAndRelease(Worker::cacheReport));
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    @Override
    public Outcome run(Script script, Library library, Duration alarm, Invocation invocation) {
        try (RunningChain chain = start(ChainRequest.ofOne(script, library, alarm, invocation))) {
            return chain.next(invocation.functions()).outcome();
        }
    }

    /**
     * The caller has the worker to itself until it closes the chain. If the server is waiting, any wait for the worker is
     * taken out of the first hook's alarm.
     */
    public RunningChain start(ChainRequest request) {
        boolean serverWaits = !lifecycle.isBackground();
        long start = clock.nanoTime();
        Deadline deadline = serverWaits
                ? clock.after(request.hooks().getFirst().alarm()).orEarlier(clock.after(request.limit()))
                : clock.after(BACKGROUND_TIMEOUT);
        try {
            acquire(deadline.left());
            try {
                longRunFrom = clock.after(LeftoverMonitor.INTERVAL);
                lifecycle.recycleIfDue();
                lifecycle.replaceIfLost();
                Worker worker =
                        awaitWorker((serverWaits ? deadline.orEarlier(lifecycle.readyDeadline()) : deadline).left());
                return new ExclusiveChain(worker.start(request, serverWaits ? start : clock.nanoTime()));
            } catch (IOException | RuntimeException e) {
                release();
                throw e;
            }
        } catch (IOException e) {
            Verdict.Failed failure =
                    new Verdict.Failed(Verdict.Cause.NO_WORKER, "it could not be run: " + e.getMessage());
            return _ -> RunningChain.Result.failed(failure);
        }
    }

    /** Sets the languages in which later workers are warmed up. */
    public void setLanguages(Set<Script.Language> languages) {
        lifecycle.setLanguages(languages);
    }

    /** Replaces a worker that was killed while idle, or that is due for recycling, before an event has to wait. */
    public void maintain() {
        lifecycle.maintain(!inUse.isLocked() || !longRunFrom.hasPassed());
        if (lifecycle.state() == WorkerLifecycle.State.RECYCLE_DUE && inUse.tryLock()) {
            try {
                lifecycle.recycleIfDue();
            } finally {
                inUse.unlock();
            }
        }
    }

    @Override
    public void close() {
        lifecycle.close();
    }

    private final class ExclusiveChain implements RunningChain {
        private final RunningChain chain;

        ExclusiveChain(RunningChain chain) {
            this.chain = chain;
        }

        @Override
        public Result next(HostCalls functions) {
            longRunFrom = clock.after(LeftoverMonitor.INTERVAL);
            return chain.next(functions);
        }

        @Override
        public void close() {
            chain.close();
            release();
        }
    }

    private void release() {
        inUse.unlock();
        lifecycle.replaceIfLost();
    }

    private <T> T whenReady(Request<T> request) throws IOException {
        awaitReady();
        inUse.lock();
        return sendAndRelease(request);
    }

    private <T> T sendAndRelease(Request<T> request) throws IOException {
        try {
            return request.sendTo(awaitWorker(Duration.ZERO));
        } finally {
            inUse.unlock();
        }
    }

    private void acquire(Duration timeout) throws IOException {
        try {
            if (!inUse.tryLock(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new IOException("its worker was busy");
            }
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    private Worker awaitWorker(Duration timeout) throws IOException {
        try {
            return lifecycle.activeWorker().get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw new IOException(OngoingFailure.describe(requireNonNullElse(e.getCause(), e)), e);
        } catch (TimeoutException e) {
            throw new IOException("no worker was ready in time", e);
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    private static IOException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new IOException("interrupted while waiting for a worker", cause);
    }
}
