package org.pbshook.daemon;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.pbshook.dispatch.Chain;
import org.pbshook.dispatch.Decision;
import org.pbshook.extension.Extensions;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookSet;
import org.pbshook.hooks.Library;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.Verdict;
import org.pbshook.runtime.Runner;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Script;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes spooled events to their hooks, in order, each at least once. It runs until its thread is interrupted. */
final class SpoolReader implements Runnable {
    /** A hook that takes its worker down this often with one event is not given that event again. */
    private static final int MAX_CRASHES = 3;

    private static final Duration RETRY_TIME = Duration.ofSeconds(1);
    private static final Logger LOG = LoggerFactory.getLogger(SpoolReader.class);

    private final Path directory;
    private final Spool spool;
    private final Supplier<HookSet> hooks;
    private final Runner runner;
    private final Extensions extensions;
    private final Cluster cluster;
    private final Journal journal;
    private Optional<ClusterException> outage = Optional.empty();
    private String complaint = "";

    SpoolReader(
            Path directory,
            Spool spool,
            Supplier<HookSet> hooks,
            Runner runner,
            Extensions extensions,
            Cluster cluster,
            Journal journal) {
        this.directory = directory;
        this.spool = spool;
        this.hooks = hooks;
        this.runner = runner;
        this.extensions = extensions;
        this.cluster = cluster;
        this.journal = journal;
    }

    @Override
    public void run() {
        try (WatchService watcher = directory.getFileSystem().newWatchService()) {
            directory.register(watcher, StandardWatchEventKinds.ENTRY_MODIFY);
            while (true) {
                drain();
                WatchKey key = watcher.poll(RETRY_TIME.toMillis(), TimeUnit.MILLISECONDS);
                if (key != null) {
                    key.pollEvents();
                    key.reset();
                }
            }
        } catch (IOException e) {
            throw new IllegalStateException("cannot watch " + directory, e);
        } catch (InterruptedException _) {
            // The daemon is stopping.
        }
    }

    /** Delivers what there is. What cannot be delivered now stays first in line. */
    void drain() throws InterruptedException {
        try {
            for (Optional<Spool.Entry> entry = spool.peek(); entry.isPresent(); entry = spool.peek()) {
                deliver(entry.get());
                spool.finish(entry.get());
                complaint = "";
            }
        } catch (IOException | ClusterException e) {
            if (!Thread.currentThread().isInterrupted() && !complaint.equals(e.toString())) {
                LOG.warn("spooled events are waiting: {}", e.getMessage());
                complaint = e.toString();
            }
            Thread.sleep(RETRY_TIME);
        }
    }

    private void deliver(Spool.Entry entry) throws IOException, InterruptedException {
        HookSet current = hooks.get();
        Chain chain = new Chain(entry.event(), current.library(), this::runWatched, extensions);
        try {
            for (Hook hook : current.chain(entry.event().type())) {
                if (!chain.isRefused() && !spool.isDone(entry, hook.name())) {
                    chain.take(hook, runToItsEnd(chain, hook, entry));
                }
            }
        } finally {
            journal.recordBackground(chain.decision());
        }
    }

    private Decision.Step runToItsEnd(Chain chain, Hook hook, Spool.Entry entry)
            throws IOException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            outage = Optional.empty();
            Decision.Step step = chain.attempt(hook, cluster, spool.begin(entry, hook.name()) > 0);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            // Whatever the hook made of an outage, it did not get what it asked for. The event waits for that.
            if (outage.isPresent()) {
                throw outage.get();
            }
            boolean crashed =
                    step.outcome().verdict() instanceof Verdict.Failed failed && failed.cause() == Verdict.Cause.CRASH;
            if (!crashed || attempt >= MAX_CRASHES) {
                return step;
            }
        }
    }

    /** Notes whether the server or a host function could not be had, which a hook might catch and hide. */
    private Outcome runWatched(Script script, Library library, Duration alarm, Invocation given) {
        HostCalls functions = (name, arguments) -> watch(() -> given.functions().call(name, arguments));
        Invocation watched =
                new Invocation(given.event(), given.earlier(), given.redelivery(), new Watched(), functions);
        return runner.run(script, library, alarm, watched);
    }

    private <T> T watch(Supplier<T> request) {
        try {
            return request.get();
        } catch (ClusterException e) {
            if (e.isOutage()) {
                outage = Optional.of(e);
            }
            throw e;
        }
    }

    private final class Watched implements Cluster {
        @Override
        public ServerFacts facts() {
            return cluster.facts();
        }

        @Override
        public Optional<PbsObject> find(ObjectKind kind, String name) {
            return watch(() -> cluster.find(kind, name));
        }

        @Override
        public List<PbsObject> list(ObjectKind kind, String queue) {
            return watch(() -> cluster.list(kind, queue));
        }
    }
}
