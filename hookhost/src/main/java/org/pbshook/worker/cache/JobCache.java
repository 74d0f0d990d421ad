package org.pbshook.worker.cache;
import org.pbshook.model.Owner;
import org.pbshook.model.JobId;
import java.util.Objects;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.pbshook.fairshare.Accounts;
import org.pbshook.model.Change;
import org.pbshook.model.Deadline;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** The jobs. Besides those that the log names, it doubts the ones that can change without a word. */
final class JobCache extends ObjectCache {
    /** These are logged when they are asked for, and take effect when a MoM has answered. */
    private static final Pattern TAKES_A_WHILE =
            Pattern.compile("signal|suspend|resum|preempt|checkpoint|rerun|Holds", Pattern.CASE_INSENSITIVE);

    private static final Duration WHILE = Duration.ofSeconds(60);
    /** For how long after a job's last line, or after its {@code Execution_Time}, the keeper watches it change. */
    private static final Duration WATCH = Duration.ofSeconds(10);

    private final JobRelatives relatives = new JobRelatives(table);
    private final JobCounts counts = new JobCounts();
    /** With the time until which the keeper watches each. */
    private final Map<String, Deadline> changing = new HashMap<>();

    private final Map<String, Long> waitingUntil = new HashMap<>();
    private final Map<String, Deadline> signalled = new HashMap<>();
    /** Said to have left the server. They are not asked for, since that would put errors into its log. */
    private final Set<String> dequeued = new HashSet<>();
    /** Those of which only the forwarder can give the resources. */
    private final Set<String> outdated = new HashSet<>();
    /** Who has run {@code qorder} since the order was last known. The log does not say on which jobs. */
    private final Set<String> reorderedBy = new HashSet<>();
    /** Who has asked to put a job into another queue since the last fetch. */
    private final Set<String> movesAskedBy = new HashSet<>();

    private long reorderings;

    JobCache() {
        super(ObjectKind.JOB);
    }

    /** Takes note of a line of the log. Users can forge lines, so none makes a job more than doubtful. */
    void logged(String id, String message) {
        Optional<PbsObject> known = table.find(id);
        if (message.startsWith("enqueuing into ")) {
            dequeued.remove(id);
            doubt(id);
        } else if (message.startsWith("dequeuing from ")) {
            dequeued.add(id);
            setAside(id);
        } else if (message.startsWith("Job Modified at request of ")) {
            // Even the scheduler's comment counts: every modify request applies the current defaults.
            known.ifPresent(_ -> doubt(id));
        } else if (known.isPresent() && !JobId.parse(id).isArray()) {
            doubt(id);
            if (known.get().get("exec_vnode").isPresent()
                    && TAKES_A_WHILE.matcher(message).find()) {
                signalled.put(id, Deadline.after(WHILE));
            }
        } else {
            // An array, a range of subjobs, a subjob that is not a job yet, or a short id.
            Predicate<PbsObject> isSubjob = job -> job.get("array_id").isPresent();
            relatives.meantBy(id).filter(isSubjob.negate()).forEach(job -> doubt(job.name()));
            if (!isSingleSubjob(JobId.parse(id))) {
                doubtIfFew(relatives.meantBy(id).filter(isSubjob));
            }
        }
        relatives.arrayOf(id).ifPresent(this::doubt);
    }

    void reordered(String user) {
        reorderedBy.add(user);
        reorderings++;
        moveAsked(user);
    }

    /** Even a move that the queue refuses gives the job the current defaults, and no line names that job. */
    void moveAsked(String user) {
        movesAskedBy.add(user);
    }

    /** For a request that changes one such job, and that the log does not tie to it. */
    void suspectWhere(Predicate<PbsObject> possible) {
        table.objects().stream().filter(possible).map(PbsObject::name).forEach(this::suspect);
    }

    @Override
    void doubt(String id) {
        if (!dequeued.contains(id)) {
            super.doubt(id);
        }
    }

    @Override
    Set<String> dueInEvent() {
        suspectMoved();
        Set<String> ids = super.dueInEvent();
        ids.addAll(changing.keySet());
        ids.addAll(outdated);
        signalled.values().removeIf(Deadline::hasPassed);
        ids.addAll(signalled.size() <= FEW ? signalled.keySet() : Set.of());
        ids.addAll(startTimesFrom(Long.MIN_VALUE));
        ids.addAll(reorderedBy.isEmpty() ? List.of() : perhapsReordered());
        ids.removeAll(dequeued);
        return ids;
    }

