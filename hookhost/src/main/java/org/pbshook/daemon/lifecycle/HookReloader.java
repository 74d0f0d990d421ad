package org.pbshook.daemon.lifecycle;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.answer.ForwarderRegistrar;
import org.pbshook.daemon.compare.Comparisons;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.daemon.report.HookSetChanges;
import org.pbshook.daemon.workers.Workers;
import org.pbshook.forwarder.ForwarderSettings;
import org.pbshook.hook.HookSet;
import org.pbshook.hookdir.HookRevisions;
import org.pbshook.hookdir.OwnershipCheck;
import org.pbshook.model.EventType;
import org.pbshook.model.SafeText;
import org.pbshook.posix.NameService;
import org.pbshook.script.Library;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the hooks that are in force, and puts each new revision of the hook directory in force. */
final class HookReloader implements Supplier<HookSet> {
    private static final Logger LOG = LoggerFactory.getLogger(HookReloader.class);

    private final HookRevisions revisions;
    private final Workers workers;
    private final ForwarderRegistrar registrar;
    private final DecisionPublisher publisher;
    private final Comparisons comparisons;
    private volatile HookSet hooks = new HookSet(List.of(), Library.NONE, List.of());
    /** These also have the copies that are being compared. */
    private HookSet prepared = hooks;

    private volatile List<String> compared = List.of();

    private volatile boolean serving;

    HookReloader(
            Path directory,
            StateDirectory state,
            Workers workers,
            ForwarderRegistrar registrar,
            DecisionPublisher publisher,
            Comparisons comparisons)
            throws IOException {
        this.workers = workers;
        this.registrar = registrar;
        this.publisher = publisher;
        this.comparisons = comparisons;
        OwnershipCheck ownership = new OwnershipCheck(new NameService().effectiveUser());
        revisions =
                new HookRevisions(directory, state.revisions(), ownership, script -> workers.check(script, serving));
    }

    @Override
    public HookSet get() {
        return hooks;
    }

    /** The copies that are ready to be compared with their native hooks. */
    List<String> compared() {
        return compared;
    }

    /** The revision that a rollback has put in force; 0 for none. */
    long rollback() {
        return revisions.rollback();
    }

    /** From now on the server may be waiting for the answering worker. */
    void markServing() {
        serving = true;
    }

    void reload() throws IOException {
        HookSet before = hooks;
        HookSet next = revisions.sync();
        boolean changed = !next.equals(before);
        if (changed) {
            hooks = next;
        }
        comparisons.refresh();
        HookSet wanted = comparisons.withCopies(next);
        ForwarderSettings settings = ForwarderSettings.of(wanted);
        try {
            // Before the log names a new hook, so that `status` then waits until the server sends the hook's event.
            // The forwarder starts to trace native hooks when it next runs, and a management event makes it run.
            registrar.writeFallback(comparisons.isActive() ? settings.with(EventType.MANAGEMENT) : settings);
        } finally {
            if (changed) {
                HookSetChanges.between(before, next).forEach(change -> LOG.info("{}", SafeText.oneLine(change)));
                publisher.statistics().keepOnly(next.hooks());
            }
            if (!wanted.equals(prepared)) {
                prepared = wanted;
                workers.adaptTo(wanted, before.library() == Library.NONE);
                compared = comparisons.namesIn(next);
            }
        }
    }
}
