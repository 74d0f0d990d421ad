package org.pbshook.allocations;

/**
 * A run that is to be charged.
 *
 * @param seconds the walltime that it used
 * @param isEstimated whether PBS reported no walltime, so that the time from its start to its end stands in
 */
public record EndedRun(JobRun run, long end, long seconds, boolean isEstimated) {
    /** Empty for an array, and for a job that never started. */
    public static Optional<EndedRun> of(PbsObject job, Instant now) {
        return JobRun.of(job).map(run -> {
            long end = run.endOr(now);
            Optional<Long> used = job.get("resources_used.walltime").map(Durations::parse);
            return new EndedRun(run, end, used.orElse(Math.max(0, end - run.start())), used.isEmpty());
        });
    }

    /** This run with the walltime of its record in the accounting log, which PBS leaves out of a requeue's event. */
    public EndedRun withWalltimeOf(EndedRun logged) {
        return logged.isEstimated ? this : new EndedRun(run, end, Math.min(seconds + 1, logged.seconds), false);
    }
}
