package org.pbshook.shares;

import static org.pbshook.shares.OutstandingCap.formatHours;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.EntityLimits;
import org.pbshook.model.Event;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.RecentEntries;

/** What {@code max_outstanding} does when a job is submitted, altered or started. */
public final class OutstandingEvents {
    /** The default of {@code sched_cycle_length}. A cycle works with the sizes that it read at its start. */
    private static final Duration MAX_CYCLE = Duration.ofMinutes(20);

    private static final int MAX_USERS = 10_000;

    /** By user, when a waiting job was last altered or moved in a way that may have made it larger. */
    private final Map<String, Instant> lastEnlarged = Collections.synchronizedMap(new RecentEntries<>(MAX_USERS));

    /** @param earlier what hooks have changed so far */
    public JobPlan plan(OutstandingCap policy, Event event, List<Change> earlier, Cluster cluster, Instant now) {
        if (OutstandingCap.resourceFault(cluster).isPresent()) {
            return JobPlan.NOTHING;
        }
        return switch (event.type()) {
            case QUEUEJOB, MODIFYJOB -> measure(policy, event, earlier, cluster, now);
            case RUNJOB -> checkStart(policy, event, earlier, cluster, now);
            case MOVEJOB -> {
                lastEnlarged.put(JobAttributes.user(JobAttributes.jobOf(event)), now);
                yield JobPlan.REVIEW;
            }
            default -> JobPlan.REVIEW;
        };
    }

    /** Behind a routing queue, the job counts as its largest until it has been reviewed. */
    private JobPlan measure(OutstandingCap policy, Event event, List<Change> earlier, Cluster cluster, Instant now) {
        PbsObject old = event.objects().get("job_o");
        if (old != null && !JobAttributes.isAlterable(old)) {
            return JobPlan.REVIEW;
        }
        LongSummaryStatistics sizes = ExpectedJob.of(event, earlier, cluster).stream()
                .mapToLong(job -> policy.size(job.ncpus(), job.walltime()))
                .summaryStatistics();
        if (sizes.getCount() == 0) {
            // The server refuses such a job, or routes it to another server, which may lack the resource.
            return JobPlan.REVIEW;
        }
        if (old != null && sizes.getMax() > OutstandingCap.countedSize(old)) {
            lastEnlarged.put(JobAttributes.user(old), now);
        }
        long cap = policy.capOf(event.requestor());
        boolean newArray = old == null
                && JobAttributes.jobOf(event).get("array_indices_submitted").isPresent();
        if (newArray && sizes.getMin() > cap) {
            return JobPlan.refused("Each subjob has %s cpu-hours, and you may have %s outstanding; ask for less"
                    .formatted(formatHours(sizes.getMin()), formatHours(cap)));
        }
        return new JobPlan(null, Map.of(OutstandingCap.RESOURCE, sizes.getMax()), true);
    }

    /**
     * Refuses a start only if the scheduler was misled, as by a walltime that changed without a modifyjob event. A job
     * that is over the limit by the scheduler's own count comes from {@code qrun}, which may have preempted for it. That
     * count is unknown while the scheduler's cycle may be older than a change of the user's jobs.
     */
    private JobPlan checkStart(OutstandingCap policy, Event event, List<Change> earlier, Cluster cluster, Instant now) {
        PbsObject job = JobAttributes.jobOf(event).with(earlier);
        String user = JobAttributes.user(job);
        long size = policy.remaining(job, 0);
        long counted = job.get("array_id")
                .flatMap(array -> cluster.findCached(ObjectKind.JOB, array))
                .map(OutstandingCap::countedSize)
                .orElseGet(() -> OutstandingCap.countedSize(job));
        long remaining = 0;
        for (PbsObject other : cluster.listCached(ObjectKind.JOB)) {
            if (JobAttributes.state(other).equals("R")
                    && JobAttributes.user(other).equals(user)
                    && !other.name().equals(job.name())) {
                long start = other.get("stime").map(Long::parseLong).orElse(now.getEpochSecond());
                remaining += policy.remaining(other, Math.max(0, now.getEpochSecond() - start));
                counted += OutstandingCap.countedSize(other);
            }
        }
        long cap = policy.capOf(user);
        if (remaining + size <= cap) {
            return size > OutstandingCap.countedSize(job) ? JobPlan.REVIEW : JobPlan.NOTHING;
        }
        boolean countMayBeOld = event.isFromScheduler()
                && lastEnlarged.getOrDefault(user, Instant.MIN).isAfter(now.minus(MAX_CYCLE));
        if (!countMayBeOld && counted > limitOf(user, cluster).orElse(-1L)) {
            return JobPlan.REVIEW;
        }
        return JobPlan.refused("%s has %s of %s cpu-hours outstanding, and the job waits until there is room for its %s"
                .formatted(user, formatHours(remaining), formatHours(cap), formatHours(size)));
    }

    private static Optional<Long> limitOf(String user, Cluster cluster) {
        Map<String, String> limits = cluster.findCached(ObjectKind.SERVER, "")
                .map(OutstandingCap::limitsOf)
                .orElse(Map.of());
        return Optional.ofNullable(limits.getOrDefault("u:" + user, limits.get("u:" + EntityLimits.EVERYONE)))
                .map(Long::valueOf);
    }
}
