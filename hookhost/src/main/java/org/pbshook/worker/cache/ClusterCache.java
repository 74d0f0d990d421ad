package org.pbshook.worker.cache;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.CachedCluster;
import org.pbshook.model.CachedList;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.protocol.CacheReport;
import org.pbshook.serverlog.LogRequirements;
import org.pbshook.serverlog.LogTail;

/**
 * Caches the server, queues, jobs and vnodes, and brings each list up to date before a hook sees it. If the server's
 * log cannot prove a list to be current, the hook asks the server instead. Callers synchronize on this object: a worker
 * during each run of a hook, and the {@link CacheRefresher} between runs.
 */
public final class ClusterCache {
    /** How long an event waits for the next part of the server's answer to the refresher. */
    private static final Duration REFRESHER_TIMEOUT = Duration.ofMillis(40);

    final ObjectCache server = new ObjectCache(ObjectKind.SERVER);
    final ObjectCache queues = new ObjectCache(ObjectKind.QUEUE);
    final JobCache jobs = new JobCache();
    final VnodeCache vnodes = new VnodeCache();
    final Path logDirectory;
    private final List<ObjectCache> objectCaches = List.of(server, queues, jobs, vnodes);
    private final Set<ObjectKind> wanted = EnumSet.noneOf(ObjectKind.class);
    private final LogRouter router;
    private final LogTail log;
    private long requestsAtLastEvent;
    private boolean needsLoggingCheck;
    private boolean hadActivity;
    private Optional<String> disabledReason = Optional.empty();

    /** Asks the server while it is stopped. */
    @FunctionalInterface
    public interface Source {
        /**
         * @param names null for all
         * @return the {@linkplain CachedAttributes#compact compact} objects, with these attributes only; after jobs, also the server with its counts
         */
        List<PbsObject> fetch(ObjectKind kind, @Nullable List<String> names, List<String> attributes);
    }

    /** @param home {@code PBS_HOME} */
    public ClusterCache(Path home) {
        logDirectory = home.resolve("server_logs");
        router = new LogRouter(this, home);
        log = new LogTail(logDirectory, router);
        log.poll();
    }

    /**
     * The cluster for one event, during which the server is stopped.
     *
     * @param uncached answers whatever the cache does not
     * @param eventJob the stored job that the event is about, which the rest of its request may change
     */
    public Cluster forEvent(Cluster uncached, Source source, Optional<String> eventJob) {
        eventJob.ifPresent(this::markStaleIfKnown);
        return new EventCluster(uncached, source, eventJob);
    }

    /** Sets the kinds that are kept current between events. Any other kind that a hook then reads is added. */
    public void setWantedKinds(Set<ObjectKind> kinds) {
        wanted.clear();
        wanted.addAll(kinds);
    }

    public CacheReport report() {
        return new CacheReport(
                isWanted() ? disabledReason.orElse(null) : null,
                objectCaches.stream().mapToLong(ObjectCache::takeRepairs).sum());
    }

    /** Whether hooks scan jobs or vnodes. */
    boolean isWanted() {
        return wanted.contains(ObjectKind.JOB) || wanted.contains(ObjectKind.VNODE);
    }

    /** The caches that are worth keeping current between events. */
    List<ObjectCache> activeCaches() {
        return Stream.<ObjectCache>of(jobs, vnodes)
                .filter(objectCache -> wanted.contains(objectCache.kind) && disabledReason.isEmpty())
                .toList();
    }

    /** @return a number that grows with each request that the server logs */
    long readLog() {
        log.poll();
        return router.requestsLogged();
    }

    /** Answers a query under the cache's lock, after reading what the server has logged so far. */
    synchronized <T> T withCurrentLog(Supplier<T> query) {
        readLog();
        return query.get();
    }

    void invalidate() {
        objectCaches.forEach(ObjectCache::invalidate);
        needsLoggingCheck = true;
    }

    /** For a change that is unlikely, or that a user may have made up, and so is not worth a full scan in an event. */
    void markAllPossiblyStale() {
        jobs.markAllPossiblyStale();
        vnodes.markAllPossiblyStale();
        queues.invalidate();
        requestLoggingCheck();
    }

    void requestLoggingCheck() {
        server.invalidate();
        needsLoggingCheck = true;
    }

    boolean needsLoggingCheck() {
        return needsLoggingCheck;
    }

    void beginLoggingCheck() {
        needsLoggingCheck = false;
    }

    boolean isDisabled() {
        return disabledReason.isPresent();
    }

    /**
     * Switches the cache on or off, depending on whether the server logs everything that the cache needs.
     *
     * @param requestsBefore from {@link #readLog}, before the server took the request that brought its attributes
     */
    void checkLogging(PbsObject attributes, long requestsBefore) {
        boolean written = router.requestsLogged() > requestsBefore && log.isAtEndOfRecord();
        disabledReason = LogRequirements.logEventsProblem(attributes)
                .or(() -> Optional.of(LogRequirements.NOT_WRITTEN).filter(_ -> !written));
        if (disabledReason.isPresent()) {
            if (!written) {
                log.restart();
            }
            invalidate();
        }
        needsLoggingCheck = false;
    }

    void noteActivity() {
        hadActivity = true;
    }

    /** Whether jobs or vnodes have changed, or have been read by a hook, since the last call. */
    boolean takeActivity() {
        boolean was = hadActivity;
        hadActivity = false;
        return was;
    }

