package org.pbshook.daemon;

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
import org.pbshook.extension.Extensions;
import org.pbshook.fairshare.host.LiveFairshare;
import org.pbshook.files.PbsConf;
import org.pbshook.files.ServerLog;
import org.pbshook.hooks.HookDirectory;
import org.pbshook.hooks.HookSet;
import org.pbshook.hooks.Library;
import org.pbshook.hooks.Mirror;
import org.pbshook.hooks.Problem;
import org.pbshook.hooks.Trust;
import org.pbshook.model.EventType;
import org.pbshook.model.Text;
import org.pbshook.pbs.Batch;
import org.pbshook.pbs.Forwarder;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.pbs.Policy;
import org.pbshook.policy.Policies;
import org.pbshook.policy.Surroundings;
import org.pbshook.posix.NameService;
import org.pbshook.script.CompileError;
import org.pbshook.script.Script;
import org.pbshook.state.StateFile;
import org.pbshook.state.StateFunctions;
import org.pbshook.wire.Status;
import org.pbshook.worker.Launch;
import org.pbshook.worker.Supervisor;
import org.pbshook.worker.WorkerPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts the daemon's parts together. It is built, listens, and then starts its duties; a predecessor may be at work
 * until that last step. {@link Service} says when.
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
    private final Parts parts = new Parts();
    private final Chores chores = new Chores();
    private final Extensions extensions = new Extensions();
    private final PbsConf conf;
    private final Batch batch;
    private final Path directory;
    private final StateDirectory state;
    private final LiveFacts facts;
    private final LiveCluster cluster;
    private final Surroundings surroundings;
    private final LiveFairshare fairshare;
    private final StateFile hookState;
    private final Backlog backlog;
    private final Journal journal;
    private final Observation observation;
    private final Registrar registrar;
    private final Supervisor answering;
    private final Breaker breaker;
    private final WorkerPool background;
    private final Mirror mirror;
    private final Reception reception;
    private final PublicStatus publicStatus;
    private final RefusedArrays refusedArrays;
    private final CacheHealth cache;
    private final PolicyHealth policies;
    private volatile HookSet hooks = new HookSet(List.of(), Library.NONE, List.of());
    private volatile boolean forwarderChecked;
    private volatile boolean listened;
    private volatile @Nullable Duties duties;

    /**
     * @param workerMemoryMb the most that a worker's heap may take
     * @param warmUp how long after starting it stops warming up and takes events
     */
    public record Options(Path hooks, int workerMemoryMb, Duration warmUp, Observation.Options observing) {
        public Options {
            hooks = hooks.toAbsolutePath().normalize();
        }

        Options withoutWarmUp() {
            return new Options(hooks, workerMemoryMb, Duration.ZERO, observing);
        }

        void requireSafe(Trust trust) throws IOException {
            if (!Files.isDirectory(hooks)) {
                throw new IOException(hooks + " is not a directory; --hooks takes the directory that holds the hooks");
            }
            try {
                trust.require(hooks);
            } catch (Problem.Found e) {
                throw new IOException(e.problem().toString(), e);
            }
        }
    }

    /** Returns once it is warm. */
    Daemon(PbsConf conf, Batch batch, Options options) throws IOException {
        this.conf = conf;
        this.batch = batch;
        directory = options.hooks();
        state = StateDirectory.of(conf);
        backlog = new Backlog(state);
        try {
            // A spool that this version cannot read must stop it before it takes over.
            Duties.requireReadable(state);
            facts = new LiveFacts(conf);
            cluster = new LiveCluster(batch, facts);
            surroundings = Surroundings.Live.of(conf);
            Policies.addTo(extensions, surroundings);
            fairshare = parts.add(new LiveFairshare(conf, batch, extensions));
            hookState = parts.add(
                    new StateFile(state.root().resolve(StateFile.NAME), hook -> Backlog.hasPostponed(state, hook)));
            StateFunctions.addTo(extensions, hookState);
            journal = parts.add(new Journal(new ServerLog(conf, facts.get().host()), cluster));
            observation = parts.add(new Observation(options.observing(), conf, this::lastKnownStatus, fairshare));
            journal.add(observation);
            refusedArrays = new RefusedArrays(batch, cluster, Clock.system(surroundings.zone()));
            journal.add(refusedArrays);
            registrar = new Registrar(new Forwarder(batch, conf), state.policy());

            Launch launch = new Launch(state.work(), conf.daemonEnvironment(), options.workerMemoryMb(), false);
            answering = parts.add(new Supervisor(launch.compiling(scans()), workerRestarts));
            background = parts.add(new WorkerPool(() -> new Supervisor(launch.inBackground(), workerRestarts)));
            breaker = new Breaker(answering, System::nanoTime);
            cache = new CacheHealth(answering);
            policies = new PolicyHealth(conf, batch, () -> hooks);
            answering.awaitReady();

            Trust trust = new Trust(new NameService().effectiveUser());
            mirror = new Mirror(directory, state.running(), trust, this::check);
            reload();
            tendWorkers();
            answering.warmUp(hooks.answeringLanguages(), options.warmUp().minusNanos(System.nanoTime() - started));
            var services = new ForwarderSession.Services(() -> hooks, breaker, extensions, facts, journal, registrar);
            reception = parts.add(new Reception(state, services, this::status));
            publicStatus = parts.add(new PublicStatus(state.publicSocket(), this::lastKnownStatus));
            parts.add(chores);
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
        reception.listen();
        publicStatus.listen();
        Files.deleteIfExists(state.missed());
        forwarderChecked = false;
        if (!listened) {
            listened = true;
            chores.every(LOOK, "reload", this::reload);
            chores.every(LOOK, "workers", this::tendWorkers);
            chores.every(Chores.TICK, "register", registrar::register);
            chores.every(LOOK, "updating the forwarder", this::updateForwarder);
            chores.every(Chores.TICK, "alive", this::showLife);
            chores.every(Duration.ofSeconds(1), "cache", cache::refresh);
            chores.every(Chores.TICK, "policies", policies::tend);
            chores.every(
                    Chores.TICK,
                    "refused arrays",
                    () -> refusedArrays.tend(!hooks.chain(EventType.RUNJOB).isEmpty()));
            LOG.info("serving {} hooks from {}", hooks.hooks().size(), directory);
        }
    }

    boolean isListening() {
        return reception.isListening();
    }

    /** Whether an event is stuck in the daemon, which then gives no signs of life. */
    boolean isStuck() {
        return reception.isStuck();
    }

    /** Replaces a forwarder of another version. Only once, since the next one will be a successor's. */
    synchronized void updateForwarder() throws IOException {
        if (!forwarderChecked) {
            Forwarder forwarder = new Forwarder(batch, conf);
            if (Files.exists(Forwarder.storedFile(conf, Forwarder.NAME, "PY")) && !forwarder.isCurrent()) {
                forwarder.install(Policy.of(hooks), Optional.empty());
                LOG.info("replaced the forwarder with this version's");
            }
            forwarderChecked = true;
        }
    }

    void startDuties() throws IOException {
        var services = new SpoolReader.Services(() -> hooks, background, extensions, cluster, journal);
        duties = parts.add(new Duties(state, services, cluster, surroundings, fairshare, registrar));
        RemovedPolicies removed = new RemovedPolicies(conf, batch);
        chores.every(Duration.ofSeconds(2), "removed policies", () -> removed.tend(hooks));
        parts.add(observation.export());
    }

    /** How long it may take to finish what has been started. */
    Duration longestWork() {
        return hooks.hooks().stream().map(hook -> hook.header().alarm()).reduce(MARGIN, Duration::plus);
    }

    /** Answers the event in hand, gives background hooks this long to end, and closes. */
    void finish(Duration patience) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        try {
            chores.end();
            if (duties != null) {
                duties.end();
            }
            reception.close();
            if (duties != null) {
                duties.awaitEnd(deadline);
            }
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        parts.close();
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
        HookSet next = Optional.of(mirror.sync())
                .filter(synced -> !synced.equals(before))
                .orElse(before);
        hooks = next;
        try {
            // First, so that whoever hears of a new hook and asks for the status waits until the server sends its
            // event.
            registrar.publish(next);
        } finally {
            if (next != before) {
                Changes.between(before, next).forEach(change -> LOG.info("{}", Text.oneLine(change)));
                answering.expect(next.answeringLanguages(), !next.scanned().isEmpty());
                answering.keep(next.kept(), before.library() == Library.NONE);
                journal.keepOnly(next.hooks());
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

    private Status status() throws IOException {
        registrar.refresh();
        cache.refresh();
        policies.refresh();
        return lastKnownStatus();
    }

    /** Asks nothing of the server. */
    private Status lastKnownStatus() throws IOException {
        HookSet now = hooks;
        Optional<Duties> active = Optional.ofNullable(duties);
        return new Status(
                ProcessHandle.current().pid(),
                Duration.ofNanos(System.nanoTime() - started).toSeconds(),
                directory.toString(),
                now.revision(),
                registrar.summary(),
                registrar.events(),
                backlog.count(),
                workerRestarts.get(),
                cache.repairs(),
                journal.report(now),
                Stream.of(
                                now.problems(),
                                registrar.problems(now),
                                journal.problems(now),
                                breaker.problems(now),
                                cache.problems(),
                                policies.problems(),
                                hookState.problem().stream().toList(),
                                chores.problems(),
                                observation.problems(),
                                active.map(Duties::problems).orElse(List.of()))
                        .flatMap(List::stream)
                        .toList());
    }
}
