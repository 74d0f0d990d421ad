package org.pbshook.allocations;

import java.time.Instant;
import java.util.Optional;
import org.pbshook.fairshare.JobRun;
import org.pbshook.model.Durations;
import org.pbshook.model.PbsObject;
import org.pbshook.shares.JobAttributes;

/**
 * A run that is to be charged.
 *
 * @param seconds the walltime that it used
 * @param isEstimated whether PBS reported no walltime, so that the time from its start to its end stands in, up
 *     to the walltime that it asked for
 */
public record EndedRun(JobRun run, long end, long seconds, boolean isEstimated) {
    /** Empty for an array, and for a job that never started. */
    public static Optional<EndedRun> of(PbsObject job, Instant now) {
        return JobRun.of(job).map(run -> {
            long end = run.endOr(now);
            Optional<Long> used = job.get("resources_used.walltime").map(Durations::parse);
            // A run on a host that has failed ends only when someone notices.
            long estimate =
                    Math.clamp(end - run.start(), 0, JobAttributes.walltime(job).orElse(Long.MAX_VALUE));
            return new EndedRun(run, end, used.orElse(estimate), used.isEmpty());
        });
    }

    /**
     * This run with the time of its record in the accounting log. PBS leaves the walltime out of a requeue's event, and
     * can log an end a second later than its event has it.
     */
    public EndedRun withWalltimeOf(EndedRun logged) {
        return new EndedRun(run, end, Math.min(end - run.start() + 1, logged.seconds), logged.isEstimated);
    }
}
