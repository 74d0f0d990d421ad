package org.pbshook.daemon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.pbshook.dispatch.Chain;
import org.pbshook.dispatch.Decision;
import org.pbshook.extension.Extensions;
import org.pbshook.fairshare.host.LiveFairshare;
import org.pbshook.files.PbsConf;
import org.pbshook.files.ServerLog;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookSet;
import org.pbshook.hooks.Library;
import org.pbshook.hooks.Mirror;
import org.pbshook.hooks.Problem;
import org.pbshook.hooks.Trust;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.Text;
import org.pbshook.pbs.Batch;
import org.pbshook.pbs.Forwarder;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.policy.Policies;
import org.pbshook.policy.Surroundings;
import org.pbshook.posix.NameService;
import org.pbshook.wire.Link;
import org.pbshook.wire.Message;
import org.pbshook.wire.Status;
import org.pbshook.worker.Launch;
import org.pbshook.worker.Supervisor;
import org.pbshook.worker.WorkerPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the daemon's parts together, and keeps them going until it is closed. */
public final class Daemon implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);
    private static final Duration LOOK = Duration.ofMillis(250);
    private static final Duration TICK = Duration.ofMillis(100);
    private static final int PERIODIC_AT_ONCE = 4;

    private final long started = System.nanoTime();
    private final AtomicLong workerRestarts = new AtomicLong();
    /** What to close, last in first out. */
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();

    private final Extensions extensions = new Extensions();
    private final Path directory;
    private final StateDirectory state;
    private final LiveFacts facts;
    private final LiveCluster cluster;
    private final Surroundings surroundings;
    private final LiveFairshare fairshare;
    private final Journal journal;
    private final Registrar registrar;
    private final Spool spool;
    private final Supervisor answering;
    private final WorkerPool background;
    private final Mirror mirror;
    private volatile HookSet hooks;

    /**
     * @param workerMemoryMb the most that a worker's heap may take
     * @param warmUp how long after starting it stops warming up and takes events
     */
    public record Options(Path hooks, int workerMemoryMb, Duration warmUp) {}

    @FunctionalInterface
    private interface Chore {
        void run() throws IOException;
    }

    /** Returns once it is taking events. */
    public Daemon(PbsConf conf, Batch batch, Options options) throws IOException {
        long began = System.nanoTime();
        directory = options.hooks().toAbsolutePath().normalize();
        Trust trust = new Trust(new NameService().effectiveUser());
        requireSafe(trust);
        state = StateDirectory.of(conf);
        parts.push(state.claim(trust));
        try {
            facts = new LiveFacts(conf);
            cluster = new LiveCluster(batch, facts);
            surroundings = Surroundings.Live.of(conf);
            Policies.addTo(extensions, surroundings);
            fairshare = new LiveFairshare(conf, batch, extensions);
            parts.push(fairshare);
            journal = new Journal(new ServerLog(conf, facts.get().host()), cluster);
            registrar = new Registrar(new Forwarder(batch, conf), state.policy());
            spool = new Spool(state.spool());

            Launch launch = new Launch(state.work(), conf.daemonEnvironment(), options.workerMemoryMb(), false);
            answering = new Supervisor(launch, workerRestarts);
            background = new WorkerPool(() -> new Supervisor(launch.inBackground(), workerRestarts));
            parts.push(answering);
            parts.push(background);
            answering.awaitReady();

            mirror = new Mirror(directory, state.running(), trust, answering::check);
            hooks = new HookSet(List.of(), Library.NONE, List.of());
            reload();
            answering.warmUp(hooks.answeringLanguages(), options.warmUp().minusNanos(System.nanoTime() - began));
            start();
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
        LOG.info("serving {} hooks from {}", hooks.hooks().size(), directory);
    }

    @Override
    public synchronized void close() {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.warn("while stopping: {}", e.toString());
            }
        }
    }

    private void requireSafe(Trust trust) throws IOException {
        if (!Files.isDirectory(directory)) {
            throw new IOException(directory + " is not a directory; --hooks takes the directory that holds the hooks");
        }
        try {
            trust.require(directory);
        } catch (Problem.Found e) {
            throw new IOException(e.problem().toString(), e);
        }
    }

    private void start() throws IOException {
        Files.deleteIfExists(state.missed());
        parts.push(new Listener(state.socket(), this::serve));

        ExecutorService periodic = Executors.newFixedThreadPool(
                PERIODIC_AT_ONCE, Thread.ofPlatform().daemon().name("periodic").factory());
        parts.push(periodic::shutdownNow);
        PeriodicTimer timer = new PeriodicTimer(periodic, this::runPeriodic);
        spawn("spool", new SpoolReader(state.spool(), spool, () -> hooks, background, extensions, cluster, journal));
        every(LOOK, "reload", this::reload);
        every(TICK, "register", registrar::register);
        every(TICK, "timer", () -> timer.tick(hooks.chain(EventType.PERIODIC), System.nanoTime(), isPrime()));
        every(
                TICK,
                "fairshare",
                () -> fairshare.tend(!hooks.chain(EventType.JOBOBIT).isEmpty()));
        every(TICK, "accounts", fairshare::tendAccounts);
        every(TICK, "alive", () -> Files.deleteIfExists(state.missed()));
    }

    private void reload() throws IOException {
        HookSet next = mirror.sync();
        if (!next.equals(hooks)) {
            Changes.between(hooks, next).forEach(change -> LOG.info("{}", Text.oneLine(change)));
            boolean starting = hooks.library() == Library.NONE;
            hooks = next;
            answering.keep(next.scanned(), starting);
            journal.keepOnly(next.hooks());
        }
        facts.refresh();
        answering.tend();
        background.tend(Stream.of(EventType.values())
                .anyMatch(event -> event.delivery() != EventType.Delivery.ANSWERED
                        && !next.chain(event).isEmpty()));
        registrar.publish(next);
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
        Decision decision =
                new Chain(Event.periodic(), hooks.library(), background, extensions).through(List.of(hook), cluster);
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

    private void serve(Link link) throws IOException {
        switch (link.receive()) {
            case Message.Hello hello ->
                new ForwarderSession(
                                link,
                                new ForwarderSession.Services(
                                        () -> hooks, answering, extensions, facts, journal, registrar::alarm))
                        .serve(hello);
            case Message.AskStatus _ -> link.send(new Message.TellStatus(status()));
            case Message other ->
                throw new IOException(
                        "a connection cannot start with " + other.getClass().getSimpleName());
        }
    }

    private Status status() throws IOException {
        registrar.refresh();
        HookSet now = hooks;
        return new Status(
                ProcessHandle.current().pid(),
                Duration.ofNanos(System.nanoTime() - started).toSeconds(),
                directory.toString(),
                registrar.summary(),
                registrar.events(),
                spool.backlog(),
                workerRestarts.get(),
                now.hooks().stream().map(journal::report).toList(),
                Stream.concat(now.problems().stream(), registrar.problems(now).stream())
                        .toList());
    }

    /** A chore that fails is tried again, and says so once. */
    private void every(Duration interval, String name, Chore chore) {
        spawn(name, () -> {
            String complaint = "";
            while (!Thread.currentThread().isInterrupted()) {
                try {
                    Thread.sleep(interval);
                    chore.run();
                    complaint = "";
                } catch (InterruptedException _) {
                    return;
                } catch (IOException | RuntimeException e) {
                    if (!complaint.equals(e.toString())
                            && !Thread.currentThread().isInterrupted()) {
                        LOG.error("{} failed, and is tried again: {}", name, e.toString());
                    }
                    complaint = e.toString();
                }
            }
        });
    }

    private void spawn(String name, Runnable work) {
        parts.push(Thread.ofPlatform().daemon().name(name).start(work)::interrupt);
    }
}
