package org.pbshook.daemon.lifecycle;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.allocations.AllocationTracker;
import org.pbshook.daemon.allocations.LiveAllocations;
import org.pbshook.daemon.answer.CircuitBreaker;
import org.pbshook.daemon.answer.EventServer;
import org.pbshook.daemon.answer.ForwarderRegistrar;
import org.pbshook.daemon.answer.ForwarderSession;
import org.pbshook.daemon.answer.ForwarderUpdater;
import org.pbshook.daemon.answer.RefusedArrays;
import org.pbshook.daemon.answer.StuckCycles;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.daemon.compare.Comparisons;
import org.pbshook.daemon.periodic.RemovedPolicies;
import org.pbshook.daemon.publish.Publisher;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.daemon.report.PolicyHealth;
import org.pbshook.daemon.report.PublicStatus;
import org.pbshook.daemon.spool.Backlog;
import org.pbshook.daemon.spool.SpoolDispatcher;
import org.pbshook.daemon.swap.Swap;
import org.pbshook.daemon.swap.SwapTrials;
import org.pbshook.daemon.workers.WorkerLaunch;
import org.pbshook.daemon.workers.Workers;
import org.pbshook.files.PbsConf;
import org.pbshook.files.ServerLog;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.functions.HostFunctions;
import org.pbshook.functions.allocations.AllocationFunctions;
import org.pbshook.functions.cached.CachedFunctions;
import org.pbshook.functions.cached.CachedValueFile;
import org.pbshook.functions.fairshare.LiveFairshare;
import org.pbshook.functions.policy.PolicyFunctions;
import org.pbshook.functions.state.StateFile;
import org.pbshook.functions.state.StateFunctions;
import org.pbshook.hookdir.OwnershipCheck;
import org.pbshook.model.Deadline;
import org.pbshook.model.EventType;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Problem;
import org.pbshook.model.Stopwatch;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.protocol.DaemonStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts the daemon's parts together. A daemon is built, then listens, and then starts its {@link ActiveServices}; its
 * predecessor may be at work until that last step. {@link DaemonService} decides when each step happens.
 */
