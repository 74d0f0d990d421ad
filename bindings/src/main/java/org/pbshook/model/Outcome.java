package org.pbshook.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * All that one run of one hook did.
 *
 * @param changes those of its assignments that count, given its verdict
 * @param output what it printed
 * @param restartCycle whether it asked the scheduler to start its cycle again
 * @param caughtError the error that it was handling when it rejected, if that error is not about the request; or empty
 */
public record Outcome(
        Verdict verdict,
        List<Change> changes,
        List<LogLine> log,
        String output,
        boolean restartCycle,
        String caughtError) {
    public Outcome(Verdict verdict, List<Change> changes, List<LogLine> log, String output, boolean restartCycle) {
        this(verdict, changes, log, output, restartCycle, "");
    }

    /** Puts first the changes that host functions made on the hook's behalf, which count only if the hook accepted. */
    public Outcome withEarlierChanges(List<Change> earlier) {
        if (earlier.isEmpty() || !(verdict instanceof Verdict.Accepted)) {
            return this;
        }
        List<Change> all = Stream.concat(earlier.stream(), changes.stream()).toList();
        return new Outcome(verdict, all, log, output, restartCycle);
    }

    public boolean failedBy(Verdict.Cause cause) {
        return verdict instanceof Verdict.Failed failed && failed.cause() == cause;
    }

    /** The same run, counted as a failure after all. */
    public Outcome failed(Verdict.Failed failure) {
        return new Outcome(failure, List.of(), log, output, false);
    }

    /** A run of which nothing is known but its failure. */
    public static Outcome failed(Verdict.Cause cause, String detail) {
        return new Outcome(new Verdict.Failed(cause, detail), List.of(), List.of(), "", false);
    }
}
