package org.pbshook.daemon.lifecycle;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.pbshook.chain.PeriodicTimer;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.allocations.AllocationTracker;
import org.pbshook.daemon.answer.ForwarderRegistrar;
import org.pbshook.daemon.answer.StuckCycles;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.daemon.periodic.PeriodicHooks;
import org.pbshook.daemon.publish.Publisher;
import org.pbshook.daemon.spool.AccountingFeed;
import org.pbshook.daemon.spool.Backlog;
import org.pbshook.daemon.spool.RetryQueue;
import org.pbshook.daemon.spool.SpoolBallast;
import org.pbshook.daemon.spool.SpoolDispatcher;
import org.pbshook.daemon.spool.SpoolProgress;
import org.pbshook.daemon.swap.SwapTrials;
import org.pbshook.functions.fairshare.LiveFairshare;
import org.pbshook.model.Deadline;
import org.pbshook.model.EventType;
import org.pbshook.model.Problem;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.settings.SiteEnvironment;

/** The work that only one daemon may do at a time: the spool, the periodic hooks, the fairshare ledger, following jobs for allocations, ending stuck cycles, and publishing. */
final class ActiveServices implements AutoCloseable {
    private final BackgroundTasks tasks = new BackgroundTasks();
    private final List<SpoolDispatcher> spools;
    private final PeriodicHooks periodic;
    private final SpoolBallast ballast;

    ActiveServices(
            StateDirectory state,
            SpoolDispatcher.Services services,
            LiveCluster cluster,
            SiteEnvironment environment,
            LiveFairshare fairshare,
            ForwarderRegistrar registrar,
            SwapTrials swaps)
            throws IOException {
        spools = List.of(
                SpoolDispatcher.start(state.spool(), services, tasks, RetryQueue.Delays.DEFAULT),
                AccountingFeed.start(state, registrar, services, tasks));
        periodic = new PeriodicHooks(state.timers(), services, cluster, environment);
        ballast = new SpoolBallast(state.spoolBallast());
        tasks.repeat(BackgroundTasks.TICK, "timer", () -> periodic.startDueHooks(swaps::isSwapping));
        tasks.repeat(
                BackgroundTasks.TICK,
                "fairshare",
                () -> fairshare.maintain(
                        !services.hooks().get().chain(EventType.JOBOBIT).isEmpty()));
        tasks.repeat(BackgroundTasks.TICK, "accounts", fairshare::reconcileAccounts);
        tasks.repeat(Duration.ofSeconds(1), "reserve", ballast::refill);
    }

    void track(AllocationTracker tracker) {
        tasks.repeat(AllocationTracker.POLL_INTERVAL, "allocations", tracker::poll);
    }

    void watch(StuckCycles cycles, ForwarderRegistrar registrar) {
        tasks.repeat(
                Duration.ofMillis(250),
                "stuck cycles",
                () -> cycles.process(registrar.status().isInForceFor(EventType.RUNJOB)));
    }

    void publish(Publisher publisher) {
        tasks.repeat(Publisher.POLL_INTERVAL, "publishing for users", publisher::publishIfDue);
    }

    /** @throws IOException if the files are from a newer release */
    static void requireReadable(StateDirectory state) throws IOException {
        for (Path spool : Backlog.spools(state)) {
            SpoolProgress.requireReadable(spool);
        }
        AccountingFeed.positionFileIn(AccountingFeed.directoryIn(state)).read();
        PeriodicTimer.savedTimersFile(state.timers()).read();
    }

    /** What is wrong with the background work now. This waits for no hook, and does not ask the server. */
    List<Problem> problems() {
        return Stream.of(
                        spools.stream().flatMap(spool -> spool.problems().stream()),
                        tasks.problems().stream(),
                        periodic.problems().stream(),
                        ballast.problem().stream())
                .flatMap(problems -> problems)
                .toList();
    }

    /** Starts nothing new. */
    void end() {
        tasks.end();
    }

    /** Waits for the work that is running. */
    void awaitEnd(Deadline deadline) throws IOException, InterruptedException {
        tasks.awaitEnd(deadline);
        periodic.finish(deadline);
    }

    @Override
    public void close() {
        tasks.close();
        periodic.close();
    }
}
