package org.pbshook.chain;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.LogLine;
import org.pbshook.model.Outcome;

/**
 * The result of running an event through its hooks.
 *
 * @param refusal the message for the user, if the chain refused
 * @param changes what the server is to apply, in order. A refused runjob or postqueuejob event can have some.
 * @param steps the hooks that ran
 */
public record Decision(Event event, Optional<String> refusal, List<Change> changes, List<Step> steps) {
    /**
     * @param audited whether the hook ran in audit mode, so that neither its outcome nor its effects counted
     * @param effects what the hook changed through {@code pbshook}, in words
     * @param digest of the hook's own files
     * @param library the {@linkplain org.pbshook.script.Library#version() version} of {@code lib/}
     */
    public record Step(
            String hook,
            Outcome outcome,
            Duration time,
            boolean audited,
            List<String> effects,
            String digest,
            long library) {
        public Step(String hook, Outcome outcome, Duration time, boolean audited) {
            this(hook, outcome, time, audited, List.of(), "", 0);
        }
    }

    /** Whether no hook ran and nothing refused the event. */
    public boolean hadNoHooks() {
        return steps.isEmpty() && refusal.isEmpty();
    }

    public List<LogLine> log() {
        return steps.stream().flatMap(step -> step.outcome().log().stream()).toList();
    }

    public boolean restartCycle() {
        return steps.stream().anyMatch(step -> !step.audited() && step.outcome().restartCycle());
    }
}
