package org.pbshook.daemon.swap;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.pbshook.chain.Decision;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.decisions.DecisionMasker;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.EventType;
import org.pbshook.model.Outcome;
import org.pbshook.model.Problem;
import org.pbshook.model.SafeText;
import org.pbshook.model.Verdict;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches the first runs of each hook that has been swapped, and puts the native hook back if one of them fails. */
public final class SwapTrials implements DecisionPublisher.Subscriber {
    static final Duration LENGTH = Duration.ofDays(1);

    /** For each type of event. */
    private static final int FIRST_RUNS = 20;

    private static final Duration MAX_SWAP_TIME = Duration.ofSeconds(90);
    private static final Logger LOG = LoggerFactory.getLogger(SwapTrials.class);

    private final Swap swap;
    private final Map<Trial, Integer> runs = new ConcurrentHashMap<>();
    private final Map<Trial, String> failures = new ConcurrentHashMap<>();
    private volatile Map<String, SwapRecords.Entry> records = Map.of();
    private volatile Map<String, Long> swapping = Map.of();

    /** @param end tells this swap of the hook from an earlier one */
    private record Trial(String hook, EventType event, long end) {}

    public SwapTrials(Swap swap) {
        this.swap = swap;
    }

    /** Call this before each reload, so that a trial is known before its hook is in force. */
    public void refresh() throws IOException {
        records = new SwapRecords(swap.state()).read();
        swapping = swap.state().swapping().read();
    }

    @Override
    public void onDecision(Decision decision) {
        for (Decision.Step step : decision.steps()) {
            SwapRecords.Entry entry = records.get(step.hook());
            if (entry != null
                    && !step.audited()
                    && entry.digest().equals(step.digest())
                    && Instant.now().getEpochSecond() < entry.trialEnd()) {
                Trial trial = new Trial(step.hook(), decision.event().type(), entry.trialEnd());
                if (runs.merge(trial, 1, Integer::sum) <= FIRST_RUNS) {
                    failureOf(step.outcome())
                            .map(cause -> new DecisionMasker(decision).message(cause))
                            .ifPresent(cause -> failures.putIfAbsent(
                                    trial, "its copy failed on a %s event: %s".formatted(trial.event(), cause)));
                }
            }
        }
    }

    /** Waits for the server, so this needs a thread of its own. */
    public void undoFailedSwaps() throws IOException {
        List<Trial> failed = List.copyOf(failures.keySet());
        Map<String, String> causes = new HashMap<>();
        for (Trial trial : failed) {
            SwapRecords.Entry entry = records.get(trial.hook());
            if (entry != null && entry.trialEnd() == trial.end()) {
                causes.put(trial.hook(), failures.get(trial));
            }
        }
        if (!causes.isEmpty()) {
            causes.forEach((hook, cause) -> LOG.warn("swapping {} back, because {}", hook, SafeText.oneLine(cause)));
            swap.undo(causes);
            refresh();
        }
        failed.forEach(failures::remove);
    }

    /** Whether a periodic copy must wait, because its native hook may be on. */
    public boolean isSwapping(String hook) {
        return swapping.containsKey(hook);
    }

    /** The swaps that were undone, until the copy is edited, and those that were not finished. */
    public List<Problem> problems(HookSet hooks) {
        List<Problem> problems = new ArrayList<>();
        for (Hook hook : hooks.hooks()) {
            SwapRecords.Entry entry = records.get(hook.name());
            if (entry != null && entry.failure() != null && entry.digest().equals(hook.digest())) {
                problems.add(new Problem(
                        hook.script().path(), 0, "the native hook is back in force, because " + entry.failure()));
            }
            Long since = swapping.get(hook.name());
            if (since != null && System.currentTimeMillis() - since > MAX_SWAP_TIME.toMillis()) {
                String message = "its swap was not finished; run pbshook swap hosted %s, or pbshook swap native %1$s";
                problems.add(new Problem(hook.script().path(), 0, message.formatted(hook.name())));
            }
        }
        return problems;
    }

    private static Optional<String> failureOf(Outcome outcome) {
        if (outcome.verdict() instanceof Verdict.Failed failed) {
            return Optional.of(failed.summary()).filter(_ -> failed.cause() != Verdict.Cause.NO_WORKER);
        }
        return Optional.of(outcome.caughtError()).filter(error -> !error.isEmpty());
    }
}
