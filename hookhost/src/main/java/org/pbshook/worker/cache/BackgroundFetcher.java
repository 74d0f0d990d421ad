package org.pbshook.worker.cache;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.ObjectScanner;

/**
 * Asks the running server through libpbs, and puts its answers into the cache. The cache is not locked during a
 * request.
 */
record BackgroundFetcher(ClusterCache cache, ObjectScanner source) {
    void fetchAll(ObjectCache objectCache) {
        fetch(objectCache, scanOf(objectCache.kind, null), objectCache::completeFetch);
    }

    void fetchNamed(ObjectCache objectCache, List<String> names) {
        if (!names.isEmpty()) {
            fetch(
                    objectCache,
                    scanOf(objectCache.kind, names),
                    (pending, found) -> objectCache.completeFetch(pending, names, found));
        }
    }

    void fetchRanks() {
        long reorderings;
        synchronized (cache) {
            reorderings = cache.jobs.reorderings();
        }
        fetch(
                cache.jobs,
                source::scanRanks,
                (pending, found) -> cache.jobs.completeRankFetch(pending, reorderings, found));
    }

    /** Checks the logged dequeues against the server's job count, unless jobs came or went during that request. */
    void confirmDequeued() {
        long expected = cache.withCurrentLog(cache.jobs::expectedTotal);
        PbsObject server = fetchServer("total_jobs");
        synchronized (cache) {
            cache.readLog();
            if (cache.jobs.expectedTotal() == expected) {
                cache.jobs.resolveDequeued(server);
            }
        }
    }

    void checkLogging() {
        long before;
        synchronized (cache) {
            before = cache.readLog();
            cache.beginLoggingCheck();
        }
        try {
            PbsObject server = fetchServer("log_events");
            synchronized (cache) {
                cache.readLog();
                // A request that came meanwhile may have changed the setting again.
                if (!cache.needsLoggingCheck()) {
                    cache.checkLogging(server, before);
                }
            }
        } catch (ClusterException e) {
            synchronized (cache) {
                cache.requestLoggingCheck();
            }
            throw e;
        }
    }

    /** @param names null for all */
    private Consumer<Consumer<PbsObject>> scanOf(ObjectKind kind, @Nullable List<String> names) {
        return each -> source.scan(kind, names, CachedAttributes.namesToFetch(kind), each);
    }

    private PbsObject fetchServer(String attribute) {
        List<PbsObject> found = new ArrayList<>();
        source.scan(ObjectKind.SERVER, null, List.of(attribute), found::add);
        return found.getFirst();
    }

    private void fetch(
            ObjectCache objectCache,
            Consumer<Consumer<PbsObject>> request,
            BiConsumer<ObjectCache.PendingFetch, List<PbsObject>> completion) {
        ObjectCache.PendingFetch pending = cache.withCurrentLog(objectCache::beginFetch);
        try {
            List<PbsObject> found = new ArrayList<>();
            request.accept(object -> {
                found.add(CachedAttributes.compact(object));
                pending.received.incrementAndGet();
            });
            synchronized (cache) {
                cache.readLog();
                completion.accept(pending, found);
            }
        } finally {
            synchronized (cache) {
                objectCache.endFetch(pending);
                cache.notifyAll();
            }
        }
    }
}
