package org.pbshook.daemon.workers;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Deadline;
import org.pbshook.model.MonotonicClock;
import org.pbshook.protocol.CacheHints;
import org.pbshook.script.Script;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state machine of one supervised worker: it starts the worker, replaces a worker that is lost, and recycles one
 * that is unfit. The worker that answers the server has a warm spare for a while after a loss.
 */
final class WorkerLifecycle implements AutoCloseable {
    /** For how long after a worker was started the server may be made to wait for it. */
    static final Duration READY_TIMEOUT = Duration.ofSeconds(30);

    /** A spare takes memory, so there is one only for this long after a worker was lost. */
    static final Duration SPARE_TIME = Duration.ofHours(1);

    private static final int SPARE_WARM_UP_ROUNDS = 600;
    private static final int ROUNDS_PER_BURST = 50;
    private static final Duration BURST_TIME = Duration.ofMillis(100);
    private static final Logger LOG = LoggerFactory.getLogger(WorkerLifecycle.class);

    enum State {
        /** The worker's process, interpreters or cache are being started. */
        STARTING,
        /** The next caller that needs a worker starts another. */
        START_FAILED,
        SERVING,
        /** The worker is to be recycled, and serves until its successor has started. */
        AWAITING_SUCCESSOR,
        /** The worker is replaced as soon as no hook is running in it. */
        RECYCLE_DUE,
        /** The worker's process has ended. */
        LOST,
        CLOSED
    }

    /** @param skipWarmUp set to end the spare's warm-up early */
    private record Spare(CompletableFuture<Worker> worker, AtomicBoolean skipWarmUp) {}

    @FunctionalInterface
    private interface Preparation {
        void prepare(Worker worker) throws IOException;
    }

    private final Worker.Factory factory;
    private final Executor executor;
    private final MonotonicClock clock;
    private final AtomicLong restarts;
    private final WorkerLaunch launch;
    private volatile CacheHints cacheHints = CacheHints.NONE;
    private volatile Set<Script.Language> languages = Set.of();
    private volatile CompletableFuture<Worker> active;
    private volatile Deadline readyDeadline;
    private volatile @Nullable Spare spare;
    /** Why the active worker is to be recycled. */
    private volatile @Nullable String recycling;

    private volatile boolean closed;
    private Deadline keepSpareUntil;

    /**
     * @param executor starts and warms up workers
     * @param restarts counts the workers that were lost
     */
    WorkerLifecycle(
            WorkerLaunch launch, Worker.Factory factory, Executor executor, MonotonicClock clock, AtomicLong restarts) {
        this.launch = launch;
        this.factory = factory;
        this.executor = executor;
        this.clock = clock;
        this.restarts = restarts;
        keepSpareUntil = clock.after(Duration.ZERO);
        readyDeadline = clock.after(READY_TIMEOUT);
        active = withCache(start());
    }

    State state() {
        CompletableFuture<Worker> worker = active;
        if (closed) {
            return State.CLOSED;
        }
        if (!worker.isDone()) {
            return State.STARTING;
        }
        if (isLost(worker)) {
            return worker.isCompletedExceptionally() ? State.START_FAILED : State.LOST;
        }
        if (recycling == null) {
            return State.SERVING;
        }
        Spare successor = spare;
        boolean successorReady = successor != null && successor.worker().isDone() && !isLost(successor.worker());
        return isBackground() || successorReady ? State.RECYCLE_DUE : State.AWAITING_SUCCESSOR;
    }

    boolean isBackground() {
        return launch.background();
    }

    MonotonicClock clock() {
        return clock;
    }

    /** When the server stops waiting for the active worker to start. */
    Deadline readyDeadline() {
        return readyDeadline;
    }

    /** The worker to use now, which may still be starting. */
    CompletableFuture<Worker> activeWorker() {
        replaceIfLost();
        return active;
    }

    /** Sets what later workers load into their cache. */
    void setCacheHints(CacheHints hints) {
        cacheHints = hints;
    }

    /** Sets the languages in which later workers are warmed up. */
    void setLanguages(Set<Script.Language> used) {
        languages = used;
    }

