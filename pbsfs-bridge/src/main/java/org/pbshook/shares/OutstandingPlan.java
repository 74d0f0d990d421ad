package org.pbshook.shares;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.pbshook.chunks.Destination;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Durations;
import org.pbshook.model.EntityLimits;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/**
 * What must change for the scheduler to enforce {@code max_outstanding}. Planning touches nothing.
 *
 * <p>The scheduler counts a running job in full, and the server does not let that amount change. So room for elapsed
 * time has to be a higher limit. Such a limit must not stand: when the job ends, the scheduler would take off the job's
 * whole size and still have the room. It is therefore raised for one cycle only.
 *
 * @param changes the jobs' sizes come before the limit, which is safe whichever jobs end
 * @param forOneCycle a higher limit, if a waiting job fits only thanks to elapsed time
 * @param untilNextRoom how soon elapsed time will make room for another waiting job
 */
public record OutstandingPlan(List<Change> changes, Optional<Change> forOneCycle, Optional<Duration> untilNextRoom) {
    private static final Set<String> READY = Set.of("Q", "B", "S");

    /** One user's running jobs, and the sizes of those that are ready to run. */
    private static final class Load {
        private long counted;
        private long remaining;
        /** The part of {@code ahead} that the scheduler does not count, as of jobs that started before the policy. */
        private long uncounted;
        /** By how much {@code ahead} falls in a second. */
        private long cpus;

        private final List<Long> waiting = new ArrayList<>();
    }

    /**
     * @param jobs all unfinished jobs, with {@link JobAttributes#ATTRIBUTES}
     * @throws IllegalArgumentException if the server lacks the resource
     */
    public static OutstandingPlan of(OutstandingCap policy, Cluster cluster, List<PbsObject> jobs) {
        OutstandingCap.resourceFault(cluster).ifPresent(fault -> {
            throw new IllegalArgumentException(fault + "; run \"pbshook enable max_outstanding\"");
        });
        PbsObject server = cluster.find(ObjectKind.SERVER, "").orElseThrow();
        List<Change> changes = new ArrayList<>();
        NeededChanges.of(server, OutstandingCap.DEFAULT_ATTRIBUTE, Long.toString(OutstandingCap.UNMEASURED))
                .ifPresent(changes::add);
        // A job in a routing queue does not have its defaults yet.
        Set<String> routing = cluster.list(ObjectKind.QUEUE, "").stream()
                .filter(Destination::isRouting)
                .map(PbsObject::name)
                .collect(Collectors.toSet());
        Map<String, Load> loads = new TreeMap<>();
        for (PbsObject job : jobs) {
            if (!routing.contains(job.get("queue").orElse(""))) {
                if (JobAttributes.isAlterable(job)) {
                    NeededChanges.of(job, OutstandingCap.JOB_ATTRIBUTE, Long.toString(policy.size(job)))
                            .ifPresent(changes::add);
                }
                addToLoad(policy, job, loads.computeIfAbsent(JobAttributes.user(job), _ -> new Load()));
            }
        }
        Map<String, String> lasting = withoutUsers(server);
        lasting.put("u:" + EntityLimits.EVERYONE, Long.toString(policy.capOf(EntityLimits.EVERYONE)));
        policy.users().keySet().forEach(user -> lasting.put("u:" + user, Long.toString(policy.capOf(user))));
        Map<String, String> raised = new LinkedHashMap<>();
        List<Duration> waits = new ArrayList<>();
        loads.forEach((user, load) -> {
            long cap = policy.capOf(user);
            long limit = Math.max(0, cap - load.uncounted);
            long room = cap - load.remaining;
            if (load.uncounted > 0) {
                lasting.put("u:" + user, Long.toString(limit));
            }
            if (load.waiting.stream().anyMatch(size -> size <= room && load.counted + size > limit)) {
                raised.put("u:" + user, Long.toString(load.counted + room));
            }
            load.waiting.stream()
                    .filter(size -> size > room && size <= cap && load.cpus > 0)
                    .forEach(size -> waits.add(Duration.ofSeconds(Math.ceilDiv(size - room, load.cpus))));
        });
        limitChange(server, lasting).ifPresent(changes::add);
        Map<String, String> higher = new LinkedHashMap<>(lasting);
        higher.putAll(raised);
        return new OutstandingPlan(
                List.copyOf(changes),
                raised.isEmpty() ? Optional.empty() : limitChange(server, higher),
                waits.stream().min(Comparator.naturalOrder()));
    }

    /** Whether the server has the policy's default size, with which no job starts. */
    public static boolean hasDefault(Cluster cluster) {
        return cluster.find(ObjectKind.SERVER, "")
                .flatMap(server -> server.get(OutstandingCap.DEFAULT_ATTRIBUTE))
                .isPresent();
    }

    /** Takes away what the policy has written, as far as the server allows: a running job keeps its size. */
    public static List<Change> removal(Cluster cluster, List<PbsObject> jobs) {
        PbsObject server = cluster.find(ObjectKind.SERVER, "").orElseThrow();
        List<Change> changes = new ArrayList<>();
        limitChange(server, withoutUsers(server)).ifPresent(changes::add);
        NeededChanges.of(server, OutstandingCap.DEFAULT_ATTRIBUTE, "").ifPresent(changes::add);
        jobs.stream()
                .filter(JobAttributes::isAlterable)
                .forEach(job ->
                        NeededChanges.of(job, OutstandingCap.JOB_ATTRIBUTE, "").ifPresent(changes::add));
        return changes;
    }

    /** A suspended job counts as a waiting one, since the scheduler checks the limit before it resumes a job. */
    private static void addToLoad(OutstandingCap policy, PbsObject job, Load load) {
        String state = JobAttributes.state(job);
        if (state.equals("R")) {
            // Unlike the time since the start, this leaves out suspensions.
            long elapsed =
                    job.get("resources_used.walltime").map(Durations::parse).orElse(0L);
            long remaining = policy.remaining(job, elapsed);
            load.counted += OutstandingCap.countedSize(job);
            load.remaining += remaining;
            load.uncounted += Math.max(0, remaining - OutstandingCap.countedSize(job));
            load.cpus += remaining - policy.remaining(job, elapsed + 1);
        } else if (READY.contains(state)) {
            load.waiting.add(JobAttributes.isAlterable(job) ? policy.size(job) : OutstandingCap.countedSize(job));
        }
    }

    /** The policy owns the users' entries. Those for groups, projects and the whole server are the administrator's. */
    private static Map<String, String> withoutUsers(PbsObject server) {
        Map<String, String> limits = OutstandingCap.limitsOf(server);
        limits.keySet().removeIf(entity -> entity.startsWith("u:"));
        return limits;
    }

    private static Optional<Change> limitChange(PbsObject server, Map<String, String> wanted) {
        return OutstandingCap.limitsOf(server).equals(wanted)
                ? Optional.empty()
                : NeededChanges.of(server, OutstandingCap.LIMIT_ATTRIBUTE, EntityLimits.format(wanted));
    }
}
