package org.pbshook.worker.cache;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Variables;
import org.pbshook.pbs.ObjectScanner;

/**
 * Asks the running server through libpbs, and puts its answers into the cache. The cache is not locked during a
 * request.
 */
record BackgroundFetcher(ClusterCache cache, ObjectScanner source) {
    /** libpbs holds a whole answer in memory, so jobs' variables are asked for in parts of this size. */
    private static final int JOBS_WITH_VARIABLES_PER_REQUEST = 200;

    /** Leaves out variables. {@link #widen} adds them. */
    void fetchAll(ObjectCache objectCache) {
        fetch(objectCache, scanOf(objectCache, null), objectCache::completeFetch);
    }

    void fetchNamed(ObjectCache objectCache, List<String> names) {
        boolean withVariables =
                cache.withCurrentLog(() -> objectCache.wanted.cached().contains(Variables.ATTRIBUTE));
        names.stream()
                .gather(Gatherers.windowFixed(
                        withVariables ? JOBS_WITH_VARIABLES_PER_REQUEST : Math.max(1, names.size())))
                .forEach(part -> fetch(
                        objectCache,
                        scanOf(objectCache, part),
                        (pending, found) -> objectCache.completeFetch(pending, part, found)));
    }

    /** Fetches the objects that lack attributes which hooks have come to read. */
    void widen(ObjectCache objectCache) {
        List<String> names = cache.withCurrentLog(objectCache::takeToWiden);
        if (objectCache.kind == ObjectKind.JOB) {
            names.stream()
                    .gather(Gatherers.windowFixed(BackgroundComparison.JOBS_PER_REQUEST))
                    .forEach(part -> fetchPresent(objectCache, part));
        } else if (!names.isEmpty()) {
            fetchAll(objectCache);
            cache.withCurrentLog(objectCache::takeToWiden);
        }
    }

    /** Leaves out the objects that have gone meanwhile, since asking for them would put errors into the server's log. */
    void fetchPresent(ObjectCache objectCache, List<String> names) {
        fetchNamed(
                objectCache,
                cache.withCurrentLog(
                        () -> names.stream().filter(objectCache::isPresent).toList()));
    }

    void fetchRanks() {
        long reorderings;
        synchronized (cache) {
            reorderings = cache.jobs.reorderings();
        }
        fetch(
                cache.jobs,
                each -> source.scanRanks(job -> each.accept(Versions.fromStatus(job, Set.of("queue_rank")))),
                (pending, found) -> cache.jobs.completeRankFetch(pending, reorderings, found));
    }

    /** Checks the logged dequeues against the server's job count, unless jobs came or went during that request. */
    void confirmDequeued() {
        long expected = cache.withCurrentLog(cache.jobs::expectedTotal);
        PbsObject server = fetchServer(List.of("total_jobs"));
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
            PbsObject server = fetchServer(Stream.concat(Stream.of("log_events"), VnodeCache.SERVER_ATTRIBUTES.stream())
                    .toList());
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
    private Consumer<Consumer<PbsObject>> scanOf(ObjectCache objectCache, @Nullable List<String> names) {
        return each -> {
            Set<String> asked;
            SizeLimit limit;
            synchronized (cache) {
                asked = objectCache.wanted.fromStatus();
                limit = objectCache.sizeLimit(names);
            }
            if (names == null) {
                asked.remove(Variables.ATTRIBUTE);
            }
            source.scan(
                    objectCache.kind,
                    names,
                    List.copyOf(asked),
                    object -> each.accept(limit.apply(Versions.fromStatus(object, asked))));
        };
    }

    private PbsObject fetchServer(List<String> attributes) {
        List<PbsObject> found = new ArrayList<>();
        source.scan(ObjectKind.SERVER, null, attributes, found::add);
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
                found.add(object);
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
