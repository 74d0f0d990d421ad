package org.pbshook.daemon.lifecycle;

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
import org.pbshook.chain.Decision;
import org.pbshook.chain.HookChain;
import org.pbshook.chain.PeriodicTimer;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.answer.ForwarderRegistrar;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.daemon.periodic.PolicyRun;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.daemon.spool.AccountingFeed;
import org.pbshook.daemon.spool.Backlog;
import org.pbshook.daemon.spool.RetryQueue;
import org.pbshook.daemon.spool.SpoolBallast;
import org.pbshook.daemon.spool.SpoolDispatcher;
import org.pbshook.daemon.spool.SpoolProgress;
import org.pbshook.functions.fairshare.LiveFairshare;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.Problem;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.settings.SiteEnvironment;

/** What only one daemon may do at a time: the spool, the periodic hooks and the ledger's upkeep. */
final class ActiveServices implements AutoCloseable {
    private static final int PERIODIC_AT_ONCE = 4;

    private final BackgroundTasks tasks = new BackgroundTasks();
    private final ExecutorService periodic = Executors.newFixedThreadPool(
            PERIODIC_AT_ONCE, Thread.ofPlatform().daemon().name("periodic").factory());
    private final PeriodicTimer timer;
    private final StateDirectory state;
    private final SpoolDispatcher.Services services;
    private final LiveCluster cluster;
    private final SiteEnvironment environment;
    private final List<SpoolDispatcher> readers;

    ActiveServices(
            StateDirectory state,
            SpoolDispatcher.Services services,
            LiveCluster cluster,
            SiteEnvironment environment,
            LiveFairshare fairshare,
            ForwarderRegistrar registrar)
            throws IOException {
        this.state = state;
        this.services = services;
        this.cluster = cluster;
        this.environment = environment;
        readers = List.of(
                SpoolDispatcher.start(state.spool(), services, tasks, RetryQueue.Pace.USUAL),
                AccountingFeed.start(state, registrar, services, tasks));
        timer = new PeriodicTimer(services.hostFunctions().wakeups(), periodic, this::runPeriodic);
        timer.resume(state.timers());
        tasks.every(
                BackgroundTasks.TICK,
                "timer",
                () -> timer.tick(chain(EventType.PERIODIC), System.nanoTime(), isPrime()));
        tasks.every(
                BackgroundTasks.TICK,
                "fairshare",
                () -> fairshare.tend(!chain(EventType.JOBOBIT).isEmpty()));
        tasks.every(BackgroundTasks.TICK, "accounts", fairshare::tendAccounts);
        tasks.every(Duration.ofSeconds(1), "reserve", new SpoolBallast(state.reserve())::tend);
    }

    /** @throws IOException if the files are from a newer release */
    static void requireReadable(StateDirectory state) throws IOException {
        for (Path spool : Backlog.spools(state)) {
            SpoolProgress.requireReadable(spool);
        }
        AccountingFeed.positionIn(AccountingFeed.directoryIn(state)).read();
        PeriodicTimer.stored(state.timers()).read();
    }

    /** What is wrong with the background work now. This waits for no hook, and does not ask the server. */
    List<Problem> problems() {
        return Stream.of(
                        readers.stream().flatMap(reader -> reader.problems().stream()),
                        tasks.problems().stream(),
                        timer.problems().stream(),
                        new SpoolBallast(state.reserve()).problem().stream())
                .flatMap(problems -> problems)
                .toList();
    }

    /** Starts nothing new. */
    void end() {
        tasks.end();
    }

    /** Waits for what is running, and leaves the timers for the next daemon. */
    void awaitEnd(long deadline) throws IOException, InterruptedException {
        tasks.awaitEnd(deadline);
        periodic.shutdown();
        periodic.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        timer.leave(state.timers(), System.nanoTime());
    }

    @Override
    public void close() {
        tasks.close();
        periodic.shutdownNow();
    }

    private List<Hook> chain(EventType event) {
        return services.hooks().get().chain(event);
    }

    /** A calendar that cannot be read must not stop the timer. The hooks that need it report the cause. */
    private Optional<Boolean> isPrime() {
        try {
            return Optional.of(environment.isPrime(Instant.now()));
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    private void runPeriodic(Hook hook) {
        HookSet hooks = services.hooks().get();
        DecisionPublisher publisher = services.publisher();
        PolicyRun run = new PolicyRun(hook, services.hooks());
        Decision decision = new HookChain(
                        Event.periodic(), hooks.library(), run.guard(services.runner()), services.hostFunctions())
                .through(List.of(hook), cluster);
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
