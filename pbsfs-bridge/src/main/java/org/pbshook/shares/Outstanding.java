package org.pbshook.shares;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pbshook.config.Setting;
import org.pbshook.model.Cluster;
import org.pbshook.model.Durations;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/**
 * The configuration of {@code max_outstanding}: a cap on the cpu-hours that a user's running jobs have ahead of them.
 *
 * @param users caps that replace the general one
 * @param assumedWalltime what a job without a walltime always has ahead of it
 */
public record Outstanding(BigDecimal cpuHours, Map<String, BigDecimal> users, Duration assumedWalltime) {
    private static final BigDecimal HOUR = BigDecimal.valueOf(3600);
    private static final Set<String> STARTED = Set.of("R", "S", "U");

    public static Outstanding of(Setting config) {
        config.only("cpu_hours", "users", "assumed_walltime");
        return new Outstanding(
                config.require("cpu_hours").number(),
                config.each("users", Setting::number),
                config.get("assumed_walltime").map(Setting::duration).orElse(Duration.ofDays(1)));
    }

    /** Why the job may not start now; empty if it may. */
    public Optional<String> refusal(PbsObject job, Cluster cluster, Instant now) {
        String user = Jobs.user(job);
        BigDecimal cap = users.getOrDefault(user, cpuHours).multiply(HOUR);
        BigDecimal needed = cpuSeconds(job, 0);
        if (needed.compareTo(cap) > 0) {
            return Optional.of("the job's %s cpu-hours are more than the %s that %s may have outstanding; ask for less"
                    .formatted(hours(needed), hours(cap), user));
        }
        BigDecimal ahead = cluster.list(ObjectKind.JOB, "").stream()
                .filter(other -> Jobs.user(other).equals(user)
                        && STARTED.contains(Jobs.state(other))
                        && !other.name().equals(job.name()))
                .map(other -> cpuSeconds(other, elapsed(other, now)))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        return ahead.add(needed).compareTo(cap) <= 0
                ? Optional.empty()
                : Optional.of("%s has %s of %s cpu-hours outstanding, and the job waits until there is room for its %s"
                        .formatted(user, hours(ahead), hours(cap), hours(needed)));
    }

    /** Time spent suspended does not count, and only {@code resources_used} knows of it. */
    private static long elapsed(PbsObject job, Instant now) {
        return "R".equals(Jobs.state(job))
                ? job.get("stime")
                        .map(start -> Math.max(0, now.getEpochSecond() - Long.parseLong(start)))
                        .orElse(0L)
                : job.get("resources_used.walltime").map(Durations::parse).orElse(0L);
    }

    private BigDecimal cpuSeconds(PbsObject job, long elapsed) {
        long seconds = job.get("Resource_List.walltime")
                .map(walltime -> Math.max(0, Durations.parse(walltime) - elapsed))
                .orElse(assumedWalltime.toSeconds());
        return new BigDecimal(job.get("Resource_List.ncpus").orElse("1")).multiply(BigDecimal.valueOf(seconds));
    }

    private static String hours(BigDecimal seconds) {
        return seconds.divide(HOUR, 2, RoundingMode.UP).stripTrailingZeros().toPlainString();
    }
}
