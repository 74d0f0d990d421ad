package org.pbshook.daemon;

import java.util.Arrays;
import org.pbshook.dispatch.Decision;
import org.pbshook.hooks.Hook;
import org.pbshook.model.Verdict;
import org.pbshook.wire.Status;

/** One hook's counts and recent times. */
final class Tally {
    private final long[] recentNanos = new long[1024];
    private long runs;
    private long rejected;
    private long failed;
    private String lastFailure = "";

    synchronized void add(Decision.Step step) {
        recentNanos[(int) (runs++ % recentNanos.length)] = step.time().toNanos();
        switch (step.outcome().verdict()) {
            case Verdict.Accepted _ -> {
                // Only a run.
            }
            case Verdict.Rejected _ -> rejected++;
            case Verdict.Failed failure -> {
                failed++;
                lastFailure = failure.detail();
            }
        }
    }

    synchronized Status.Hook report(Hook hook) {
        long[] times = Arrays.copyOf(recentNanos, (int) Math.min(runs, recentNanos.length));
        Arrays.sort(times);
        return new Status.Hook(
                hook.name(),
                hook.header().events().stream().map(Object::toString).toList(),
                hook.header().order(),
                hook.header().enabled(),
                hook.header().audit() ? "audit" : "enforce",
                runs,
                rejected,
                failed,
                milliseconds(times, 0.5),
                milliseconds(times, 0.99),
                lastFailure);
    }

    private static double milliseconds(long[] sorted, double quantile) {
        return sorted.length == 0 ? 0 : Math.round(sorted[(int) Math.ceil(quantile * sorted.length) - 1] / 1e3) / 1e3;
    }
}
