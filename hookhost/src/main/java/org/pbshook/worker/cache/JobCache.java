package org.pbshook.worker.cache;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.pbshook.model.Change;
import org.pbshook.model.Deadline;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Owner;
import org.pbshook.model.PbsObject;

/** The cached jobs. Besides the jobs that the log names, it tracks those that can change without a line in the log. */
final class JobCache extends ObjectCache {
    /** Requests that are logged when they are made, but take effect only when a MoM has answered. */
    private static final Pattern NEEDS_MOM_REPLY =
            Pattern.compile("signal|suspend|resum|preempt|checkpoint|rerun|Holds", Pattern.CASE_INSENSITIVE);

    static final Duration MOM_REPLY_TIMEOUT = Duration.ofSeconds(60);
    /** For how long after a job's last line, or after its {@code Execution_Time}, the refresher polls it. */
    private static final Duration POLL_DURATION = Duration.ofSeconds(10);

    private final JobRelatives relatives = new JobRelatives(table);
    private final JobCounts counts = new JobCounts();
    /** Jobs in a transient state, each with the time until which the refresher polls it. */
    private final Map<String, Deadline> changing = new HashMap<>();

    private final Map<String, Long> executionTimes = new HashMap<>();
    private final Map<String, Deadline> awaitingMom = new HashMap<>();
    /** Jobs that have left the server, according to the log. Asking for them would put errors into that log. */
    private final Set<String> dequeued = new HashSet<>();
    /** Jobs whose true resources only the forwarder can give. See {@link OutdatedResources}. */
    private final Set<String> outdatedResources = new HashSet<>();
    /** Who has run {@code qorder} since the order was last known. The log does not say on which jobs. */
    private final Set<String> reorderedBy = new HashSet<>();
    /** Who has asked to put a job into another queue since the last fetch. */
    private final Set<String> movesRequestedBy = new HashSet<>();

    private long reorderings;

    JobCache() {
        super(ObjectKind.JOB);
    }

    /** Users can forge lines of the log, so no line does more than make a job stale. */
    void onLogLine(String id, String message) {
        Optional<PbsObject> known = table.find(id);
        // A new job is not in the table yet, but the refresher may be fetching it at this moment.
        boolean wasMarked = isMarked(id);
        if (wasMarked) {
            markStale(id);
        }
        if ((wasMarked || known.flatMap(job -> job.get("exec_vnode")).isPresent())
                && NEEDS_MOM_REPLY.matcher(message).find()) {
            awaitingMom.put(id, Deadline.after(MOM_REPLY_TIMEOUT));
        }
        if (message.startsWith("enqueuing into ")) {
            dequeued.remove(id);
            markStale(id);
        } else if (message.startsWith("dequeuing from ")) {
            dequeued.add(id);
            unmark(id);
        } else if (message.startsWith("Job Modified at request of ")) {
            // Even the scheduler's comment counts: every modify request applies the current defaults.
            known.ifPresent(_ -> markStale(id));
        } else if (known.isPresent() && !JobId.parse(id).isArray()) {
            markStale(id);
        } else {
            // An array, a range of subjobs, a subjob that is not a job yet, or a short id.
            Predicate<PbsObject> isSubjob = job -> job.get("array_id").isPresent();
            relatives.matching(id).filter(isSubjob.negate()).forEach(job -> markStale(job.name()));
            if (!isSingleSubjob(JobId.parse(id))) {
                markStaleIfFew(relatives.matching(id).filter(isSubjob));
            }
        }
        relatives.arrayOf(id).ifPresent(this::markStale);
    }

    void onReorder(String user) {
        reorderedBy.add(user);
        reorderings++;
        onMoveRequest(user);
    }

    /** Even a move that the queue refuses gives the job the current defaults, and no line names that job. */
    void onMoveRequest(String user) {
        movesRequestedBy.add(user);
    }

