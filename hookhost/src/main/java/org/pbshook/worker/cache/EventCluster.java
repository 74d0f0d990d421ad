package org.pbshook.worker.cache;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.CachedCluster;
import org.pbshook.model.CachedList;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** The cluster as the hooks of one event see it. The server is stopped meanwhile. */
final class EventCluster extends CachedCluster {
    private final ClusterCache cache;
    private final ClusterCache.Source source;
    private final Optional<String> eventJob;
    private final Map<ObjectKind, EventList> lists = new EnumMap<>(ObjectKind.class);
    private @Nullable Boolean logComplete;
    private boolean queuesMarked;
    private boolean resvsFetched;
    private @Nullable Predicate<String> vnodesInDoubt;

    EventCluster(ClusterCache cache, Cluster uncached, ClusterCache.Source source, Optional<String> eventJob) {
        super(uncached);
        this.cache = cache;
        this.source = source;
        this.eventJob = eventJob;
        markEventJob();
    }

    @Override
    public Optional<CachedList> cachedList(ObjectKind kind) {
        cache.want(kind);
        if (!isLogComplete()) {
            return Optional.empty();
        }
        EventList list = list(kind);
        makeExact(list);
        return Optional.of(list.cache.table);
    }

    @Override
    public Optional<PbsObject> findWith(ObjectKind kind, String givenName, String attribute) {
        if (!isLogComplete()) {
            return delegate.find(kind, givenName);
        }
        EventList list = list(kind);
        String name = kind == ObjectKind.SERVER ? server().name() : givenName;
        if (!list.isExact()) {
            cache.want(kind);
            if (!list.isRefreshedInBackground()
                    && list.needsLoad()
                    && !list.fetched.has(name, attribute)
                    && list.cache.isLoadWorthwhile()) {
                makeExact(list);
            }
        }
        Optional<PbsObject> version = list.cache.table.find(name);
        boolean included = version.isPresent() && Versions.includes(version.get(), attribute);
        if (included && isCurrent(list, name, attribute)) {
            list.fetched.noteRead(name);
            return version;
        }
        if (!list.fetched.has(name, attribute)) {
            if (!attribute.equals(kind.nameAttribute())) {
                list.cache.wanted.addMissed(attribute);
            }
            if (version.isPresent() && !included && isCurrent(list, name, attribute)) {
                list.fetchMissing(version.get(), attribute);
            }
            if (!list.fetched.has(name, attribute)) {
                list.lookUp(name);
                markEventJob();
            }
        }
        return list.fetched.read(name);
    }

    private EventList list(ObjectKind kind) {
        EventList list = lists.get(kind);
        if (list == null) {
            list = new EventList(cache.of(kind), source);
            lists.put(kind, list);
        }
        return list;
    }

    private PbsObject server() {
        return cache.server.table.objects().getFirst();
    }

    private boolean isLogComplete() {
        if (logComplete == null) {
            logComplete = cache.checkLogAtEvent(() -> {
                makeExact(list(ObjectKind.SERVER));
                return server();
            });
        }
        return logComplete;
    }

    /** Whether one cached object is the server's in this attribute, even if others of its kind are not. */
    private boolean isCurrent(EventList list, String name, String attribute) {
        ObjectCache objects = list.cache;
        if (list.isExact()) {
            return true;
        }
        if (!objects.isCurrent(name, attribute)) {
            return false;
        }
        if (CachedAttributes.trackingOf(objects.kind, attribute) != Tracking.DERIVED) {
            return true;
        }
        if (objects == cache.queues) {
            markQueues();
        } else if (objects == cache.vnodes && objects.wanted.hasDerived()) {
            fetchResvs();
            if (vnodesInDoubt == null) {
                vnodesInDoubt = cache.usage.vnodesInDoubt();
            }
            if (vnodesInDoubt.test(name)) {
                return false;
            }
        }
        return !objects.isDerivedStale(name);
    }

    private void makeExact(EventList list) {
        if (list.isExact()) {
            return;
        }
        list.awaitRefresher(cache);
        switch (list.cache.kind) {
            case JOB -> fetchJobs(list);
            case VNODE -> fetchVnodes(list);
            case QUEUE -> {
                markQueues();
                fetchStale(list);
            }
            case SERVER, RESV -> fetchStale(list);
        }
        list.setExact();
        if (list.isRefreshedInBackground()) {
            cache.noteActivity();
        }
    }

    private static void fetchStale(EventList list) {
        Set<String> names = list.cache.toFetchInEvent();
        if (list.needsLoad()) {
            list.load();
        } else if (!names.isEmpty()) {
            list.refetch(names);
        }
    }

    private void fetchJobs(EventList list) {
        JobCache jobs = cache.jobs;
        Set<String> ids = list.needsLoad() ? Set.of() : jobs.toFetchInEvent();
        if (!list.needsLoad() && ids.isEmpty() && !jobs.hasDequeued()) {
            return;
        }
        PbsObject counts = (list.needsLoad() ? list.load() : list.refetch(ids)).getLast();
        // A job that has changed or gone makes its relatives stale.
        while (jobs.hasStale() || jobs.hasDequeued()) {
            if (jobs.hasStale()) {
                list.refetch(jobs.staleNames());
            } else {
                jobs.resolveDequeued(counts);
            }
        }
        jobs.compareCounts(counts);
        if (list.needsLoad()) {
            list.load();
        }
        markEventJob();
    }

    private void fetchVnodes(EventList list) {
        if (cache.vnodes.wanted.hasDerived()) {
            fetchResvs();
            List<String> wideJobs = cache.usage.markVnodes();
            if (!wideJobs.isEmpty() && !list(ObjectKind.JOB).isExact()) {
                list(ObjectKind.JOB).refetch(wideJobs);
                markEventJob();
            }
        }
        fetchStale(list);
        // A new vnode makes all others stale.
        fetchStale(list);
    }

    /** Fetches the reservations that may have changed what vnodes hold. */
    private void fetchResvs() {
        EventList list = list(ObjectKind.RESV);
        if (!resvsFetched && !list.isExact()) {
            if (list.needsLoad()) {
                makeExact(list);
            } else if (!cache.resvs.due().isEmpty()) {
                list.refetch(cache.resvs.due());
            }
        }
        resvsFetched = true;
    }

    private void markQueues() {
        if (!queuesMarked && cache.queues.wanted.hasDerived()) {
            queuesMarked = true;
            cache.usage.markQueues();
        }
    }

    /** The rest of the event's request may change its job. */
    private void markEventJob() {
        JobCache jobs = cache.jobs;
        eventJob.ifPresent(id -> jobs.applyLogged(() -> jobs.table.find(id).ifPresent(_ -> jobs.markStale(id))));
    }
}
