package org.pbshook.worker.cache;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Deadline;
import org.pbshook.model.PbsObject;

/**
 * Marks the queues and vnodes whose {@linkplain Tracking#DERIVED derived} attributes change with jobs and reservations.
 * They are marked when a fetch shows that a job has changed. Until then the job is <em>unsettled</em>, and each event
 * takes its queue and its vnodes to be stale.
 */
final class UsageTracker {
    private static final Pattern QUEUE_LINE = Pattern.compile("(?:enqueuing into|dequeuing from) ([^,]+),");
    private static final Pattern RUN_LINE = Pattern.compile("Job Run at request of \\S+ on exec_vnode (.*)");
    private static final Pattern SUSPENSION_LINE = Pattern.compile("(?:admin-)?(?:suspend|resume) job by ");

    /** The server cuts a message a little beyond this length. */
    private static final int MAX_WHOLE_MESSAGE = 4000;

    /** Fetching a job costs about as much as fetching this many vnodes. */
    private static final int VNODES_PER_JOB_COST = 4;

    /** What a job or a reservation holds changes only together with one of these. */
    private static final List<String> HOLDING_KEYS = List.of(
            "queue",
            "job_state",
            "substate",
            "exec_vnode",
            "run_count",
            "reserve_state",
            "reserve_index",
            "resv_nodes");

    private final JobCache jobs;
    private final ResvCache resvs;
    private final VnodeCache vnodes;
    private final ObjectCache queues;
    private final Occupancy occupancy = new Occupancy();

    /** Where the log says that each job has been since it was last fetched. */
    private final Map<String, Places> logged = new HashMap<>();

    /** A job that is suspended and resumed looks as it did before, though its vnodes were free in between. */
    private final Map<String, Deadline> suspending = new HashMap<>();

    /** Vnodes that a running job has released. They become free when their MoMs have answered. */
    private final Map<String, Deadline> released = new HashMap<>();

    private static final class Places {
        final Set<String> queues = HashSet.newHashSet(1);
        final Set<String> vnodes = HashSet.newHashSet(0);
        boolean hasOtherVnodes;
    }

    UsageTracker(JobCache jobs, ResvCache resvs, VnodeCache vnodes, ObjectCache queues) {
        this.jobs = jobs;
        this.resvs = resvs;
        this.vnodes = vnodes;
        this.queues = queues;
        jobs.setObserver(new JobObserver());
        resvs.setObserver(new ResvObserver());
        vnodes.setObserver(new VnodeObserver());
        queues.setObserver(new ObjectCache.Observer() {
            @Override
            public boolean mayDerivedDiffer() {
                return !areJobsSettled();
            }
        });
    }

    /** Must follow {@link JobCache#onLogLine}. */
    void onJobLine(String id, String message) {
        Matcher queue = QUEUE_LINE.matcher(message);
        Matcher run = RUN_LINE.matcher(message);
        if (queue.lookingAt()) {
            logged.computeIfAbsent(id, _ -> new Places()).queues.add(queue.group(1));
        } else if (vnodes.wanted.hasDerived() && run.lookingAt()) {
            Places places = logged.computeIfAbsent(id, _ -> new Places());
            Set<String> named = Occupancy.vnodesIn(run.group(1));
            named.stream().filter(vnodes::isPresent).forEach(places.vnodes::add);
            places.hasOtherVnodes |= message.length() > MAX_WHOLE_MESSAGE || !places.vnodes.containsAll(named);
            jobs.markStale(id);
        } else if (jobs.isMarked(id) && SUSPENSION_LINE.matcher(message).lookingAt()) {
            suspending.put(id, Deadline.after(JobCache.MOM_REPLY_TIMEOUT));
        }
    }

    /** Marks the queues of the unsettled jobs. */
    void markQueues() {
        if (!jobs.isLoaded()) {
            queues.markAllDerivedStale();
            return;
        }
        Set<String> names = new HashSet<>();
        for (String id : unsettledJobs()) {
            names.addAll(queuesOf(id));
            // A job's step can hold or release the jobs that it depends on, or that depend on it.
            jobs.dependenciesOf(id).forEach(other -> names.addAll(queuesOf(other)));
        }
        queues.markDerivedStale(names);
    }

    /**
     * Marks the vnodes of the unsettled jobs. A job on many vnodes is returned instead, for the caller to fetch, so that
     * its owner cannot have all those vnodes fetched by merely altering the job.
     */
    List<String> markVnodes() {
        if (!jobs.isLoaded()) {
            vnodes.markAllDerivedStale();
            return List.of();
        }
        vnodes.markDerivedStale(takeReleased());
        List<String> toFetch = new ArrayList<>();
        for (String id : unsettledJobs()) {
            Set<String> held = vnodesOf(id);
            boolean wide = held.size() > VNODES_PER_JOB_COST
                    && jobs.isPresent(id)
                    && !suspending.containsKey(id)
                    && isSafeToFetch(id);
            if (wide || (hasOtherVnodes(id) && isSafeToFetch(id))) {
                toFetch.add(id);
            } else if (hasOtherVnodes(id)) {
                vnodes.markAllDerivedStale();
            }
            if (!wide) {
                vnodes.markDerivedStale(held);
            }
        }
        return toFetch;
    }

    /** Tells whether an unsettled job may have changed a vnode, without marking all of that job's vnodes. */
    Predicate<String> vnodesInDoubt() {
        Set<String> unsettled = unsettledJobs();
        if (!jobs.isLoaded() || vnodes.mayHaveNew() || unsettled.stream().anyMatch(this::hasOtherVnodes)) {
            return _ -> true;
        }
        vnodes.markDerivedStale(takeReleased());
        return unsettled.stream().flatMap(id -> vnodesOf(id).stream()).collect(Collectors.toSet())::contains;
    }

