package org.pbshook.decisions;

import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.pbshook.chain.Decision;
import org.pbshook.chain.DecisionSummary;
import org.pbshook.model.EventType;
import org.pbshook.model.RecentEntries;

/** Recognises the decisions that timers and the scheduler repeat, which would push all others out of the log. */
final class RepeatFilter {
    private static final int MAX_JOBS = 100_000;
    private static final Pattern NUMBERS = Pattern.compile("[0-9]+");

    /** For each job that hooks keep from starting, a hash of the reason that was last recorded. */
    private final Map<String, Integer> reasons = new RecentEntries<>(MAX_JOBS);

    boolean shouldSkip(Decision decision) {
        EventType type = decision.event().type();
        return decision.hadNoHooks()
                || (type == EventType.PERIODIC && decision.steps().stream().allMatch(RepeatFilter::isIdle))
                || (type == EventType.RUNJOB && isRepeat(decision));
    }

    /** Call this after a failed write, since reasons that count as recorded may not be. */
    void clear() {
        reasons.clear();
    }

    private static boolean isIdle(Decision.Step step) {
        return DecisionSummary.of(step) == DecisionSummary.ACCEPTED
                && step.effects().isEmpty()
                && step.outcome().log().isEmpty()
                && !step.outcome().restartCycle();
    }

    private boolean isRepeat(Decision decision) {
        String job = DecisionEntry.subject(decision.event());
        Integer last = reasons.remove(job);
        if (decision.refusal().isEmpty() || !decision.changes().isEmpty()) {
            return false;
        }
        Stream<String> verdicts = decision.steps().stream().map(step -> step.digest() + DecisionSummary.of(step));
        String message = NUMBERS.matcher(decision.refusal().get()).replaceAll("");
        int reason = Objects.hash(message, verdicts.toList());
        reasons.put(job, reason);
        return last != null && last == reason;
    }
}