    /** For a request that changes one of the matching jobs, when the log does not say which. */
    void markPossiblyStaleWhere(Predicate<PbsObject> possible) {
        table.objects().stream().filter(possible).map(PbsObject::name).forEach(this::markPossiblyStale);
    }

    @Override
    void markStale(String id) {
        if (!dequeued.contains(id)) {
            super.markStale(id);
        }
    }

    @Override
    Set<String> toFetchInEvent() {
        Set<String> ids = unsettled();
        ids.addAll(outdatedResources);
        ids.removeAll(dequeued);
        return ids;
    }

    /** The jobs that may have changed or gone since they were fetched. */
    Set<String> unsettled() {
        markPossiblyMoved();
        endWaitsForMom();
        Set<String> ids = super.toFetchInEvent();
        ids.addAll(changing.keySet());
        ids.addAll(awaitingMom.size() <= MAX_EVENT_FETCH ? awaitingMom.keySet() : Set.of());
        ids.addAll(reachedExecutionTimeSince(Long.MIN_VALUE));
        ids.addAll(reorderedBy.isEmpty() ? List.of() : possiblyReordered());
        ids.addAll(dequeued);
        return ids;
    }

    Set<String> dependenciesOf(String id) {
        return table.find(id).map(relatives::dependencies).orElse(Set.of());
    }

    @Override
    Set<String> toFetchInBackground() {
        markPossiblyMoved();
        endWaitsForMom();
        Set<String> ids = super.toFetchInBackground();
        ids.removeAll(dequeued);
        return ids;
    }

    /** The jobs that are likely to have had an unlogged change lately. No job is polled for long. */
    List<String> toPoll() {
        Set<String> ids = new LinkedHashSet<>(changing.keySet());
        ids.removeIf(id -> Objects.requireNonNull(changing.get(id)).hasPassed());
        ids.addAll(awaitingMom.size() <= MAX_EVENT_FETCH ? Set.of() : awaitingMom.keySet());
        ids.addAll(reachedExecutionTimeSince(Instant.now().minus(POLL_DURATION).getEpochSecond()));
        ids.removeAll(dequeued);
        return List.copyOf(ids);
    }

    @Override
    boolean isFarBehind() {
        return super.isFarBehind() || !reorderedBy.isEmpty() || dequeued.size() > MAX_EVENT_FETCH / 10;
    }

    boolean isOrderStale() {
        return !reorderedBy.isEmpty();
    }

    /** Grows with each {@code qorder}. */
    long reorderings() {
        return reorderings;
    }

    /**
     * Takes the result of a fetch of every job's rank.
     *
     * @param reorderingsBefore {@link #reorderings} when the fetch began
     */
    void completeRankFetch(PendingFetch pending, long reorderingsBefore, List<PbsObject> found) {
        if (!endFetch(pending)) {
            return;
        }
        Map<String, PbsObject> ranks = byName(found);
        for (String id : withoutSuperseded(pending, ranks.keySet())) {
            Optional<PbsObject> known = table.find(id);
            PbsObject ranked = Objects.requireNonNull(ranks.get(id));
            Optional<String> rank = ranked.get("queue_rank");
            if (known.isEmpty()) {
                countRepair(id, ranked);
                markStale(id);
            } else if (!known.get().get("queue_rank").equals(rank)) {
                PbsObject moved = withRank(known.get(), rank);
                countRepair(id, moved);
                put(moved);
                if (Versions.includes(moved, "mtime")) {
                    markStale(id);
                }
            }
        }
        if (reorderings == reorderingsBefore) {
            reorderedBy.clear();
        }
    }

    @Override
    boolean isPresent(String id) {
        return super.isPresent(id) && !dequeued.contains(id);
    }

    boolean hasDequeued() {
        return !dequeued.isEmpty();
    }

    /** How many jobs the server has, if the log is right. */
    long expectedTotal() {
        return table.size()
                + staleNames().stream().filter(id -> table.find(id).isEmpty()).count()
                - dequeued.stream().filter(id -> table.find(id).isPresent()).count();
    }

