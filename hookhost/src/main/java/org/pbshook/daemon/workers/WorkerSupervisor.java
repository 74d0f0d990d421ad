package org.pbshook.daemon.workers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.CacheReport;
import org.pbshook.protocol.Message;
import org.pbshook.script.CompileError;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one worker running, and after trouble a spare. Callers take turns. */
public final class WorkerSupervisor implements Runner, AutoCloseable {
    /** For how long after a worker was started the server may be made to wait for it. */
    private static final Duration READY_TIME = Duration.ofSeconds(30);
    /** A spare takes memory, so there is one only for this long after a worker was lost. */
    private static final Duration WARY_TIME = Duration.ofHours(1);

    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Duration REPORT_WAIT = Duration.ofMillis(200);
    private static final String NO_WORKER = "it could not be run: ";
    private static final int WARM_UP_ROUNDS = 10_000;
    private static final int SPARE_ROUNDS = 2000;
    private static final int BURST = 50;
    private static final Logger LOG = LoggerFactory.getLogger(WorkerSupervisor.class);
    private static final Set<Script.Language> LANGUAGES = Set.of(Script.Language.values());
    private static final AtomicLong STARTS = new AtomicLong();
    private static final Executor STARTER =
            work -> Thread.ofPlatform().daemon().name("worker-start").start(work);

    private final AtomicLong restarts;
    private final ReentrantLock turn = new ReentrantLock(true);
    private volatile WorkerLaunch launch;
    private volatile CompletableFuture<Hired> current;
    private volatile long hiredAt = System.nanoTime();
    private volatile Set<ObjectKind> kept = Set.of();
    private volatile Set<Script.Language> languages = Set.of();
    private volatile long runStart;
    private volatile boolean hurry;
    private volatile boolean reliefDue;
    private volatile boolean closed;
    private @Nullable CompletableFuture<Hired> spare;
    private long waryUntil = System.nanoTime();
    private Optional<String> flaw = Optional.empty();

    private record Hired(WorkerProcess worker, LeftoverMonitor leftovers) {}

    @FunctionalInterface
    private interface Preparation {
        void prepare(WorkerProcess worker) throws IOException;
    }

    /** @param restarts counts the workers that were lost */
    public WorkerSupervisor(WorkerLaunch launch, AtomicLong restarts) {
        this.launch = launch;
        this.restarts = restarts;
        this.current = employ(start());
    }

    /** Whether a run failed before its hook had started, which is then not to blame. */
    public static boolean foundNoWorker(Outcome outcome) {
        return outcome.verdict() instanceof Verdict.Failed failed
                && failed.cause() == Verdict.Cause.CRASH
                && failed.detail().startsWith(NO_WORKER);
    }

    public void awaitReady() throws IOException {
        ready(PATIENCE.toNanos());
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
            return ready(0).check(script);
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
        kept = kinds;
        awaitReady();
        turn.lock();
        try {
            ready(0).keep(new Message.KeepCached(kinds, now));
        } finally {
            turn.unlock();
        }
    }

