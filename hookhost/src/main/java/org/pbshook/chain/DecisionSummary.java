package org.pbshook.chain;

import java.util.Locale;
import org.pbshook.model.Verdict;

/** A decision, or one hook's part in it, in one word. */
public enum DecisionSummary {
    /** Accepted with nothing changed. */
    ACCEPTED,
    CHANGED,
    REJECTED,
    /** Only a hook can fail. Its {@code on_error} then decides the event. */
    FAILED;

    private final String label = name().toLowerCase(Locale.ROOT);

    public static DecisionSummary of(Decision decision) {
        if (decision.refusal().isPresent()) {
            return REJECTED;
        }
        return decision.steps().stream().anyMatch(step -> !step.audited() && of(step) == CHANGED) ? CHANGED : ACCEPTED;
    }

    /** For an audited hook, this is what its result would have been. */
    public static DecisionSummary of(Decision.Step step) {
        return switch (step.outcome().verdict()) {
            case Verdict.Accepted _ -> step.outcome().changes().isEmpty() ? ACCEPTED : CHANGED;
            case Verdict.Rejected _ -> REJECTED;
            case Verdict.Failed _ -> FAILED;
        };
    }

    @Override
    public String toString() {
        return label;
    }
}
