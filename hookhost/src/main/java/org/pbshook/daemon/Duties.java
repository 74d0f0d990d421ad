package org.pbshook.daemon;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.pbshook.dispatch.Chain;
import org.pbshook.dispatch.Decision;
import org.pbshook.fairshare.host.LiveFairshare;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookSet;
import org.pbshook.hooks.Problem;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.policy.Surroundings;

/** What only one daemon may do at a time: the spool, the periodic hooks and the ledger's upkeep. */
final class Duties implements AutoCloseable {
    private static final int PERIODIC_AT_ONCE = 4;

    private final Chores chores = new Chores();
    private final ExecutorService periodic = Executors.newFixedThreadPool(
            PERIODIC_AT_ONCE, Thread.ofPlatform().daemon().name("periodic").factory());
    private final PeriodicTimer timer;
    private final StateDirectory state;
    private final SpoolReader.Services services;
    private final LiveCluster cluster;
    private final Surroundings surroundings;
    private final List<SpoolReader> readers;

    Duties(
            StateDirectory state,
            SpoolReader.Services services,
            LiveCluster cluster,
            Surroundings surroundings,
            LiveFairshare fairshare,
            Registrar registrar)
            throws IOException {
        this.state = state;
        this.services = services;
        this.cluster = cluster;
        this.surroundings = surroundings;
        readers = List.of(
                SpoolReader.start(state.spool(), services, chores, RetryQueue.Pace.USUAL),
                AccountingFeed.start(state, registrar, services, chores));
        timer = new PeriodicTimer(services.extensions().wakeups(), periodic, this::runPeriodic);
        timer.resume(state.timers());
        chores.every(Chores.TICK, "timer", () -> timer.tick(chain(EventType.PERIODIC), System.nanoTime(), isPrime()));
        chores.every(
                Chores.TICK,
                "fairshare",
                () -> fairshare.tend(!chain(EventType.JOBOBIT).isEmpty()));
        chores.every(Chores.TICK, "accounts", fairshare::tendAccounts);
        chores.every(Duration.ofSeconds(1), "reserve", new Reserve(state.reserve())::tend);
    }

    /** @throws IOException if the files are from a newer release */
    static void requireReadable(StateDirectory state) throws IOException {
        for (Path spool : Backlog.spools(state)) {
            Progress.requireReadable(spool);
        }
        AccountingFeed.positionIn(AccountingFeed.directoryIn(state)).read();
        PeriodicTimer.stored(state.timers()).read();
    }

    /** What is wrong with the background work now. This waits for no hook, and does not ask the server. */
    List<Problem> problems() {
        return Stream.of(
                        readers.stream().flatMap(reader -> reader.problems().stream()),
                        chores.problems().stream(),
                        timer.problems().stream(),
                        new Reserve(state.reserve()).problem().stream())
                .flatMap(problems -> problems)
                .toList();
    }

    /** Starts nothing new. */
    void end() {
        chores.end();
    }

    /** Waits for what is running, and leaves the timers for the next daemon. */
    void awaitEnd(long deadline) throws IOException, InterruptedException {
        chores.awaitEnd(deadline);
        periodic.shutdown();
        periodic.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        timer.leave(state.timers(), System.nanoTime());
    }

    @Override
    public void close() {
        chores.close();
        periodic.shutdownNow();
    }

    private List<Hook> chain(EventType event) {
        return services.hooks().get().chain(event);
    }

    /** A calendar that cannot be read must not stop the timer. The hooks that need it report the cause. */
    private Optional<Boolean> isPrime() {
        try {
            return Optional.of(surroundings.isPrime(Instant.now()));
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    private void runPeriodic(Hook hook) {
        HookSet hooks = services.hooks().get();
        Journal journal = services.journal();
        PolicyRun run = new PolicyRun(hook, services.hooks());
        Decision decision = new Chain(
                        Event.periodic(), hooks.library(), run.guard(services.runner()), services.extensions())
                .through(List.of(hook), cluster);
        if (run.isObsolete()) {
            return;
        }
        journal.recordBackground(decision);
        try {
            cluster.apply(decision.changes()).forEach(refusal -> journal.warn(hook.name(), refusal));
            if (decision.restartCycle()) {
                cluster.startCycle();
            }
        } catch (ClusterException e) {
            journal.warn(hook.name(), "its changes were not all made: " + e.getMessage());
        }
    }
}
