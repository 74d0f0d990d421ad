package org.pbshook.daemon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.pbshook.dispatch.Chain;
import org.pbshook.dispatch.Decision;
import org.pbshook.extension.Extensions;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookSet;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Verdict;
import org.pbshook.runtime.Runner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes spooled events to their hooks, in order, each at least once. A hook that overruns or loses its worker goes on
 * a siding: a spool and a reader of its own, where it tries again and holds up no other hook, until it has caught up.
 */
final class SpoolReader {
    /** A hook that is cut short this often on its siding is not given that event again. */
    private static final int SIDING_TRIES = 2;

    private static final Duration LOOK = Duration.ofMillis(50);
    private static final Duration RETRY_TIME = Duration.ofSeconds(1);
    private static final Logger LOG = LoggerFactory.getLogger(SpoolReader.class);

    private final Spool spool;
    private final Services services;
    private final Chores chores;
    /** The hook whose siding this is. */
    private final Optional<String> only;

    private final Map<String, Spool> sidings = new HashMap<>();
    private final Outages outages;
    private String complaint = "";

    record Services(Supplier<HookSet> hooks, Runner runner, Extensions extensions, Cluster cluster, Journal journal) {}

    private SpoolReader(Spool spool, Services services, Chores chores, Optional<String> only) {
        this.spool = spool;
        this.services = services;
        this.chores = chores;
        this.only = only;
        this.outages = new Outages(services.runner());
    }

    /** Reads until the chores end. */
    static void start(Path directory, Services services, Chores chores) throws IOException {
        SpoolReader reader = new SpoolReader(new Spool(directory), services, chores, Optional.empty());
        for (Path siding : reader.spool.sidings()) {
            reader.siding(siding.getFileName().toString());
        }
        chores.every(LOOK, "spool", reader::drain);
    }

    /** Delivers what there is. What cannot be delivered now stays first in line. */
    private void drain() throws InterruptedException {
        try {
            while (!chores.isEnding()) {
                Optional<Spool.Entry> entry = spool.peek();
                if (entry.isEmpty()) {
                    return;
                }
                deliver(entry.get());
                spool.finish(entry.get());
                complaint = "";
            }
        } catch (IOException | ClusterException e) {
            if (!chores.isEnding() && !complaint.equals(e.getClass().getName())) {
                LOG.warn("spooled events are waiting: {}", e.getMessage());
                complaint = e.getClass().getName();
            }
            Thread.sleep(RETRY_TIME);
        }
    }

    private void deliver(Spool.Entry entry) throws IOException, InterruptedException {
        HookSet current = services.hooks().get();
        Chain chain = new Chain(entry.event(), current.library(), outages, services.extensions());
        try {
            for (Hook hook : current.chain(entry.event().type())) {
                if (only.isPresent()) {
                    if (only.get().equals(hook.name())) {
                        deliverOnSiding(chain, hook, entry);
                    }
                } else if (!chain.isRefused() && !spool.isDone(entry, hook.name())) {
                    deliverOrShunt(chain, hook, entry);
                }
            }
        } finally {
            if (!chain.decision().steps().isEmpty()) {
                services.journal().recordBackground(chain.decision());
            }
        }
    }

    private void deliverOrShunt(Chain chain, Hook hook, Spool.Entry entry) throws IOException, InterruptedException {
        boolean again = spool.begin(entry, hook.name()) > 0;
        Spool siding = sidings.get(hook.name());
        if (siding != null && !siding.isFinished()) {
            siding.append(entry.event(), again);
            return;
        }
        Decision.Step step = attempt(chain, hook, again);
        if (wasCutShort(step)) {
            siding(hook.name()).append(entry.event(), true);
        }
        chain.take(hook, step);
    }

    private void deliverOnSiding(Chain chain, Hook hook, Spool.Entry entry) throws IOException, InterruptedException {
        int tries = SIDING_TRIES + (entry.again() ? 0 : 1);
        Decision.Step step;
        do {
            step = attempt(chain, hook, spool.begin(entry, hook.name()) > 0 || entry.again());
            tries--;
        } while (wasCutShort(step) && tries > 0);
        chain.take(hook, step);
    }

    private Decision.Step attempt(Chain chain, Hook hook, boolean again) throws InterruptedException {
        Decision.Step step = chain.attempt(hook, services.cluster(), again);
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        // Whatever the hook made of an outage, it did not get what it asked for. The event waits for that.
        if (!hook.header().audit()) {
            outages.requireNone();
        }
        return step;
    }

    /** That may be no fault of the hook's: the daemon may have been frozen, or the server slow. */
    private static boolean wasCutShort(Decision.Step step) {
        return step.outcome().verdict() instanceof Verdict.Failed failed && failed.cause() != Verdict.Cause.EXCEPTION;
    }

    private Spool siding(String hook) throws IOException {
        if (!sidings.containsKey(hook)) {
            Spool own = new Spool(Files.createDirectories(spool.siding(hook)));
            sidings.put(hook, own);
            chores.every(LOOK, "siding", new SpoolReader(own, services, chores, Optional.of(hook))::drain);
        }
        return sidings.get(hook);
    }
}