    @Override
    Set<String> dueInBackground() {
        suspectMoved();
        Set<String> ids = super.dueInBackground();
        ids.removeAll(dequeued);
        return ids;
    }

    /** The jobs that are likely to have changed without a line lately. Nothing is watched for long. */
    List<String> watched() {
        signalled.values().removeIf(Deadline::hasPassed);
        return Stream.of(
                        changing.entrySet().stream().filter(job -> !job.getValue().hasPassed()).map(Map.Entry::getKey),
                        signalled.size() <= FEW ? Stream.<String>empty() : signalled.keySet().stream(),
                        startTimesFrom(Instant.now().minus(WATCH).getEpochSecond()).stream())
                .flatMap(ids -> ids)
                .filter(id -> !dequeued.contains(id))
                .distinct()
                .toList();
    }

    @Override
    boolean isFarBehind() {
        return super.isFarBehind() || !reorderedBy.isEmpty();
    }

    boolean isOrderInDoubt() {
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
    void landRanks(PendingFetch pending, long reorderingsBefore, List<PbsObject> found) {
        if (!endFetch(pending)) {
            return;
        }
        Map<String, PbsObject> ranks = byName(found);
        for (String id : notOvertaken(pending, ranks.keySet())) {
            Optional<PbsObject> known = table.find(id);
            PbsObject ranked = Objects.requireNonNull(ranks.get(id));
            Optional<String> rank = ranked.get("queue_rank");
            if (known.isEmpty()) {
                compare(id, ranked);
                doubt(id);
            } else if (!known.get().get("queue_rank").equals(rank)) {
                PbsObject moved = withRank(known.get(), rank);
                compare(id, moved);
                put(moved);
            }
        }
        if (reorderings == reorderingsBefore) {
            reorderedBy.clear();
        }
    }

    boolean isPresent(String id) {
        return isLoaded() && table.find(id).isPresent() && !dequeued.contains(id);
    }

    boolean hasDequeued() {
        return !dequeued.isEmpty();
    }

    /** How many jobs the server has, if the log has told the truth. */
    long expectedTotal() {
        return table.size()
                + doubtful().stream().filter(id -> table.find(id).isEmpty()).count()
                - dequeued.stream().filter(id -> table.find(id).isPresent()).count();
    }

    /** Drops the jobs that are said to have left, if the server's count bears that out. Otherwise they are asked for. */
    void settleDequeued(PbsObject server) {
        boolean confirmed = total(server) == expectedTotal();
        List<String> ids = List.copyOf(dequeued);
        dequeued.clear();
        if (confirmed) {
            update(ids, List.of());
        } else {
            ids.forEach(this::doubt);
        }
    }

    /** Suspects every job if the server's counts show that something has been missed. */
    void compareCounts(PbsObject server) {
        if (counts.differAnew(server) | total(server) != table.size()) {
            suspectAll();
        }
    }

    @Override
    boolean mayDiffer(String id) {
        Stream<String> family = Stream.concat(
                JobId.parse(id).index().isPresent() ? relatives.meantBy(id).map(PbsObject::name) : Stream.empty(),
                table.find(id).stream().flatMap(job -> relatives.dependencies(job).stream()));
        return !reorderedBy.isEmpty()
                || !movesAskedBy.isEmpty()
                || isUnsettled(id)
                || family.anyMatch(this::isUnsettled);
    }

    @Override
    PbsObject fromStatus(PbsObject shown) {
        return table.find(shown.name())
                .filter(cached -> OutdatedResources.isMarked(shown)
                        && isLoaded()
                        && !super.mayDiffer(shown.name())
                        && OutdatedResources.agreeOtherwise(cached, shown))
                .orElse(shown);
    }

    @Override
    void reindex() {
        Stream.of(changing.keySet(), waitingUntil.keySet(), dequeued, outdated, reorderedBy, movesAskedBy)
                .forEach(Collection::clear);
        relatives.clear();
        counts.clear();
        table.objects().forEach(this::enter);
    }

    @Override
    void put(PbsObject job) {
        Optional<PbsObject> old = table.find(job.name());
        if (old.equals(Optional.of(job))) {
            return;
        }
        old.ifPresent(this::leave);
        // The steps that a job takes without a word also start its array and release the jobs that wait for it.
        relatives.arrayOf(job.name()).ifPresent(this::doubt);
        Set<String> before = old.map(relatives::dependencies).orElse(Set.of());
        Set<String> after = relatives.dependencies(job);
        boolean advanced = !JobStates.isPending(job)
                && !old.flatMap(was -> was.get("substate")).equals(job.get("substate"));
        Stream.concat(before.stream(), after.stream())
                .filter(id -> advanced || before.contains(id) != after.contains(id))
                .forEach(this::doubt);
        super.put(job);
        enter(job);
        if (JobStates.hasEnded(job) && JobId.parse(job.name()).isArray()) {
            // Its subjobs go from expired to finished with it.
            doubtIfFew(relatives
                    .meantBy(job.name())
                    .filter(subjob -> !JobStates.of(subjob).equals(JobStates.of(job))));
        }
    }

    @Override
    void remove(String id) {
        table.find(id).ifPresent(job -> {
            leave(job);
            relatives.dependencies(job).forEach(this::doubt);
        });
        signalled.remove(id);
        setAside(id);
        super.remove(id);
    }

    private static boolean isSingleSubjob(JobId id) {
        return id.isSubjob() && id.index().orElseThrow().chars().allMatch(Character::isDigit) && !id.server().isEmpty();
    }

    private void doubtIfFew(Stream<PbsObject> jobs) {
        List<String> ids = jobs.map(PbsObject::name).toList();
        ids.forEach(ids.size() <= FEW ? this::doubt : this::suspect);
    }

    private boolean isUnsettled(String id) {
        return super.mayDiffer(id)
                || dequeued.contains(id)
                || outdated.contains(id)
                || changing.containsKey(id)
                || signalled.containsKey(id)
                || waitingUntil.containsKey(id);
    }

    /** The jobs whose {@code Execution_Time} has come. The server then unsets it, even if the job is held. */
    private List<String> startTimesFrom(long earliest) {
        long now = Instant.now().getEpochSecond();
        return waitingUntil.entrySet().stream()
                .filter(start -> earliest <= start.getValue() && start.getValue() <= now + 1)
                .map(Map.Entry::getKey)
                .toList();
    }

    private List<String> perhapsReordered() {
        List<PbsObject> movable = movable();
        List<String> meant = perhapsMeant(movable, reorderedBy);
        if (meant.size() == movable.size()) {
            meant.forEach(this::doubt);
            reorderedBy.clear();
        }
        return meant;
    }

    private void suspectMoved() {
        if (!movesAskedBy.isEmpty()) {
            perhapsMeant(movable(), movesAskedBy).forEach(this::suspect);
            movesAskedBy.clear();
        }
    }

    /** All the jobs if they are few, or else the requesters' own if those are few. An ordinary user can move no others. */
    private static List<String> perhapsMeant(List<PbsObject> movable, Set<String> requesters) {
        List<String> ids = movable.stream()
                .filter(job -> movable.size() <= FEW
                        || requesters.contains(
                                Owner.of(job).user()))
                .map(PbsObject::name)
                .toList();
        return ids.size() <= FEW ? ids : List.of();
    }

    private List<PbsObject> movable() {
        return table.objects().stream().filter(JobCache::isMovable).toList();
    }

    private static boolean isMovable(PbsObject job) {
        return !JobStates.isRunning(job) && !JobStates.hasEnded(job);
    }

    private void enter(PbsObject job) {
        counts.add(job, 1);
        relatives.add(job.name());
        if (OutdatedResources.isMarked(job)) {
            outdated.add(job.name());
        }
        if (JobStates.isChanging(job)) {
            changing.put(job.name(), Deadline.after(WATCH));
        }
        if (!JobStates.hasEnded(job)) {
            job.get("Execution_Time").ifPresent(time -> waitingUntil.put(job.name(), Long.valueOf(time)));
        }
    }

    private void leave(PbsObject job) {
        counts.add(job, -1);
        relatives.remove(job.name());
        changing.remove(job.name());
        outdated.remove(job.name());
        waitingUntil.remove(job.name());
    }

    private static long total(PbsObject server) {
        return Long.parseLong(server.get("total_jobs").orElse("0"));
    }

    private static PbsObject withRank(PbsObject job, Optional<String> rank) {
        return CachedAttributes.compact(
                job.with(List.of(new Change(ObjectKind.JOB, job.name(), "queue_rank", null, rank.orElse(null)))));
    }
}