    /** Gives a vnode for the last time after its MoM's reply is overdue. */
    private List<String> takeReleased() {
        List<String> names = List.copyOf(released.keySet());
        released.values().removeIf(Deadline::hasPassed);
        return names;
    }

    private Set<String> unsettledJobs() {
        List.copyOf(suspending.keySet()).stream()
                .filter(id -> Objects.requireNonNull(suspending.get(id)).hasPassed())
                .forEach(id -> {
                    suspending.remove(id);
                    queues.markDerivedStale(queuesOf(id));
                    vnodes.markDerivedStale(vnodesOf(id));
                });
        Set<String> ids = jobs.unsettled();
        ids.addAll(logged.keySet());
        ids.addAll(suspending.keySet());
        return ids;
    }

    private boolean areJobsSettled() {
        return jobs.isLoaded()
                && !jobs.isAllPossiblyStale()
                && logged.isEmpty()
                && suspending.isEmpty()
                && jobs.unsettled().isEmpty();
    }

    /** The server can crash when it builds a hook's object for a finished job whose reservation is gone. */
    private boolean isSafeToFetch(String id) {
        return queuesOf(id).stream().noneMatch(ResvCache::isReservationQueue);
    }

    private boolean hasOtherVnodes(String id) {
        Places places = logged.get(id);
        return places != null && places.hasOtherVnodes;
    }

    private Set<String> queuesOf(String id) {
        Places places = logged.get(id);
        Set<String> names = new HashSet<>(places == null ? Set.of() : places.queues);
        jobs.table.find(id).flatMap(job -> job.get("queue")).ifPresent(names::add);
        return names;
    }

    private Set<String> vnodesOf(String id) {
        Places places = logged.get(id);
        Set<String> names = new HashSet<>(places == null ? Set.of() : places.vnodes);
        names.addAll(Occupancy.claimedBy(jobs.table.find(id).orElse(null)));
        names.addAll(occupancy.listing(id));
        return names;
    }

    private static boolean holdsAlike(@Nullable PbsObject before, @Nullable PbsObject after) {
        return before != null
                && after != null
                && HOLDING_KEYS.stream().allMatch(key -> before.get(key).equals(after.get(key)));
    }

    private final class JobObserver implements ObjectCache.Observer {
        @Override
        public void onFetched(String id, @Nullable PbsObject before, @Nullable PbsObject after, boolean wasMarked) {
            Places places = logged.get(id);
            boolean changed = !holdsAlike(before, after);
            if (queues.wanted.hasDerived() && (changed || wasMarked || places != null)) {
                queues.markDerivedStale(queuesOf(id));
                queues.markDerivedStale(Stream.ofNullable(after)
                        .flatMap(job -> job.get("queue").stream())
                        .toList());
            }
            if (vnodes.wanted.hasDerived() && (changed || (places != null && !places.vnodes.isEmpty()))) {
                vnodes.markDerivedStale(vnodesOf(id));
                Set<String> claimed = Occupancy.claimedBy(after);
                vnodes.markDerivedStale(claimed);
                if (after != null && JobStates.isRunning(after)) {
                    vnodesOf(id).stream()
                            .filter(vnode -> !claimed.contains(vnode))
                            .forEach(vnode -> released.put(vnode, Deadline.after(JobCache.MOM_REPLY_TIMEOUT)));
                }
            }
            if (hasOtherVnodes(id) && Occupancy.claimedBy(after).isEmpty()) {
                // The job has left vnodes that neither the log nor the job names.
                vnodes.markAllPossiblyStale();
            }
            logged.remove(id);
            if (changed) {
                suspending.remove(id);
            }
        }

        @Override
        public void onLoaded(boolean hadGap) {
            List.copyOf(logged.keySet()).forEach(id -> {
                PbsObject job = jobs.table.find(id).orElse(null);
                onFetched(id, job, job, true);
            });
            if (hadGap) {
                queues.markAllDerivedStale();
                vnodes.markAllDerivedStale();
            }
        }
    }

    private final class ResvObserver implements ObjectCache.Observer {
        @Override
        public void onFetched(String id, @Nullable PbsObject before, @Nullable PbsObject after, boolean wasMarked) {
            if (!holdsAlike(before, after)) {
                List.of(Occupancy.claimedBy(before), Occupancy.claimedBy(after), occupancy.listing(id))
                        .forEach(vnodes::markDerivedStale);
            }
        }

        /** A vnode may have been fetched while a reservation was on it, or off it, between two loads. */
        @Override
        public void onLoaded(boolean hadGap) {
            Set<String> ids = new HashSet<>(occupancy.listedReservations());
            resvs.table.objects().forEach(resv -> ids.add(resv.name()));
            for (String id : ids) {
                Set<String> claimed = Occupancy.claimedBy(resvs.table.find(id).orElse(null));
                Set<String> listing = occupancy.listing(id);
                vnodes.markDerivedStale(Stream.concat(claimed.stream(), listing.stream())
                        .filter(vnode -> claimed.contains(vnode) != listing.contains(vnode))
                        .toList());
            }
        }
    }

    private final class VnodeObserver implements ObjectCache.Observer {
        @Override
        public void onFetched(String name, @Nullable PbsObject before, @Nullable PbsObject after, boolean wasMarked) {
            occupancy.onVnodeFetched(name, before, after);
        }

        @Override
        public boolean mayDerivedDiffer() {
            return !areJobsSettled()
                    || !released.isEmpty()
                    || !resvs.isLoaded()
                    || !resvs.due().isEmpty()
                    || vnodes.mayHaveNew();
        }
    }
}