    private void markStaleIfKnown(String id) {
        jobs.applyLogged(() -> jobs.table.find(id).ifPresent(_ -> jobs.markStale(id)));
    }

    private final class EventCluster extends CachedCluster {
        private final Source source;
        private final Optional<String> eventJob;
        /**
         * The version of each table that this event has made exact. Between two hooks, the refresher can store older
         * data.
         */
        private final Map<ObjectKind, Long> exactVersions = new EnumMap<>(ObjectKind.class);

        private Optional<Boolean> logComplete = Optional.empty();

        EventCluster(Cluster uncached, Source source, Optional<String> eventJob) {
            super(uncached);
            this.source = source;
            this.eventJob = eventJob;
        }

        @Override
        public Optional<CachedList> cachedList(ObjectKind kind) {
            wanted.add(kind);
            if (logComplete.isEmpty()) {
                logComplete = Optional.of(checkLogIsComplete());
            }
            if (!logComplete.get() || kind == ObjectKind.RESV) {
                return Optional.empty();
            }
            ObjectCache objectCache = switch (kind) {
                case JOB -> jobs;
                case VNODE -> vnodes;
                case QUEUE -> queues;
                default -> server;
            };
            if (exactVersions.getOrDefault(kind, 0L) != objectCache.table.version()) {
                makeExact(objectCache);
                exactVersions.put(kind, objectCache.table.version());
            }
            return Optional.of(objectCache.table);
        }

        /** Every event follows a logged request, so a log that has not grown is not being written. */
        private boolean checkLogIsComplete() {
            long before = requestsAtLastEvent;
            requestsAtLastEvent = readLog();
            if (disabledReason.isPresent() && !needsLoggingCheck && requestsAtLastEvent == before) {
                return false;
            }
            makeExact(server);
            checkLogging(server.table.objects().getFirst(), before);
            return disabledReason.isEmpty();
        }

        private void makeExact(ObjectCache objectCache) {
            awaitRefresher(objectCache);
            if (objectCache == jobs) {
                makeJobsExact();
            } else if (needsLoad(objectCache)) {
                fetch(objectCache, null);
            } else if (!objectCache.toFetchInEvent().isEmpty()) {
                fetch(objectCache, objectCache.toFetchInEvent());
            }
            hadActivity |= objectCache == jobs || objectCache == vnodes;
        }

        private void makeJobsExact() {
            PbsObject counts = needsLoad(jobs) ? fetch(jobs, null).getLast() : fetchJobs(jobs.toFetchInEvent());
            // A job that has changed or gone makes its relatives stale.
            while (!jobs.staleNames().isEmpty() || jobs.hasDequeued()) {
                if (jobs.staleNames().isEmpty()) {
                    jobs.resolveDequeued(counts);
                } else {
                    fetchJobs(jobs.staleNames());
                }
            }
            jobs.compareCounts(counts);
            if (needsLoad(jobs)) {
                fetch(jobs, null);
            }
            eventJob.ifPresent(ClusterCache.this::markStaleIfKnown);
        }

        /**
         * Fetches in parts, so that a hook's alarm does not waste what has already been fetched.
         *
         * @return the server, with its counts
         */
        private PbsObject fetchJobs(Collection<String> ids) {
            List<String> rest = List.copyOf(ids);
            for (;
                    rest.size() > ObjectCache.MAX_EVENT_FETCH;
                    rest = rest.subList(ObjectCache.MAX_EVENT_FETCH, rest.size())) {
                fetch(jobs, rest.subList(0, ObjectCache.MAX_EVENT_FETCH));
            }
            return fetch(jobs, rest).getLast();
        }

        /** A large reload of possibly stale jobs or vnodes is left to the refresher, which does not fetch queues. */
        private boolean needsLoad(ObjectCache objectCache) {
            boolean leftToRefresher = objectCache.table.size() > ObjectCache.MAX_EVENT_FETCH
                    && (objectCache == jobs || objectCache == vnodes);
            return !objectCache.isLoaded() || (objectCache.isAllPossiblyStale() && !leftToRefresher);
        }

        /**
         * Waits for an answer that the server gave the refresher before this event, which is cheaper than asking again.
         */
        private void awaitRefresher(ObjectCache objectCache) {
            Optional<ObjectCache.PendingFetch> pending =
                    objectCache.pendingFetch().filter(_ -> objectCache.isFarBehind());
            if (pending.isEmpty() || !Thread.holdsLock(ClusterCache.this)) {
                return;
            }
            long arrived = -1;
            while (objectCache.pendingFetch().equals(pending)
                    && arrived != pending.get().received.get()) {
                arrived = pending.get().received.get();
                try {
                    ClusterCache.this.wait(REFRESHER_TIMEOUT.toMillis());
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw ClusterException.outage("the hook's alarm has rung", e);
                }
            }
        }

        /**
         * @param names null for all
         * @return all that the server sent
         */
        private List<PbsObject> fetch(ObjectCache objectCache, @Nullable Collection<String> names) {
            List<PbsObject> sent = source.fetch(
                    objectCache.kind,
                    names == null ? null : List.copyOf(names),
                    CachedAttributes.namesToFetch(objectCache.kind));
            List<PbsObject> found = sent.stream()
                    .filter(object -> object.kind() == objectCache.kind)
                    .toList();
            if (names == null) {
                objectCache.load(found);
            } else {
                objectCache.update(names, found);
            }
            return sent;
        }
    }
}
