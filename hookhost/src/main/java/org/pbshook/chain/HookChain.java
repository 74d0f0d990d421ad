package org.pbshook.chain;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Outcome;
import org.pbshook.model.RequestSize;
import org.pbshook.model.Stopwatch;
import org.pbshook.model.Verdict;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;

/**
 * One event on its way through its hooks. Each hook sees what those before it changed; the first refusal ends the
 * chain.
 */
public final class HookChain {
    private final Event event;
    private final String eventKey;
    private final Library library;
    private final Runner runner;
    private final HostFunctions hostFunctions;
    private final MonotonicClock clock;
    private final List<Change> changes = new ArrayList<>();
    private final List<Decision.Step> steps = new ArrayList<>();
    private Optional<String> refusal = Optional.empty();

    public HookChain(Event event, Library library, Runner runner, HostFunctions hostFunctions) {
        this(event, event.key(), library, runner, hostFunctions, MonotonicClock.SYSTEM);
    }

    /**
     * @param eventKey see {@link org.pbshook.functions.FunctionCall#eventKey()}
     * @param clock times the hooks
     */
    public HookChain(
            Event event,
            String eventKey,
            Library library,
            Runner runner,
            HostFunctions hostFunctions,
            MonotonicClock clock) {
        this.event = event;
        this.eventKey = eventKey;
        this.library = library;
        this.runner = runner;
        this.hostFunctions = hostFunctions;
        this.clock = clock;
    }

    public Decision runAll(List<Hook> hooks, Cluster cluster) {
        if (hooks.stream().anyMatch(hook -> !hook.header().audit())) {
            refusal = RequestSize.refusal(event);
        }
        for (int i = 0; i < hooks.size() && !isRefused(); i++) {
            applyStep(hooks.get(i), runHook(hooks.get(i), cluster, false));
        }
        return decision();
    }

    /** Runs a hook. Its outcome does not count until the step is passed to {@link #applyStep}. */
    public Decision.Step runHook(Hook hook, Cluster cluster, boolean redelivery) {
        Stopwatch stopwatch = clock.startStopwatch();
        List<Change> earlier = List.copyOf(changes);
        List<Change> serverChanges = new ArrayList<>();
        HostFunctions.Run functions = hostFunctions.forRun(hook, event, eventKey, earlier, cluster, serverChanges);
        Invocation invocation = new Invocation(event, earlier, redelivery, cluster, functions);
        Outcome outcome = runner.run(hook.script(), library, hook.header().alarm(), invocation)
                .withEarlierChanges(serverChanges);
        return new Decision.Step(
                hook.name(),
                outcome,
                stopwatch.elapsed(),
                hook.header().audit(),
                functions.effects(),
                hook.digest(),
                library.version());
    }

    public void applyStep(Hook hook, Decision.Step step) {
        steps.add(step);
        if (step.audited()) {
            return;
        }
        changes.addAll(step.outcome().changes());
        refusal = switch (step.outcome().verdict()) {
            case Verdict.Accepted _ -> Optional.empty();
            case Verdict.Rejected(String message) -> Optional.of(message);
            case Verdict.Failed failed -> refusalForFailure(hook, failed.cause());
        };
    }

    private Optional<String> refusalForFailure(Hook hook, Verdict.Cause cause) {
        // A spooled event cannot be refused, so a failure would only keep it from the other hooks.
        if (event.type().delivery() == EventType.Delivery.SPOOLED) {
            return Optional.empty();
        }
        if (hook.header().guards(event.type())) {
            return Optional.of(cause.message(hook.name()));
        }
        // Otherwise, padding a request would get it past a hook with on_error=accept.
        return Optional.of(RequestSize.UNCHECKED_MESSAGE)
                .filter(_ -> cause != Verdict.Cause.EXCEPTION && RequestSize.isLarge(event));
    }

    public boolean isRefused() {
        return refusal.isPresent();
    }

    public Decision decision() {
        // For a job that already exists, PBS applies each hook's changes as that hook ends.
        boolean applied = event.type() == EventType.RUNJOB || event.type() == EventType.POSTQUEUEJOB;
        return new Decision(
                event, refusal, isRefused() && !applied ? List.of() : List.copyOf(changes), List.copyOf(steps));
    }
}