public final class Daemon implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

    /** What finishing may take besides the hooks' own time. */
    private static final Duration FINISH_MARGIN = Duration.ofSeconds(30);

    private final CloseStack closeStack = new CloseStack();
    private final BackgroundTasks tasks = new BackgroundTasks();
    private final HostFunctions hostFunctions = new HostFunctions();
    private final PbsConf conf;
    private final PbsClient pbsClient;
    private final Path directory;
    private final StateDirectory state;
    private final LiveFacts facts;
    private final LiveCluster cluster;
    private final SiteEnvironment environment;
    private final LiveFairshare fairshare;
    private final LiveAllocations allocations;
    private final DecisionPublisher publisher;
    private final Monitoring monitoring;
    private final ForwarderRegistrar registrar;
    private final ForwarderUpdater forwarderUpdater;
    private final Workers workers;
    private final HookReloader hooks;
    private final StatusReporter status;
    private final EventServer eventServer;
    private final PublicStatus publicStatus;
    private final RefusedArrays refusedArrays;
    private final SwapTrials swapTrials;
    private final Comparisons comparisons;
    private final boolean privateUsage;
    private volatile boolean tasksStarted;
    private volatile @Nullable ActiveServices activeServices;

    /**
     * @param workerMemoryMb the limit of each worker's heap
     * @param warmUp how long after its start the daemon stops warming up and takes events
     * @param privateUsage whether users may see only their own fairshare
     */
    public record Options(
            Path hooks, int workerMemoryMb, Duration warmUp, Monitoring.Options monitoring, boolean privateUsage) {
        public Options {
            hooks = hooks.toAbsolutePath().normalize();
        }

        Options withoutWarmUp() {
            return new Options(hooks, workerMemoryMb, Duration.ZERO, monitoring, privateUsage);
        }

        void requireSafe(OwnershipCheck ownership) throws IOException {
            if (!Files.isDirectory(hooks)) {
                throw new IOException(hooks + " is not a directory; --hooks takes the directory that holds the hooks");
            }
            try {
                ownership.require(hooks);
            } catch (Problem.Found e) {
                throw new IOException(e.problem().toString(), e);
            }
        }
    }

    /** Returns once the answering worker is warm. */
    Daemon(PbsConf conf, PbsClient pbsClient, Options options) throws IOException {
        Stopwatch uptime = Stopwatch.start();
        this.conf = conf;
        this.pbsClient = pbsClient;
        directory = options.hooks();
        privateUsage = options.privateUsage();
        state = StateDirectory.of(conf);
        try {
            // A spool that this version cannot read must stop the daemon before it takes over.
            ActiveServices.requireReadable(state);
            facts = new LiveFacts(conf);
            cluster = new LiveCluster(pbsClient, facts);
            environment = SiteEnvironment.Live.of(conf);
            PolicyFunctions.addTo(hostFunctions, environment);
            fairshare = closeStack.add(new LiveFairshare(conf, pbsClient, hostFunctions));
            StateFile hookState = closeStack.add(
                    new StateFile(state.root().resolve(StateFile.NAME), hook -> Backlog.hasPostponed(state, hook)));
            StateFunctions.addTo(hostFunctions, hookState);
            var cachedValues = closeStack.add(new CachedValueFile(state.root().resolve(CachedValueFile.NAME)));
            CachedFunctions.addTo(hostFunctions, cachedValues, Clock.systemUTC());
            publisher = closeStack.add(
                    new DecisionPublisher(new ServerLog(conf, facts.get().host()), cluster));
            monitoring = closeStack.add(new Monitoring(
                    options.monitoring(), conf, this::lastKnownStatus, publisher.statistics(), fairshare));
            publisher.subscribe(monitoring);
            refusedArrays = new RefusedArrays(pbsClient, cluster, Clock.system(environment.zone()));
            publisher.subscribe(refusedArrays);
            allocations = closeStack.add(new LiveAllocations(state, cluster, Clock.system(environment.zone())));
            AllocationFunctions.addTo(hostFunctions, allocations);
            publisher.subscribe(allocations);
            swapTrials = new SwapTrials(new Swap(pbsClient, state, directory));
            publisher.subscribe(swapTrials);
            comparisons = new Comparisons(state);
            closeStack.add(comparisons::save);
            registrar = new ForwarderRegistrar(new Forwarder(pbsClient, conf), state.forwarderSettings());
            forwarderUpdater = new ForwarderUpdater(pbsClient, conf);

            workers = closeStack.add(new Workers(
                    new WorkerLaunch(state.work(), conf.daemonEnvironment(), options.workerMemoryMb(), false)));
            workers.answering().awaitReady();
            hooks = new HookReloader(directory, state, workers, registrar, publisher, comparisons);
            reload();
            workers.maintain(hooks.get());
            workers.answering()
                    .warmUp(hooks.get().answeringLanguages(), options.warmUp().minus(uptime.elapsed()));

            CircuitBreaker breaker = new CircuitBreaker(MonotonicClock.SYSTEM);
            var services = new ForwarderSession.Services(
                    hooks,
                    workers.answering()::start,
                    breaker,
                    hostFunctions,
                    facts,
                    publisher,
                    registrar,
                    comparisons);
            PolicyHealth policies = new PolicyHealth(conf, pbsClient, hooks);
            status = new StatusReporter(uptime, directory, hooks, services, workers, new Backlog(state), policies);
            status.addProblemSource(breaker::problems);
            status.addProblemSource(swapTrials::problems);
            status.addProblemSource(_ -> hookState.problem().stream().toList());
            status.addProblemSource(_ -> tasks.problems());
            status.addProblemSource(_ -> monitoring.problems());
            eventServer = closeStack.add(new EventServer(state, services, status::refreshed));
            publicStatus = closeStack.add(new PublicStatus(state.publicSocket(), status::lastKnown));
            closeStack.add(tasks);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Starts to answer events. A second call takes the socket and the forwarder back. */
    void listen() throws IOException {
        if (!tasksStarted) {
            // A hook may have been edited during the warm-up.
            reload();
        }
        hooks.markServing();
        eventServer.listen();
        publicStatus.listen();
        Files.deleteIfExists(state.silenceMarker());
        forwarderUpdater.reset();
        if (!tasksStarted) {
            tasksStarted = true;
            tasks.repeat(POLL_INTERVAL, "reload", this::reload);
            tasks.repeat(POLL_INTERVAL, "workers", () -> workers.maintain(hooks.get()));
            tasks.repeat(BackgroundTasks.TICK, "register", registrar::register);
            tasks.repeat(POLL_INTERVAL, "updating the forwarder", this::updateForwarder);
            tasks.repeat(BackgroundTasks.TICK, "alive", this::clearSilenceMarker);
            tasks.repeat(BackgroundTasks.TICK, "swap trials", swapTrials::undoFailedSwaps);
            tasks.repeat(POLL_INTERVAL, "saving comparisons", comparisons::save);
            status.schedule(tasks);
            tasks.repeat(
                    BackgroundTasks.TICK,
                    "refused arrays",
                    () -> refusedArrays.process(
                            !hooks.get().chain(EventType.RUNJOB).isEmpty()));
            LOG.info("serving {} hooks from {}", hooks.get().hooks().size(), directory);
        }
    }

    boolean isListening() {
        return eventServer.isListening();
    }

    /** Whether an event is stuck in the daemon, which then stops its heartbeats. */
    boolean isStuck() {
        return eventServer.isStuck();
    }

    void updateForwarder() throws IOException {
        forwarderUpdater.update(hooks.get());
    }

    void startActiveServices() throws IOException {
        var services = new SpoolDispatcher.Services(hooks, workers.background(), hostFunctions, cluster, publisher);
        ActiveServices active = closeStack.add(
                new ActiveServices(state, services, cluster, environment, fairshare, registrar, swapTrials));
        activeServices = active;
        active.track(new AllocationTracker(allocations, pbsClient, cluster, hooks, new Backlog(state)));
        StuckCycles stuck = closeStack.add(
                new StuckCycles(conf.home().resolve("sched_logs"), new Forwarder(pbsClient, conf), cluster));
        active.watch(stuck, registrar);
        active.publish(new Publisher(conf, cluster, fairshare, allocations, environment, hooks, privateUsage));
        status.addProblemSource(_ -> active.problems());
        RemovedPolicies removed = new RemovedPolicies(conf, pbsClient);
        tasks.repeat(Duration.ofSeconds(2), "removed policies", () -> removed.liftLimits(hooks.get()));
        closeStack.add(monitoring.export());
    }

    /** How long the daemon may take to finish the work that it has started. */
    Duration maxFinishTime() {
        return hooks.get().hooks().stream().map(hook -> hook.header().alarm()).reduce(FINISH_MARGIN, Duration::plus);
    }

    /** Answers the current event, gives background hooks this long to end, and closes. */
    void finish(Duration timeout) throws IOException, InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        ActiveServices active = activeServices;
        try {
            tasks.end();
            if (active != null) {
                active.end();
            }
            eventServer.close();
            if (active != null) {
                active.awaitEnd(deadline);
            }
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        closeStack.close();
    }

    /** Lets the forwarder try this daemon again. */
    private void clearSilenceMarker() throws IOException {
        if (!isStuck()) {
            Files.deleteIfExists(state.silenceMarker());
        }
    }

    private void reload() throws IOException {
        swapTrials.refresh();
        hooks.reload();
        facts.refresh();
    }

    private DaemonStatus lastKnownStatus() throws IOException {
        return status.lastKnown();
    }
}
