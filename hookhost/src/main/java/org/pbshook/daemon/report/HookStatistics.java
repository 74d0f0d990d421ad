package org.pbshook.daemon.report;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.chain.Decision;
import org.pbshook.chain.DecisionSummary;
import org.pbshook.hook.Hook;
import org.pbshook.model.EventType;
import org.pbshook.model.Problem;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.DaemonStatus;
import org.pbshook.script.Library;

/** One hook's counts and recent times, and the recent failures of its current version. */
final class HookStatistics {
    private final long[] recentNanos = new long[1024];
    private final Map<EventType, RecentRuns> recentRuns = new EnumMap<>(EventType.class);
    private final Map<RunStatistics.RunKind, RunTimes> totals = new HashMap<>();
    private long runs;
    private String digest = "";
    private long library;
    private String lastFailure = "";
    private Instant lastFailureTime = Instant.EPOCH;

    synchronized void add(EventType event, Decision.Step step) {
        if (!isVersion(step.digest(), step.library())) {
            digest = step.digest();
            library = step.library();
            recentRuns.clear();
        }
        recentNanos[(int) (runs++ % recentNanos.length)] = step.time().toNanos();
        Optional<Verdict.Cause> failure = Optional.empty();
        if (step.outcome().verdict() instanceof Verdict.Failed failed) {
            failure = Optional.of(failed.cause());
            lastFailure = failed.detail();
            lastFailureTime = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        }
        recentRuns.computeIfAbsent(event, _ -> new RecentRuns()).add(failure.isPresent());
        var kind = new RunStatistics.RunKind(step.hook(), event, step.audited(), DecisionSummary.of(step), failure);
        totals.computeIfAbsent(kind, _ -> new RunTimes()).add(step.time());
    }

    synchronized DaemonStatus.Hook report(Hook hook, Library modules) {
        long[] times = Arrays.copyOf(recentNanos, (int) Math.min(runs, recentNanos.length));
        Arrays.sort(times);
        boolean failedRecently = isVersion(hook.digest(), modules.version())
                && recentRuns.values().stream().anyMatch(each -> each.failures() > 0);
        return new DaemonStatus.Hook(
                hook.name(),
                hook.header().events().stream().map(Object::toString).toList(),
                hook.header().order(),
                hook.header().enabled(),
                hook.header().audit() ? "audit" : "enforce",
                runs,
                count(DecisionSummary.REJECTED),
                count(DecisionSummary.FAILED),
                milliseconds(times, 0.5),
                milliseconds(times, 0.99),
                failedRecently ? lastFailure : "",
                failedRecently ? lastFailureTime.toString() : "");
    }

    /** One problem for each type of event on which this version of the hook mostly fails. */
    synchronized List<Problem> problems(Hook hook, Library modules) {
        return recentRuns.entrySet().stream()
                .filter(event -> isVersion(hook.digest(), modules.version())
                        && event.getValue().isFailing())
                .map(event -> new Problem(
                        hook.script().path(),
                        0,
                        "failed on %d of its last %d %s events; see pbshook log --hook %s --verdict failed"
                                .formatted(
                                        event.getValue().failures(),
                                        event.getValue().size(),
                                        event.getKey(),
                                        hook.name())))
                .toList();
    }

    synchronized void copyTotalsTo(Map<RunStatistics.RunKind, RunTimes> target) {
        totals.forEach((kind, times) -> target.put(kind, times.plus(new RunTimes())));
    }

    private long count(DecisionSummary verdict) {
        return totals.entrySet().stream()
                .filter(total -> total.getKey().verdict() == verdict)
                .mapToLong(total -> total.getValue().count())
                .sum();
    }

    private boolean isVersion(String otherDigest, long otherLibrary) {
        return digest.equals(otherDigest) && library == otherLibrary;
    }

    private static double milliseconds(long[] sorted, double quantile) {
        return sorted.length == 0 ? 0 : Math.round(sorted[(int) Math.ceil(quantile * sorted.length) - 1] / 1e3) / 1e3;
    }
}
