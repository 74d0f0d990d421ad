package org.pbshook.daemon.lifecycle;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.answer.CircuitBreaker;
import org.pbshook.daemon.answer.EventServer;
import org.pbshook.daemon.answer.ForwarderRegistrar;
import org.pbshook.daemon.answer.ForwarderSession;
import org.pbshook.daemon.answer.RefusedArrays;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.daemon.periodic.RemovedPolicies;
import org.pbshook.daemon.report.CacheHealth;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.daemon.report.HookSetChanges;
import org.pbshook.daemon.report.PolicyHealth;
import org.pbshook.daemon.report.PublicStatus;
import org.pbshook.daemon.spool.Backlog;
import org.pbshook.daemon.spool.SpoolDispatcher;
import org.pbshook.daemon.workers.WorkerLaunch;
import org.pbshook.daemon.workers.WorkerPool;
import org.pbshook.daemon.workers.WorkerSupervisor;
import org.pbshook.files.PbsConf;
import org.pbshook.files.ServerLog;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.forwarder.ForwarderSettings;
import org.pbshook.functions.HostFunctions;
import org.pbshook.functions.fairshare.LiveFairshare;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.functions.policy.PolicyFunctions;
import org.pbshook.functions.state.StateFile;
import org.pbshook.functions.state.StateFunctions;
import org.pbshook.hook.HookSet;
import org.pbshook.hookdir.HookDirectory;
import org.pbshook.hookdir.HookRevisions;
import org.pbshook.hookdir.OwnershipCheck;
import org.pbshook.model.EventType;
import org.pbshook.model.Problem;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.posix.NameService;
import org.pbshook.protocol.DaemonStatus;
import org.pbshook.script.CompileError;
import org.pbshook.script.Library;
import org.pbshook.script.Script;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts the daemon's parts together. It is built, listens, and then starts its duties; a predecessor may be at work
 * until that last step. {@link DaemonService} says when.
 */
