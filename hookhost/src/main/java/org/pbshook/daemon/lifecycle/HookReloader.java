package org.pbshook.daemon.lifecycle;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.answer.ForwarderRegistrar;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.daemon.report.HookSetChanges;
import org.pbshook.daemon.workers.Workers;
import org.pbshook.hook.HookSet;
import org.pbshook.hookdir.HookRevisions;
import org.pbshook.hookdir.OwnershipCheck;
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
    private volatile HookSet hooks = new HookSet(List.of(), Library.NONE, List.of());
    private volatile boolean serving;

    HookReloader(
            Path directory,
            StateDirectory state,
            Workers workers,
            ForwarderRegistrar registrar,
            DecisionPublisher publisher)
            throws IOException {
        this.workers = workers;
        this.registrar = registrar;
        this.publisher = publisher;
        OwnershipCheck ownership = new OwnershipCheck(new NameService().effectiveUser());
        revisions =
                new HookRevisions(directory, state.revisions(), ownership, script -> workers.check(script, serving));
    }

    @Override
    public HookSet get() {
        return hooks;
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
        try {
            // Before the log names a new hook, so that `status` then waits until the server sends the hook's event.
            registrar.writeFallback(next);
        } finally {
            if (changed) {
                HookSetChanges.between(before, next).forEach(change -> LOG.info("{}", SafeText.oneLine(change)));
                workers.adaptTo(next, before.library() == Library.NONE);
                publisher.statistics().keepOnly(next.hooks());
            }
        }
    }
}
