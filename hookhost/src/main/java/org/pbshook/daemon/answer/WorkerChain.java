package org.pbshook.daemon.answer;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pbshook.daemon.workers.ChainRequest;
import org.pbshook.daemon.workers.RunningChain;
import org.pbshook.hook.Hook;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Deadline;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Outcome;
import org.pbshook.protocol.ChainedHook;
import org.pbshook.protocol.EncodedEvent;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;

/**
 * Runs one event's hooks in the answering worker. The worker gets the whole chain in one message, and runs ahead; this
 * hands its results out one at a time. As a clock, it stands at the end of the last hook that was handed out.
 */
final class WorkerChain implements Runner, MonotonicClock, AutoCloseable {
    private final ForwarderSession.Services services;
    private final List<ChainedHook> hooks;
    private final Library library;
    private final EncodedEvent event;
    private final Cluster cluster;
    private final Deadline eventDeadline;
    private @Nullable RunningChain running;
    private int position;
    private long lastEndNanos = System.nanoTime();

    WorkerChain(
            ForwarderSession.Services services,
            List<Hook> chain,
            Library library,
            EncodedEvent event,
            Cluster cluster) {
        this.services = services;
        this.library = library;
        this.event = event;
        this.cluster = cluster;
        hooks = new ArrayList<>(chain.size());
        for (Hook hook : chain) {
            hooks.add(new ChainedHook(
                    hook.script(), hook.header().alarm(), hook.header().audit()));
        }
        // The forwarder's alarm is normally longer than any chain. It lags for a moment after a hook is added.
        eventDeadline =
                Deadline.after(services.registrar().alarm().minus(MAX_OVERRUN).minusSeconds(2));
    }

    /** Starts the first hook at once, unless it takes the decoded event to tell whether that hook is paused. */
    void startEarly() {
        if (!hooks.isEmpty() && !mayBePaused(0) && !isOutOfTime()) {
            running = start(List.of());
        }
    }

    /** Whether the hooks so far have used up the forwarder's alarm, so that no further hook can run. */
    boolean isOutOfTime() {
        return running == null && eventDeadline.hasPassed();
    }

    /** How long this hook may take from now. */
    Duration allowedTime(Duration alarm) {
        return Deadline.after(alarm).orEarlier(eventDeadline).left();
    }

    @Override
    public Outcome run(Script script, Library hooksLibrary, Duration alarm, Invocation invocation) {
        while (hooks.get(position).script() != script) {
            // That hook is paused.
            position++;
            close();
        }
        RunningChain chain = running == null ? start(invocation.earlierChanges()) : running;
        running = chain;
        RunningChain.Result result = chain.next(invocation.functions());
        position++;
        lastEndNanos = result.endNanos();
        if (!result.continuing()) {
            close();
        }
        return result.outcome();
    }

    @Override
    public long nanoTime() {
        return lastEndNanos;
    }

    @Override
    public void close() {
        if (running != null) {
            running.close();
            running = null;
        }
    }

    /** The worker may run ahead as far as the next hook that may be paused. */
    private RunningChain start(List<Change> earlier) {
        int end = position + 1;
        while (end < hooks.size() && !mayBePaused(end)) {
            end++;
        }
        return services.worker()
                .apply(new ChainRequest(
                        hooks.subList(position, end), library, eventDeadline.left(), event, cluster, earlier, false));
    }

    private boolean mayBePaused(int index) {
        return services.breaker().hasFailures(hooks.get(index).script(), event.type());
    }
}
