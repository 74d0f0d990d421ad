package org.pbshook.offline.replay;

import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.GapFilledLogs;
import org.pbshook.chain.Decider;
import org.pbshook.chain.Decision;
import org.pbshook.model.CachedList;
import org.pbshook.model.ChangedJobs;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ObjectTable;
import org.pbshook.model.PbsObject;
import org.pbshook.model.RecentEntries;
import org.pbshook.model.ServerFacts;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.server.ManagerRequests;
import org.pbshook.offline.sandbox.server.Server;
import org.pbshook.offline.sandbox.site.ImpliedObjects;
import org.pbshook.offline.sandbox.site.Site;

/** What {@code pbs.server()} shows during a replay: a sandbox's site, with the jobs and the time of the logs. */
final class ReplayServer implements Cluster, ChangedJobs.Source {
    private static final Pattern STATE_COUNT = Pattern.compile("(\\w)\\w*:");

    /** How many jobs were evicted before they ended. */
    long evictedJobs;

    private final Server sandbox;
    private final boolean createsQueuesOnDemand;
    private final Map<String, LoggedJobState> jobs = new RecentEntries<>(GapFilledLogs.MAX_JOBS, this::evict);
    private final ChangedJobs changed = new ChangedJobs(jobs::keySet);
    /** Job counts by queue, then by the state's letter. The server's counts are under the empty name. */
    private final Map<String, Map<String, Long>> counts = new HashMap<>();
    /** Each table is built when a hook first asks for it, so that other replays do not pay for it. */
    private final Map<ObjectKind, ObjectTable> tables = new EnumMap<>(ObjectKind.class);

    private Instant now = Instant.EPOCH;

    /** @param createsQueuesOnDemand whether a queue exists as soon as a hook names it */
    ReplayServer(Site site, boolean createsQueuesOnDemand) {
        this.createsQueuesOnDemand = createsQueuesOnDemand;
        sandbox = new Server(site, Decider.NONE);
    }

    void setTime(Instant time) {
        now = time;
    }

    /** Also finds the jobs that hooks do not see. */
    @Nullable
    LoggedJobState job(String id) {
        return jobs.get(id);
    }

    void add(LoggedJobState job) {
        Optional.ofNullable(jobs.get(job.id)).ifPresent(this::remove);
        jobs.put(job.id, job);
        addToIndexes(job);
    }

    void change(LoggedJobState job, Consumer<LoggedJobState> change) {
        count(job, -1);
        change.accept(job);
        addToIndexes(job);
    }

    /** Keeps the job from hooks, for the rest of its life. */
    void hide(LoggedJobState job) {
        removeFromIndexes(job);
        job.isVisible = false;
    }

    void remove(LoggedJobState job) {
        jobs.remove(job.id);
        removeFromIndexes(job);
    }

    /** Makes a periodic hook's changes to vnodes and limits. */
    void apply(Decision decision) {
        if (!decision.changes().isEmpty()) {
            new ManagerRequests(sandbox).applyPeriodicChanges(decision);
            sandbox.takeDecisions();
            tables.computeIfPresent(ObjectKind.VNODE, this::filled);
        }
    }

    @Override
    public ServerFacts facts() {
        return sandbox.facts();
    }

    @Override
    public ChangedJobs changedJobs() {
        return changed;
    }

    @Override
    public Duration clockOffset() {
        return Duration.between(Instant.now(), now);
    }

    @Override
    public Optional<PbsObject> find(ObjectKind kind, String name) {
        return switch (kind) {
            case JOB ->
                Optional.ofNullable(jobs.get(name)).filter(job -> job.isVisible).map(LoggedJobState::toPbsObject);
            case SERVER -> sandbox.find(kind, name).map(server -> withJobCounts(server, ""));
            case QUEUE ->
                sandbox.find(kind, name)
                        .or(() -> Optional.of(ImpliedObjects.plainQueue().snapshot(kind, name))
                                .filter(_ -> createsQueuesOnDemand))
                        .map(queue -> withJobCounts(queue, name));
            case VNODE, RESV -> sandbox.find(kind, name);
        };
    }

    @Override
    public List<PbsObject> list(ObjectKind kind, String queue) {
        return switch (kind) {
            case JOB ->
                table(kind).objects().stream()
                        .filter(job ->
                                queue.isEmpty() || queue.equals(job.attributes().get(AttributeNames.QUEUE)))
                        .toList();
            case SERVER, QUEUE ->
                sandbox.list(kind, "").stream()
                        .map(each -> withJobCounts(each, kind == ObjectKind.QUEUE ? each.name() : ""))
                        .toList();
            case VNODE, RESV -> sandbox.list(kind, "");
        };
    }

    @Override
    public Optional<CachedList> cachedList(ObjectKind kind) {
        return kind == ObjectKind.SERVER || kind == ObjectKind.RESV ? Optional.empty() : Optional.of(table(kind));
    }

    private ObjectTable table(ObjectKind kind) {
        return tables.computeIfAbsent(kind, _ -> {
            Set<String> held = new HashSet<>(kind.attributes().keySet());
            if (kind == ObjectKind.QUEUE) {
                // These change with the queue's jobs and vnodes.
                held.removeAll(Set.of("hasnodes", "resources_assigned", "state_count", "total_jobs"));
            }
            return filled(kind, new ObjectTable(held));
        });
    }

    private ObjectTable filled(ObjectKind kind, ObjectTable table) {
        Stream<LoggedJobState> visible = jobs.values().stream().filter(job -> job.isVisible);
        table.replaceAll(
                kind == ObjectKind.JOB
                        ? visible.map(LoggedJobState::toPbsObject).toList()
                        : sandbox.list(kind, ""));
        return table;
    }

    private PbsObject withJobCounts(PbsObject object, String scope) {
        Map<String, Long> states = counts.getOrDefault(scope, Map.of());
        Map<String, String> attributes = new HashMap<>(object.attributes());
        long total = states.values().stream().mapToLong(Long::longValue).sum();
        attributes.put("total_jobs", Long.toString(total));
        attributes.computeIfPresent(
                "state_count",
                (_, zeros) -> STATE_COUNT
                        .matcher(zeros.replace("0", ""))
                        .replaceAll(state -> state.group() + states.getOrDefault(state.group(1), 0L)));
        return new PbsObject(object.kind(), object.name(), attributes);
    }

    private void addToIndexes(LoggedJobState job) {
        count(job, 1);
        changed.add(job.id);
        if (job.isVisible && tables.containsKey(ObjectKind.JOB)) {
            tables.get(ObjectKind.JOB).put(job.toPbsObject());
        }
    }

    private void removeFromIndexes(LoggedJobState job) {
        changed.add(job.id);
        count(job, -1);
        if (tables.containsKey(ObjectKind.JOB)) {
            tables.get(ObjectKind.JOB).remove(job.id);
        }
    }

    private void evict(LoggedJobState job) {
        evictedJobs++;
        removeFromIndexes(job);
    }

    private void count(LoggedJobState job, long step) {
        if (job.isVisible) {
            for (String scope : List.of("", job.queue())) {
                counts.computeIfAbsent(scope, _ -> new HashMap<>()).merge(job.state.letter(), step, Long::sum);
            }
        }
    }
}