    /** Asks the worker about its view. Empty if there is no worker just now, or if it stays busy. */
    public Optional<CacheReport> cacheReport() {
        try {
            takeTurn(REPORT_WAIT.toNanos());
            try {
                return Optional.of(ready(0).cacheReport());
            } finally {
                turn.unlock();
            }
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    /** If the server is waiting, any wait for the worker is taken out of the alarm. */
    @Override
    public Outcome run(Script script, Library library, Duration alarm, Invocation invocation) {
        long start = System.nanoTime();
        boolean awaited = !launch.background();
        long deadline = start + (awaited ? alarm : PATIENCE).toNanos();
        try {
            takeTurn(deadline - start);
            try {
                runStart = start;
                if (reliefDue) {
                    relieve();
                }
                replaceIfLost();
                long limit =
                        awaited ? Math.min(deadline - start, hiredAt + READY_TIME.toNanos() - start) : deadline - start;
                WorkerProcess worker = ready(start + limit - System.nanoTime());
                Duration left = awaited ? Duration.ofNanos(deadline - System.nanoTime()) : alarm;
                return worker.run(script, library, left, invocation);
            } finally {
                turn.unlock();
                replaceIfLost();
            }
        } catch (IOException e) {
            return Outcome.failed(Verdict.Cause.CRASH, NO_WORKER + e.getMessage());
        }
    }

    /**
     * Says what the hooks need of a worker. One that has to start compiling is replaced, once its successor is warm.
     *
     * @param used the languages in which to warm a spare up
     */
    public synchronized void expect(Set<Script.Language> used, boolean compiling) {
        languages = used;
        if (compiling && !launch.compiling()) {
            launch = launch.compiling(true);
            dismissSpare();
            flaw = Optional.of("by one that compiles");
        }
    }

    /** Replaces a worker that was killed while idle, or that has a flaw, before an event has to wait. */
    public synchronized void tend() {
        if (!current.isCompletedExceptionally()) {
            replaceIfLost();
        }
        if (current.state() != CompletableFuture.State.SUCCESS || closed) {
            return;
        }
        hurry &= flaw.isPresent();
        // While a hook runs, its own threads may compute as they like.
        if (flaw.isEmpty() && (!turn.isLocked() || System.nanoTime() - runStart < LeftoverMonitor.INTERVAL.toNanos())) {
            flaw = current.resultNow().leftovers().excess().map("in which hooks have left "::concat);
            hurry |= flaw.isPresent();
        }
        if (flaw.isEmpty() && System.nanoTime() - waryUntil >= 0) {
            dismissSpare();
        } else if (spare == null && !launch.background()) {
            spare = start().thenApplyAsync(hired -> prepared(hired, this::warmUpSpare), STARTER);
        }
        if (flaw.isPresent() && spare != null && isLost(spare)) {
            LOG.warn("keeping a worker, since its successor did not start");
            dismissSpare();
            flaw = Optional.empty();
        }
        reliefDue = flaw.isPresent() && (spare == null || spare.isDone());
        if (reliefDue && turn.tryLock()) {
            try {
                relieve();
            } finally {
                turn.unlock();
            }
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        dismiss(current);
        dismissSpare();
    }

    private void takeTurn(long nanos) throws IOException {
        try {
            if (!turn.tryLock(nanos, TimeUnit.NANOSECONDS)) {
                throw new IOException("its worker was busy");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while waiting for a worker", e);
        }
    }

    private WorkerProcess ready(long nanos) throws IOException {
        replaceIfLost();
        try {
            return current.get(nanos, TimeUnit.NANOSECONDS).worker();
        } catch (ExecutionException e) {
            throw new IOException(e.getCause().getMessage(), e);
        } catch (TimeoutException e) {
            throw new IOException("no worker was ready in time", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while waiting for a worker", e);
        }
    }

    private void replaceIfLost() {
        if (isLost(current)) {
            synchronized (this) {
                if (!closed && isLost(current)) {
                    restarts.incrementAndGet();
                    waryUntil = System.nanoTime() + WARY_TIME.toNanos();
                    replace("that was lost");
                }
            }
        }
    }

    /** The caller must have the turn. */
    private synchronized void relieve() {
        if (reliefDue && !closed) {
            replace(flaw.orElseThrow());
        }
    }

    private void replace(String which) {
        LOG.warn("replacing a worker {}", which);
        dismiss(current);
        hurry = true;
        current = employ(spare == null || isLost(spare) ? start() : spare);
        hiredAt = System.nanoTime();
        spare = null;
        flaw = Optional.empty();
        reliefDue = false;
    }

    private void dismissSpare() {
        Optional.ofNullable(spare).ifPresent(WorkerSupervisor::dismiss);
        spare = null;
        reliefDue = false;
    }

    /** In short bursts, since an event may come to wait for it. */
    private void warmUpSpare(WorkerProcess worker) throws IOException {
        // Its view loads meanwhile, so that no event has to load it.
        worker.keep(new Message.KeepCached(kept, false));
        for (int done = 0; done < SPARE_ROUNDS && !hurry && !closed; done += BURST) {
            WarmUp.run(worker, languages, BURST, Duration.ofMillis(100));
        }
    }

    private static boolean isLost(CompletableFuture<Hired> hired) {
        return hired.isDone()
                && (hired.isCompletedExceptionally()
                        || !hired.resultNow().worker().isAlive());
    }

    private static void dismiss(CompletableFuture<Hired> hired) {
        hired.thenAccept(started -> started.worker().close());
    }

    private CompletableFuture<Hired> employ(CompletableFuture<Hired> started) {
        return launch.background()
                ? started
                : started.thenApplyAsync(
                        hired -> prepared(hired, worker -> worker.keep(new Message.KeepCached(kept, false))), STARTER);
    }

    private CompletableFuture<Hired> start() {
        return CompletableFuture.supplyAsync(
                () -> prepared(
                        hire(),
                        worker -> WarmUp.run(worker, languages.isEmpty() ? LANGUAGES : languages, 1, Duration.ZERO)),
                STARTER);
    }

    private Hired hire() {
        // Two daemons share the directory while one takes over.
        Path socket = launch.directory()
                .resolve(".w%d.%d".formatted(ProcessHandle.current().pid(), STARTS.incrementAndGet()));
        AtomicLong pid = new AtomicLong();
        try {
            WorkerProcess worker = new WorkerProcess(socket, launch.memoryMb(), path -> {
                Process process = launch.start(path);
                pid.set(process.pid());
                return process;
            });
            return new Hired(worker, new LeftoverMonitor(pid.get()));
        } catch (IOException e) {
            throw new CompletionException(e);
        }
    }

    private static Hired prepared(Hired hired, Preparation preparation) {
        try {
            preparation.prepare(hired.worker());
            return hired;
        } catch (IOException | RuntimeException e) {
            hired.worker().close();
            throw new CompletionException(e);
        }
    }
}
