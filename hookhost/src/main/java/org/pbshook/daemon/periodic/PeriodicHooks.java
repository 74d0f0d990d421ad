package org.pbshook.daemon.periodic;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.pbshook.chain.Decision;
import org.pbshook.chain.HookChain;
import org.pbshook.chain.PeriodicTimer;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.daemon.spool.SpoolDispatcher;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Problem;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.settings.SiteEnvironment;

/** Runs each periodic hook when its timer is due, and applies the hook's changes through libpbs. */
public final class PeriodicHooks implements AutoCloseable {
    private static final int MAX_CONCURRENT_RUNS = 4;

    private final ExecutorService executor = Executors.newFixedThreadPool(
            MAX_CONCURRENT_RUNS, Thread.ofPlatform().daemon().name("periodic").factory());
    private final Path timerFile;
    private final SpoolDispatcher.Services services;
    private final LiveCluster cluster;
    private final SiteEnvironment environment;
    private final PeriodicTimer timer;

    /** @param timerFile where the last daemon saved its timers */
    public PeriodicHooks(
            Path timerFile, SpoolDispatcher.Services services, LiveCluster cluster, SiteEnvironment environment) {
        this.timerFile = timerFile;
        this.services = services;
        this.cluster = cluster;
        this.environment = environment;
        timer = new PeriodicTimer(services.hostFunctions().wakeups(), executor, this::run);
        timer.restore(timerFile);
    }

    /** @param isWaiting tells by its name whether a hook's timer must not run yet */
    public void startDueHooks(Predicate<String> isWaiting) {
        List<Hook> hooks = services.hooks().get().chain(EventType.PERIODIC).stream()
                .filter(hook -> !isWaiting.test(hook.name()))
                .toList();
        timer.tick(hooks, MonotonicClock.SYSTEM.nanoTime(), isPrime());
    }

    public List<Problem> problems() {
        return timer.problems();
    }

    /** Waits for the running hooks, and saves the timers for the next daemon. */
    public void finish(Deadline deadline) throws IOException, InterruptedException {
        executor.shutdown();
        executor.awaitTermination(deadline.left().toNanos(), TimeUnit.NANOSECONDS);
        timer.save(timerFile, MonotonicClock.SYSTEM.nanoTime());
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }

    /** A calendar that cannot be read must not stop the timer. The hooks that need it report the cause. */
    private Optional<Boolean> isPrime() {
        try {
            return Optional.of(environment.isPrime(Instant.now()));
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    private void run(Hook hook) {
        HookSet hooks = services.hooks().get();
        DecisionPublisher publisher = services.publisher();
        PolicyRun run = new PolicyRun(hook, services.hooks());
        Decision decision = new HookChain(
                        Event.periodic(), hooks.library(), run.guard(services.runner()), services.hostFunctions())
                .runAll(List.of(hook), cluster);
        if (run.isObsolete()) {
            return;
        }
        publisher.recordBackground(decision);
        try {
            cluster.apply(decision.changes()).forEach(refusal -> publisher.warn(hook.name(), refusal));
            if (decision.restartCycle()) {
                cluster.startCycle();
            }
        } catch (ClusterException e) {
            publisher.warn(hook.name(), "its changes were not all made: " + e.getMessage());
        }
    }
}
