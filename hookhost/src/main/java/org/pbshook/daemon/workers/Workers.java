package org.pbshook.daemon.workers;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.pbshook.hook.HookSet;
import org.pbshook.model.EventType;
import org.pbshook.script.CompileError;
import org.pbshook.script.Script;

/** All of a daemon's workers: one for the events that the server waits for, and a pool for the other events. */
public final class Workers implements AutoCloseable {
    /** Compiling a longer script would keep the server waiting, so a background worker compiles it. */
    private static final int MAX_QUICK_SCRIPT_LENGTH = 32 << 10;

    private final AtomicLong restarts = new AtomicLong();
    private final WorkerSupervisor answering;
    private final WorkerPool background;

    /** @param launch for the answering worker */
    public Workers(WorkerLaunch launch) {
        answering = new WorkerSupervisor(launch, restarts);
        background = new WorkerPool(() -> new WorkerSupervisor(launch.inBackground(), restarts));
    }

    public WorkerSupervisor answering() {
        return answering;
    }

    public WorkerPool background() {
        return background;
    }

    /** How many workers have been lost. */
    public long restarts() {
        return restarts.get();
    }

    /** @param serving whether the server may be waiting for the answering worker */
    public Optional<CompileError> check(Script script, boolean serving) {
        return serving && script.source().length() > MAX_QUICK_SCRIPT_LENGTH
                ? background.check(script)
                : answering.check(script);
    }

    /**
     * Gives the answering worker the languages and the cached objects that these hooks need.
     *
     * @param awaitCache whether to wait until the cache is loaded, which is safe only before the daemon takes events
     */
    public void adaptTo(HookSet hooks, boolean awaitCache) throws IOException {
        answering.setLanguages(hooks.answeringLanguages());
        answering.keepCached(SourceHints.of(hooks), awaitCache);
    }

    public void maintain(HookSet hooks) {
        answering.maintain();
        background.maintain(Stream.of(EventType.values())
                .anyMatch(event -> event.delivery() != EventType.Delivery.ANSWERED
                        && !hooks.chain(event).isEmpty()));
    }

    @Override
    public void close() {
        background.close();
        answering.close();
    }
}