    /**
     * Makes the transitions that no event has to wait for.
     *
     * @param checkLeftovers false during a long run, in which a hook's own threads may compute as they like
     */
    synchronized void maintain(boolean checkLeftovers) {
        switch (state()) {
            case STARTING, START_FAILED, RECYCLE_DUE, CLOSED -> {}
            case LOST -> replaceIfLost();
            case AWAITING_SUCCESSOR -> maintainSpare();
            case SERVING -> {
                Optional<String> excess = checkLeftovers ? active.resultNow().excessLeftovers() : Optional.empty();
                excess.ifPresent(what -> recycling = "in which hooks have left " + what);
                maintainSpare();
            }
        }
    }

    void replaceIfLost() {
        // This is on every run's path, so the usual case takes no lock.
        if (isLost(active)) {
            synchronized (this) {
                if (!closed && isLost(active)) {
                    restarts.incrementAndGet();
                    keepSpareUntil = clock.after(SPARE_TIME);
                    replace("that was lost");
                }
            }
        }
    }

    /** Only while no hook is running in the worker. */
    void recycleIfDue() {
        if (recycling != null) {
            synchronized (this) {
                String due = recycling;
                if (due != null && state() == State.RECYCLE_DUE) {
                    replace(due);
                }
            }
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        active.thenAccept(Worker::close);
        stopSpare();
    }

    private void maintainSpare() {
        String planned = recycling;
        if (isBackground() || (planned == null && keepSpareUntil.hasPassed())) {
            stopSpare();
            return;
        }
        Spare current = spare == null ? startSpare() : spare;
        spare = current;
        if (planned != null && isLost(current.worker())) {
            LOG.warn("keeping a worker, since its successor did not start");
            stopSpare();
            recycling = null;
        } else if (planned != null) {
            // The unfit worker slows every hook meanwhile.
            current.skipWarmUp().set(true);
        }
    }

    private void replace(String which) {
        LOG.warn("replacing a worker {}", which);
        active.thenAccept(Worker::close);
        Spare successor = spare;
        spare = null;
        recycling = null;
        readyDeadline = clock.after(READY_TIMEOUT);
        if (successor == null || isLost(successor.worker())) {
            active = withCache(start());
        } else {
            successor.skipWarmUp().set(true);
            active = withCache(successor.worker());
        }
    }

    private void stopSpare() {
        Spare stopped = spare;
        spare = null;
        if (stopped != null) {
            stopped.skipWarmUp().set(true);
            stopped.worker().thenAccept(Worker::close);
        }
    }

    /** Warms the spare up in short bursts, since an event may come to wait for it. */
    private Spare startSpare() {
        AtomicBoolean skipWarmUp = new AtomicBoolean();
        CompletableFuture<Worker> warm = prepare(withCache(start()), worker -> {
            for (int done = 0; done < SPARE_WARM_UP_ROUNDS && !skipWarmUp.get(); done += ROUNDS_PER_BURST) {
                WarmUp.run(worker, languages, ROUNDS_PER_BURST, BURST_TIME);
            }
        });
        return new Spare(warm, skipWarmUp);
    }

    /** Starts a process and its interpreters. */
    private CompletableFuture<Worker> start() {
        CompletableFuture<Worker> started = CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return factory.start(launch);
                    } catch (IOException e) {
                        throw new CompletionException(e);
                    }
                },
                executor);
        return prepare(
                started,
                worker -> WarmUp.run(
                        worker, languages.isEmpty() ? Set.of(Script.Language.values()) : languages, 1, Duration.ZERO));
    }

    /** The cache loads in the background, so that no event has to load it. A background worker has no cache. */
    private CompletableFuture<Worker> withCache(CompletableFuture<Worker> started) {
        return isBackground() ? started : prepare(started, worker -> worker.keepCached(cacheHints, false));
    }

    private CompletableFuture<Worker> prepare(CompletableFuture<Worker> started, Preparation preparation) {
        return started.thenApplyAsync(
                worker -> {
                    try {
                        preparation.prepare(worker);
                        return worker;
                    } catch (IOException | RuntimeException e) {
                        worker.close();
                        throw new CompletionException(e);
                    }
                },
                executor);
    }

    private static boolean isLost(CompletableFuture<Worker> worker) {
        return worker.isDone()
                && (worker.isCompletedExceptionally() || !worker.resultNow().isAlive());
    }
}
