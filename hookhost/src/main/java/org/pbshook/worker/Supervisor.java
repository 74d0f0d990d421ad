package org.pbshook.worker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.pbshook.hooks.Library;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.runtime.Runner;
import org.pbshook.script.CompileError;
import org.pbshook.script.Invocation;
import org.pbshook.script.Script;
import org.pbshook.wire.Message;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one worker running. When it is lost, the next is started at once. Callers take turns. */
public final class Supervisor implements Runner, AutoCloseable {
    /** How long an event waits for a worker that is still starting. */
    private static final Duration READY_TIME = Duration.ofSeconds(10);
    /** The most that a run can take beyond its alarm. */
    public static final Duration OVERHEAD = READY_TIME.plus(Worker.GRACE);

    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final int WARM_UP_ROUNDS = 10_000;
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final Set<Script.Language> LANGUAGES = Set.of(Script.Language.values());

    private final Launch launch;
    private final AtomicLong restarts;
    private final ReentrantLock turn = new ReentrantLock(true);
    private volatile CompletableFuture<Worker> worker;
    private volatile Set<ObjectKind> kept = Set.of();
    private volatile boolean closed;

    /** @param restarts counts the workers that were lost */
    public Supervisor(Launch launch, AtomicLong restarts) {
        this.launch = launch;
        this.restarts = restarts;
        this.worker = start();
    }

    public void awaitReady() throws IOException {
        ready(PATIENCE);
    }

    /** Only before events are taken. A successor goes without, since the server may be waiting for it. */
    public void warmUp(Set<Script.Language> languages, Duration time) throws IOException {
        WarmUp.run(this, languages, WARM_UP_ROUNDS, time);
    }

    public Optional<CompileError> check(Script script) {
        try {
            awaitReady();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        turn.lock();
        try {
            return ready(READY_TIME).check(script);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            turn.unlock();
        }
    }

    /**
     * Has this worker and its successors keep these kinds of object in their view.
     *
     * @param now whether to wait until they are loaded, which is safe only while the server cannot be waiting for us
     */
    public void keep(Set<ObjectKind> kinds, boolean now) throws IOException {
        if (!kinds.equals(kept)) {
            kept = kinds;
            turn.lock();
            try {
                ready(READY_TIME).keep(new Message.Keep(kinds, now));
            } finally {
                turn.unlock();
            }
        }
    }

    @Override
    public Outcome run(Script script, Library library, Duration alarm, Invocation invocation) {
        turn.lock();
        try {
            return ready(launch.background() ? PATIENCE : READY_TIME).run(script, library, alarm, invocation);
        } catch (IOException e) {
            return Outcome.failed(Verdict.Cause.CRASH, e.getMessage());
        } finally {
            turn.unlock();
            replaceIfLost();
        }
    }

    /** Also finds a worker that was killed while idle, before an event has to wait for its successor. */
    public void tend() {
        if (!worker.isCompletedExceptionally()) {
            replaceIfLost();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        worker.thenAccept(Worker::close);
    }

    private Worker ready(Duration wait) throws IOException {
        replaceIfLost();
        try {
            return worker.get(wait.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw new IOException(e.getCause().getMessage(), e);
        } catch (TimeoutException e) {
            throw new IOException("no worker was ready within " + wait.toSeconds() + " s", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while waiting for a worker", e);
        }
    }

    private synchronized void replaceIfLost() {
        if (!closed
                && worker.isDone()
                && (worker.isCompletedExceptionally() || !worker.resultNow().isAlive())) {
            LOG.warn("starting a new worker in place of one that was lost");
            worker.thenAccept(Worker::close);
            restarts.incrementAndGet();
            worker = start();
        }
    }

    private CompletableFuture<Worker> start() {
        CompletableFuture<Worker> started = new CompletableFuture<>();
        Thread.ofPlatform().daemon().name("worker-start").start(() -> {
            Worker fresh = null;
            try {
                fresh = new Worker(launch);
                WarmUp.run(fresh, LANGUAGES, 1, Duration.ZERO);
                if (!launch.background()) {
                    fresh.keep(new Message.Keep(kept, false));
                }
                started.complete(fresh);
            } catch (IOException | RuntimeException e) {
                Optional.ofNullable(fresh).ifPresent(Worker::close);
                started.completeExceptionally(e);
            }
        });
        return started;
    }
}
