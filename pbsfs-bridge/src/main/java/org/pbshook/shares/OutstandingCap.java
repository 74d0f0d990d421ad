package org.pbshook.shares;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.pbshook.chunks.ServerResources;
import org.pbshook.config.Setting;
import org.pbshook.model.Cluster;
import org.pbshook.model.EntityLimits;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;

/**
 * The configuration of {@code max_outstanding}: a cap on the cpu-hours that a user's running jobs have ahead of them.
 * Each job carries its whole size in a resource, and the scheduler limits each user's sum of that. Amounts are in
 * cpu-seconds.
 *
 * @param users caps that replace the general one
 * @param assumedWalltime what a job without a walltime always has ahead of it
 */
public record OutstandingCap(BigDecimal cpuHours, Map<String, BigDecimal> users, Duration assumedWalltime) {
    public static final String RESOURCE = "outstanding_cpu_seconds";

    static final String JOB_ATTRIBUTE = JobAttributes.RESOURCES + "." + RESOURCE;
    static final String LIMIT_ATTRIBUTE = "max_run_res." + RESOURCE;
    static final String DEFAULT_ATTRIBUTE = "resources_default." + RESOURCE;

    /** The size of a job that no hook has measured. It is over every cap, so the job waits. */
    static final long UNMEASURED = 999_999_999_999L;

    private static final BigDecimal SECONDS_PER_HOUR = BigDecimal.valueOf(3600);

    public static OutstandingCap of(Setting config) {
        config.allowOnly("cpu_hours", "users", "assumed_walltime");
        config.each("users", Function.identity()).forEach((user, setting) -> {
            if (!user.matches("[\\w.@$-]+") || EntityLimits.EVERYONE.equals(user)) {
                throw setting.invalid("expected the name of a user");
            }
        });
        return new OutstandingCap(
                config.require("cpu_hours").number(),
                config.each("users", Setting::number),
                config.get("assumed_walltime").map(Setting::duration).orElse(Duration.ofDays(1)));
    }

    /** Why the server cannot count sizes; empty if it can. */
    public static Optional<String> resourceFault(Cluster cluster) {
        Predicate<ResourceDef> suits =
                found -> found.type().equals("long") && found.flags().equals("r");
        return ServerResources.fault(cluster, RESOURCE, "type=long,flag=r", suits);
    }

    long capOf(String user) {
        return users.getOrDefault(user, cpuHours)
                .multiply(SECONDS_PER_HOUR)
                .min(BigDecimal.valueOf(UNMEASURED - 1))
                .longValue();
    }

    long size(BigInteger ncpus, Optional<Long> walltime) {
        return ncpus.multiply(BigInteger.valueOf(walltime.orElse(assumedWalltime.toSeconds())))
                .max(BigInteger.ZERO)
                .min(BigInteger.valueOf(UNMEASURED))
                .longValueExact();
    }

    /** The size of a job that has not started. */
    long size(PbsObject job) {
        return size(ncpus(job), JobAttributes.longestWalltime(job.entries(JobAttributes.RESOURCES)));
    }

    /** What a job that is starting or running still has ahead of it. */
    long remaining(PbsObject job, long elapsedSeconds) {
        return size(ncpus(job), JobAttributes.walltime(job).map(whole -> Math.max(0, whole - elapsedSeconds)));
    }

    /** The server's limits on the sizes, by entity, in a new map that the caller may change. */
    static Map<String, String> limitsOf(PbsObject server) {
        return EntityLimits.parse(server.get(LIMIT_ATTRIBUTE).orElse(""));
    }

    /** What the scheduler counts for the job. */
    static long countedSize(PbsObject job) {
        return job.get(JOB_ATTRIBUTE).map(Long::parseLong).orElse(0L);
    }

    static BigInteger ncpus(PbsObject job) {
        return new BigInteger(job.get(JobAttributes.RESOURCES + ".ncpus").orElse("1"));
    }

    static String formatHours(long seconds) {
        return BigDecimal.valueOf(seconds)
                .divide(SECONDS_PER_HOUR, 2, RoundingMode.UP)
                .stripTrailingZeros()
                .toPlainString();
    }
}