    /** Drops the jobs that were logged as dequeued, if the server's count confirms that. Otherwise marks them stale. */
    void resolveDequeued(PbsObject server) {
        boolean confirmed = total(server) == expectedTotal();
        List<String> ids = List.copyOf(dequeued);
        dequeued.clear();
        if (confirmed) {
            update(ids, List.of());
        } else {
            ids.forEach(this::markStale);
        }
    }

    /** Marks every job as possibly stale if the server's counts show that a change has been missed. */
    void compareCounts(PbsObject server) {
        if (counts.hasNewDifference(server) | total(server) != table.size()) {
            markAllPossiblyStale();
        }
    }

    @Override
    boolean mayDiffer(String id) {
        Stream<String> related = Stream.concat(
                JobId.parse(id).index().isPresent() ? relatives.matching(id).map(PbsObject::name) : Stream.empty(),
                table.find(id).stream().flatMap(job -> relatives.dependencies(job).stream()));
        return !reorderedBy.isEmpty()
                || !movesRequestedBy.isEmpty()
                || mayBeOutOfDate(id)
                || related.anyMatch(this::mayBeOutOfDate);
    }

    /** A job that is submitted or altered changes the dependencies of other jobs, and no line names those. */
    @Override
    boolean isCurrent(String id, String attribute) {
        boolean changesWithOthers = attribute.equals("depend") || attribute.equals("mtime");
        return super.isCurrent(id, attribute) && !mayDiffer(id) && !(changesWithOthers && hasStale());
    }

    @Override
    boolean agrees(PbsObject cached, PbsObject fetched) {
        return Differences.keys(cached, fetched).stream()
                .allMatch(key -> OutdatedResources.isMarked(fetched) && key.startsWith("Resource_List."));
    }

    @Override
    void reindex() {
        changing.clear();
        executionTimes.clear();
        List.of(dequeued, outdatedResources, reorderedBy, movesRequestedBy).forEach(Set::clear);
        relatives.clear();
        counts.clear();
        table.objects().forEach(this::index);
    }

    @Override
    void put(PbsObject job) {
        Optional<PbsObject> old = table.find(job.name());
        if (job.get("exec_vnode").isEmpty()) {
            awaitingMom.remove(job.name());
        }
        if (old.equals(Optional.of(job))) {
            return;
        }
        old.ifPresent(this::unindex);
        // A job's unlogged steps also start its array and release the jobs that wait for it.
        relatives.arrayOf(job.name()).ifPresent(this::markStale);
        Set<String> before = old.map(relatives::dependencies).orElse(Set.of());
        Set<String> after = relatives.dependencies(job);
        boolean advanced = !JobStates.isPending(job)
                && !old.flatMap(was -> was.get("substate")).equals(job.get("substate"));
        Stream.concat(before.stream(), after.stream())
                .filter(id -> advanced || before.contains(id) != after.contains(id))
                .forEach(this::markStale);
        super.put(job);
        index(job);
        if (JobStates.isRunning(job)
                && old.filter(was -> JobStates.isRunning(was)
                                && !was.get("exec_vnode").equals(job.get("exec_vnode")))
                        .isPresent()) {
            // The job gives up the resources of released vnodes when their MoMs have answered.
            awaitingMom.put(job.name(), Deadline.after(MOM_REPLY_TIMEOUT));
        }
        if (JobStates.hasEnded(job) && JobId.parse(job.name()).isArray()) {
            // An array's subjobs go from expired to finished when the array ends.
            markStaleIfFew(relatives
                    .matching(job.name())
                    .filter(subjob -> !JobStates.of(subjob).equals(JobStates.of(job))));
        }
    }

    @Override
    void remove(String id) {
        if (table.find(id).isEmpty() && wanted.cached().contains("mtime")) {
            // A job that was never fetched may have depended on others, which changed their mtime.
            markAllPossiblyStale();
        }
        table.find(id).ifPresent(job -> {
            unindex(job);
            relatives.dependencies(job).forEach(this::markStale);
        });
        awaitingMom.remove(id);
        unmark(id);
        super.remove(id);
    }