public final class Daemon implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);
    private static final Duration LOOK = Duration.ofMillis(250);
    /** What finishing may take besides the hooks' own time. */
    private static final Duration MARGIN = Duration.ofSeconds(30);

    /** Compiling a longer script would keep the server waiting, so a background worker does it. */
    private static final int QUICK_TO_COMPILE = 32 << 10;

    private final long started = System.nanoTime();
    private final AtomicLong workerRestarts = new AtomicLong();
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
    private final StateFile hookState;
    private final Backlog backlog;
    private final DecisionPublisher publisher;
    private final Monitoring monitoring;
    private final ForwarderRegistrar registrar;
    private final WorkerSupervisor answering;
    private final CircuitBreaker breaker;
    private final WorkerPool background;
    private final HookRevisions revisions;
    private final EventServer eventServer;
    private final PublicStatus publicStatus;
    private final RefusedArrays refusedArrays;
    private final CacheHealth cache;
    private final PolicyHealth policies;
    private volatile HookSet hooks = new HookSet(List.of(), Library.NONE, List.of());
    private volatile boolean forwarderChecked;
    private volatile boolean listened;
    private volatile @Nullable ActiveServices activeServices;

    /**
     * @param workerMemoryMb the most that a worker's heap may take
     * @param warmUp how long after starting it stops warming up and takes events
     */
    public record Options(Path hooks, int workerMemoryMb, Duration warmUp, Monitoring.Options observing) {
        public Options {
            hooks = hooks.toAbsolutePath().normalize();
        }

        Options withoutWarmUp() {
            return new Options(hooks, workerMemoryMb, Duration.ZERO, observing);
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

    /** Returns once it is warm. */
    Daemon(PbsConf conf, PbsClient pbsClient, Options options) throws IOException {
        this.conf = conf;
        this.pbsClient = pbsClient;
        directory = options.hooks();
        state = StateDirectory.of(conf);
        backlog = new Backlog(state);
        try {
            // A spool that this version cannot read must stop it before it takes over.
            ActiveServices.requireReadable(state);
            facts = new LiveFacts(conf);
            cluster = new LiveCluster(pbsClient, facts);
            environment = SiteEnvironment.Live.of(conf);
            PolicyFunctions.addTo(hostFunctions, environment);
            fairshare = closeStack.add(new LiveFairshare(conf, pbsClient, hostFunctions));
            hookState = closeStack.add(
                    new StateFile(state.root().resolve(StateFile.NAME), hook -> Backlog.hasPostponed(state, hook)));
            StateFunctions.addTo(hostFunctions, hookState);
            publisher = closeStack.add(
                    new DecisionPublisher(new ServerLog(conf, facts.get().host()), cluster));
            monitoring = closeStack.add(new Monitoring(options.observing(), conf, this::lastKnownStatus, fairshare));
            publisher.add(monitoring);
            refusedArrays = new RefusedArrays(pbsClient, cluster, Clock.system(environment.zone()));
            publisher.add(refusedArrays);
            registrar = new ForwarderRegistrar(new Forwarder(pbsClient, conf), state.policy());

            WorkerLaunch launch =
                    new WorkerLaunch(state.work(), conf.daemonEnvironment(), options.workerMemoryMb(), false);
            answering = closeStack.add(new WorkerSupervisor(launch.compiling(scans()), workerRestarts));
            background =
                    closeStack.add(new WorkerPool(() -> new WorkerSupervisor(launch.inBackground(), workerRestarts)));
            breaker = new CircuitBreaker(answering, System::nanoTime);
            cache = new CacheHealth(answering);
            policies = new PolicyHealth(conf, pbsClient, () -> hooks);
            answering.awaitReady();

            OwnershipCheck ownership = new OwnershipCheck(new NameService().effectiveUser());
            revisions = new HookRevisions(directory, state.running(), ownership, this::check);
            reload();
            tendWorkers();
            answering.warmUp(hooks.answeringLanguages(), options.warmUp().minusNanos(System.nanoTime() - started));
            var services =
                    new ForwarderSession.Services(() -> hooks, breaker, hostFunctions, facts, publisher, registrar);
            eventServer = closeStack.add(new EventServer(state, services, this::status));
            publicStatus = closeStack.add(new PublicStatus(state.publicSocket(), this::lastKnownStatus));
            closeStack.add(tasks);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Starts to answer events. Called again, it takes the socket and the forwarder back. */
    void listen() throws IOException {
        if (!listened) {
            // A hook may have been edited during the warm-up.
            reload();
        }
        eventServer.listen();
        publicStatus.listen();
        Files.deleteIfExists(state.missed());
        forwarderChecked = false;
        if (!listened) {
            listened = true;
            tasks.every(LOOK, "reload", this::reload);
            tasks.every(LOOK, "workers", this::tendWorkers);
            tasks.every(BackgroundTasks.TICK, "register", registrar::register);
            tasks.every(LOOK, "updating the forwarder", this::updateForwarder);
            tasks.every(BackgroundTasks.TICK, "alive", this::showLife);
            tasks.every(Duration.ofSeconds(1), "cache", cache::refresh);
            tasks.every(BackgroundTasks.TICK, "policies", policies::tend);
            tasks.every(
                    BackgroundTasks.TICK,
                    "refused arrays",
                    () -> refusedArrays.tend(!hooks.chain(EventType.RUNJOB).isEmpty()));
            LOG.info("serving {} hooks from {}", hooks.hooks().size(), directory);
        }
    }

    boolean isListening() {
        return eventServer.isListening();
    }

    /** Whether an event is stuck in the daemon, which then gives no signs of life. */
    boolean isStuck() {
        return eventServer.isStuck();
    }

    /** Replaces a forwarder of another version. Only once, since the next one will be a successor's. */
    synchronized void updateForwarder() throws IOException {
        if (!forwarderChecked) {
            Forwarder forwarder = new Forwarder(pbsClient, conf);
            if (Files.exists(Forwarder.storedFile(conf, Forwarder.NAME, "PY")) && !forwarder.isCurrent()) {
                forwarder.install(ForwarderSettings.of(hooks), Optional.empty());
                LOG.info("replaced the forwarder with this version's");
            }
            forwarderChecked = true;
        }
    }

    void startDuties() throws IOException {
        var services = new SpoolDispatcher.Services(() -> hooks, background, hostFunctions, cluster, publisher);
        activeServices =
                closeStack.add(new ActiveServices(state, services, cluster, environment, fairshare, registrar));
        RemovedPolicies removed = new RemovedPolicies(conf, pbsClient);
        tasks.every(Duration.ofSeconds(2), "removed policies", () -> removed.tend(hooks));
        closeStack.add(monitoring.export());
    }

    /** How long it may take to finish what has been started. */
    Duration longestWork() {
        return hooks.hooks().stream().map(hook -> hook.header().alarm()).reduce(MARGIN, Duration::plus);
    }

    /** Answers the event in hand, gives background hooks this long to end, and closes. */
    void finish(Duration patience) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        try {
            tasks.end();
            if (activeServices != null) {
                activeServices.end();
            }
            eventServer.close();
            if (activeServices != null) {
                activeServices.awaitEnd(deadline);
            }
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        closeStack.close();
    }

    /** A first guess, from files that have not been compiled yet. */
    private boolean scans() throws IOException {
        return !HookDirectory.read(directory, Library.NONE, _ -> Optional.empty())
                .scanned()
                .isEmpty();
    }

    private Optional<CompileError> check(Script script) {
        return listened && script.source().length() > QUICK_TO_COMPILE
                ? background.check(script)
                : answering.check(script);
    }

    private void showLife() throws IOException {
        if (!isStuck()) {
            Files.deleteIfExists(state.missed());
        }
    }

    private void reload() throws IOException {
        HookSet before = hooks;
        HookSet next = Optional.of(revisions.sync())
                .filter(synced -> !synced.equals(before))
                .orElse(before);
        hooks = next;
        try {
            // First, so that whoever hears of a new hook and asks for the status waits until the server sends its
            // event.
            registrar.publish(next);
        } finally {
            if (next != before) {
                HookSetChanges.between(before, next).forEach(change -> LOG.info("{}", SafeText.oneLine(change)));
                answering.expect(next.answeringLanguages(), !next.scanned().isEmpty());
                answering.keep(PolicyCatalog.kindsToCache(next), before.library() == Library.NONE);
                publisher.keepOnly(next.hooks());
            }
        }
        facts.refresh();
    }

    private void tendWorkers() {
        HookSet now = hooks;
        answering.tend();
        background.tend(Stream.of(EventType.values())
                .anyMatch(event -> event.delivery() != EventType.Delivery.ANSWERED
                        && !now.chain(event).isEmpty()));
    }

    private DaemonStatus status() throws IOException {
        registrar.refresh();
        cache.refresh();
        policies.refresh();
        return lastKnownStatus();
    }

    /** Asks nothing of the server. */
    private DaemonStatus lastKnownStatus() throws IOException {
        HookSet now = hooks;
        Optional<ActiveServices> active = Optional.ofNullable(activeServices);
        return new DaemonStatus(
                ProcessHandle.current().pid(),
                Duration.ofNanos(System.nanoTime() - started).toSeconds(),
                directory.toString(),
                now.revision(),
                registrar.summary(),
                registrar.events(),
                backlog.count(),
                workerRestarts.get(),
                cache.repairs(),
                publisher.report(now),
                Stream.of(
                                now.problems(),
                                registrar.problems(now),
                                publisher.problems(now),
                                breaker.problems(now),
                                cache.problems(),
                                policies.problems(),
                                hookState.problem().stream().toList(),
                                tasks.problems(),
                                monitoring.problems(),
                                active.map(ActiveServices::problems).orElse(List.of()))
                        .flatMap(List::stream)
                        .toList());
    }
}
