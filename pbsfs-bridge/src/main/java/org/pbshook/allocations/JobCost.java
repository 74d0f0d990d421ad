package org.pbshook.allocations;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * What a job may cost, if each of its runs uses all its walltime.
 *
 * @param rate cpu-hours for each hour of one run
 * @param walltime in seconds; null if the job has none
 * @param runs how many runs are meant: for an array, its subjobs that have not started
 */
public record JobCost(
        String project,
        String user,
        BigDecimal rate,
        @Nullable Long walltime,
        long runs) {
    /** In cpu-milliseconds; 0 without a walltime. */
    public long ofRun() {
        return Hours.cost(rate, walltime == null ? 0 : walltime);
    }

    public long total() {
        return Hours.times(ofRun(), runs);
    }

    JobCost withRuns(long count) {
        return new JobCost(project, user, rate, walltime, count);
    }
}
