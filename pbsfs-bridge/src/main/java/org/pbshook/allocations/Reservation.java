package org.pbshook.allocations;

import java.math.BigDecimal;
import org.pbshook.model.PbsObject;

/**
 * Hours that are set aside. A job's hours pass from a request to the job, and from there to each of its runs.
 *
 * @param name identifies it among those of its kind
 * @param job the job's id; empty for a submission
 * @param rate cpu-hours for each hour of one run
 * @param runCost in cpu-milliseconds
 * @param time in milliseconds since 1970: when a request was made or a run started. For a job, until when it is deferred
 *     for lack of hours, or else 0.
 */
public record Reservation(
        Kind kind,
        String name,
        String job,
        String project,
        String user,
        BigDecimal rate,
        long runs,
        long runCost,
        long time) {
    public enum Kind {
        /** A submission, alteration or move that the hook has accepted, and that the server may still refuse. */
        REQUEST,
        /** The runs of a job that have not started. It lasts as long as the job, even with none left. */
        JOB,
        /** A run that has started and has not been charged. */
        RUN
    }

    static Reservation of(Kind kind, String name, String job, JobCost cost, long time) {
        return new Reservation(
                kind, name, job, cost.project(), cost.user(), cost.rate(), cost.runs(), cost.ofRun(), time);
    }

    /** @param ahead 0 for the job's latest run, and 1 for the one that it is about to start */
    public static String runName(PbsObject job, int ahead) {
        return job.name() + "/"
                + Math.max(1, job.get("run_count").map(Long::parseLong).orElse(0L) + ahead);
    }

    public long amount() {
        return Hours.times(runCost, runs);
    }

    Reservation with(long newRuns, long newTime) {
        return new Reservation(kind, name, job, project, user, rate, newRuns, runCost, newTime);
    }
}
