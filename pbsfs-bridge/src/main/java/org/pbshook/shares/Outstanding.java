package org.pbshook.shares;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.pbshook.chunks.JobRequest;
import org.pbshook.config.Setting;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Durations;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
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
    private static final String MAX_RUN = "max_run_subjobs";
    private static final String NCPUS = "Resource_List.ncpus";
    private static final String WALLTIME = "Resource_List.walltime";
    private static final Set<String> STARTED = Set.of("R", "S", "U");

    public static Outstanding of(Setting config) {
        config.only("cpu_hours", "users", "assumed_walltime");
        return new Outstanding(
                config.require("cpu_hours").number(),
                config.each("users", Setting::number),
                config.get("assumed_walltime").map(Setting::duration).orElse(Duration.ofDays(1)));
    }

    /**
     * Why the job may not start now; empty if it may. A subjob always may: the scheduler tries a refused one again
     * at once, and gets to no other job until its cycle times out. Arrays have a {@link #subjobLimit} instead.
     */
    public Optional<String> refusal(PbsObject job, Cluster cluster, Instant now) {
        if (job.get("array_index").isPresent()) {
            return Optional.empty();
        }
        String user = Jobs.user(job);
        BigDecimal cap = capOf(user);
        BigDecimal needed = cpuSeconds(job, 0);
        if (needed.compareTo(cap) > 0) {
            return Optional.of("the job's %s cpu-hours are more than the %s that %s may have outstanding; ask for less"
                    .formatted(hours(needed), hours(cap), user));
        }
        BigDecimal ahead = cluster.listKept(ObjectKind.JOB).stream()
                .filter(other -> Jobs.user(other).equals(user)
                        && STARTED.contains(Jobs.state(other))
                        && !other.name().equals(job.name()))
                .map(other -> cpuSeconds(other, elapsed(other, cluster, now)))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        return ahead.add(needed).compareTo(cap) <= 0
                ? Optional.empty()
                : Optional.of("%s has %s of %s cpu-hours outstanding, and the job waits until there is room for its %s"
                        .formatted(user, hours(ahead), hours(cap), hours(needed)));
    }

    /**
     * The {@code max_run_subjobs} that keeps an array under the cap, in a queuejob or modifyjob event.
     *
     * @return 0 if one subjob is too much; empty for a job that is no array, or whose own limit is low enough
     */
    public Optional<Long> subjobLimit(Event event, List<Change> earlier, Cluster cluster) {
        JobRequest asked = JobRequest.of(event, earlier);
        Map<String, String> job = new HashMap<>();
        Stream.ofNullable(event.objects().get("job_o")).forEach(old -> job.putAll(old.attributes()));
        job.putAll(event.objects().get("job").with(earlier).attributes());
        job.values().removeIf(String::isEmpty);
        boolean matters = asked.shapesChunks()
                || asked.asked().containsKey("walltime")
                || event.objects().get("job").get(MAX_RUN).isPresent();
        if (!job.containsKey("array_indices_submitted") || !matters) {
            return Optional.empty();
        }
        asked.requests(cluster).stream().findFirst().ifPresent(request -> {
            job.put(
                    NCPUS,
                    request.chunks().stream()
                            .map(chunk -> BigInteger.valueOf(chunk.count()).multiply(BigInteger.valueOf(chunk.ncpus())))
                            .reduce(BigInteger.ZERO, BigInteger::add)
                            .toString());
            request.destination()
                    .first("resources_default.walltime")
                    .or(() -> request.destination().first("resources_max.walltime"))
                    .ifPresent(walltime -> job.putIfAbsent(WALLTIME, walltime));
        });
        PbsObject array = new PbsObject(ObjectKind.JOB, "", job);
        BigDecimal cap = capOf(event.type() == EventType.QUEUEJOB ? event.requestor() : Jobs.user(array));
        long own = array.get(MAX_RUN).map(Long::valueOf).orElse((long) Integer.MAX_VALUE);
        return Optional.of(cpuSeconds(array, 0))
                .filter(each -> each.signum() > 0)
                .map(each -> cap.divideToIntegralValue(each).longValue())
                .filter(limit -> limit < own);
    }

    private BigDecimal capOf(String user) {
        return users.getOrDefault(user, cpuHours).multiply(HOUR);
    }

    /** Time spent suspended does not count, and only {@code resources_used} knows of it. */
    private static long elapsed(PbsObject job, Cluster cluster, Instant now) {
        return "R".equals(Jobs.state(job))
                ? job.get("stime")
                        .map(start -> Math.max(0, now.getEpochSecond() - Long.parseLong(start)))
                        .orElse(0L)
                : cluster.find(ObjectKind.JOB, job.name())
                        .flatMap(whole -> whole.get("resources_used.walltime"))
                        .map(Durations::parse)
                        .orElse(0L);
    }

    private BigDecimal cpuSeconds(PbsObject job, long elapsed) {
        long seconds = job.get(WALLTIME)
                .map(walltime -> Math.max(0, Durations.parse(walltime) - elapsed))
                .orElse(assumedWalltime.toSeconds());
        return new BigDecimal(job.get(NCPUS).orElse("1")).multiply(BigDecimal.valueOf(seconds));
    }

    private static String hours(BigDecimal seconds) {
        return seconds.divide(HOUR, 2, RoundingMode.UP).stripTrailingZeros().toPlainString();
    }
}
