package org.pbshook.worker.cache;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.ObjectScanner;

/** Asks the running server through libpbs, and puts its answers into the view. It holds the view only for that. */
final class BackgroundFetch {
    private final ClusterCache cache;
    private final ObjectScanner source;

    BackgroundFetch(ClusterCache cache, ObjectScanner source) {
        this.cache = cache;
        this.source = source;
    }

    void all(ObjectCache objectCache) {
        fetch(
                objectCache,
                each -> source.scan(objectCache.kind, null, CachedAttributes.fetched(objectCache.kind), each),
                (pending, found) -> objectCache.land(pending, found));
    }

    void some(ObjectCache objectCache, List<String> names) {
        if (!names.isEmpty()) {
            fetch(
                    objectCache,
                    each -> source.scan(objectCache.kind, names, CachedAttributes.fetched(objectCache.kind), each),
                    (pending, found) -> objectCache.land(pending, names, found));
        }
    }

    void ranks() {
        long reorderings;
        synchronized (cache) {
            reorderings = cache.jobs.reorderings();
        }
        fetch(cache.jobs, source::scanRanks, (pending, found) -> cache.jobs.landRanks(pending, reorderings, found));
    }

    /** The server's count says nothing if jobs have come or gone while it was asked for. */
    void dequeued() {
        long expected;
        synchronized (cache) {
            cache.readLog();
            expected = cache.jobs.expectedTotal();
        }
        PbsObject server = server("total_jobs");
        synchronized (cache) {
            cache.readLog();
            if (cache.jobs.expectedTotal() == expected) {
                cache.jobs.settleDequeued(server);
            }
        }
    }

    void logging() {
        long before;
        synchronized (cache) {
            before = cache.readLog();
            cache.beginLoggingCheck();
        }
        try {
            PbsObject server = server("log_events");
            synchronized (cache) {
                cache.readLog();
                // A request that came meanwhile may have changed the setting again.
                if (!cache.isLoggingInDoubt()) {
                    cache.judgeLogging(server, before);
                }
            }
        } catch (ClusterException e) {
            synchronized (cache) {
                cache.doubtLogging();
            }
            throw e;
        }
    }

    private PbsObject server(String attribute) {
        List<PbsObject> found = new ArrayList<>();
        source.scan(ObjectKind.SERVER, null, List.of(attribute), found::add);
        return found.getFirst();
    }

    private void fetch(
            ObjectCache objectCache,
            Consumer<Consumer<PbsObject>> request,
            BiConsumer<ObjectCache.PendingFetch, List<PbsObject>> landing) {
        ObjectCache.PendingFetch pending;
        synchronized (cache) {
            cache.readLog();
            pending = objectCache.beginFetch();
        }
        try {
            List<PbsObject> found = new ArrayList<>();
            request.accept(object -> {
                found.add(CachedAttributes.compact(object));
                pending.progress.incrementAndGet();
            });
            synchronized (cache) {
                cache.readLog();
                landing.accept(pending, found);
            }
        } finally {
            synchronized (cache) {
                objectCache.endFetch(pending);
                cache.notifyAll();
            }
        }
    }
}