    private static boolean isSingleSubjob(JobId id) {
        return id.isSubjob()
                && id.index().orElseThrow().chars().allMatch(Character::isDigit)
                && !id.server().isEmpty();
    }

    private void markStaleIfFew(Stream<PbsObject> jobs) {
        List<String> ids = jobs.map(PbsObject::name).toList();
        ids.forEach(ids.size() <= MAX_EVENT_FETCH ? this::markStale : this::markPossiblyStale);
    }

    /** A job is fetched once more at the end of its wait, since the reply may have come after its last fetch. */
    private void endWaitsForMom() {
        List<String> ended = awaitingMom.entrySet().stream()
                .filter(wait -> wait.getValue().hasPassed())
                .map(Map.Entry::getKey)
                .toList();
        ended.forEach(awaitingMom::remove);
        ended.forEach(this::markStale);
    }

    private boolean mayBeOutOfDate(String id) {
        return isMarked(id)
                || dequeued.contains(id)
                || outdatedResources.contains(id)
                || changing.containsKey(id)
                || awaitingMom.containsKey(id)
                || executionTimes.containsKey(id);
    }

    /** The jobs whose {@code Execution_Time} has come. The server then unsets it, even if the job is held. */
    private List<String> reachedExecutionTimeSince(long earliest) {
        long now = Instant.now().getEpochSecond();
        return executionTimes.entrySet().stream()
                .filter(start -> earliest <= start.getValue() && start.getValue() <= now + 1)
                .map(Map.Entry::getKey)
                .toList();
    }

    private List<String> possiblyReordered() {
        List<PbsObject> movable = movable();
        List<String> targets = possibleTargets(movable, reorderedBy);
        if (targets.size() == movable.size()) {
            targets.forEach(this::markStale);
            reorderedBy.clear();
        }
        return targets;
    }

    private void markPossiblyMoved() {
        if (!movesRequestedBy.isEmpty()) {
            possibleTargets(movable(), movesRequestedBy).forEach(this::markPossiblyStale);
            movesRequestedBy.clear();
        }
    }

    /** All the jobs if they are few, or else the requesters' own if those are few. An ordinary user can move no others. */
    private static List<String> possibleTargets(List<PbsObject> movable, Set<String> requesters) {
        List<String> ids = movable.stream()
                .filter(job -> movable.size() <= MAX_EVENT_FETCH
                        || requesters.contains(Owner.of(job).user()))
                .map(PbsObject::name)
                .toList();
        return ids.size() <= MAX_EVENT_FETCH ? ids : List.of();
    }

    private List<PbsObject> movable() {
        return table.objects().stream().filter(JobCache::isMovable).toList();
    }

    private static boolean isMovable(PbsObject job) {
        return !JobStates.isRunning(job) && !JobStates.hasEnded(job);
    }

    private void index(PbsObject job) {
        counts.add(job, 1);
        relatives.add(job.name());
        if (OutdatedResources.isMarked(job)) {
            outdatedResources.add(job.name());
        }
        if (JobStates.isChanging(job)) {
            changing.put(job.name(), Deadline.after(POLL_DURATION));
        }
        if (!JobStates.hasEnded(job)) {
            job.get("Execution_Time").ifPresent(time -> executionTimes.put(job.name(), Long.valueOf(time)));
        }
    }

    private void unindex(PbsObject job) {
        counts.add(job, -1);
        relatives.remove(job.name());
        changing.remove(job.name());
        outdatedResources.remove(job.name());
        executionTimes.remove(job.name());
    }

    private static long total(PbsObject server) {
        return Long.parseLong(server.get("total_jobs").orElse("0"));
    }

    private static PbsObject withRank(PbsObject job, Optional<String> rank) {
        return job.with(List.of(new Change(ObjectKind.JOB, job.name(), "queue_rank", null, rank.orElse(null))))
                .packed();
    }
}
