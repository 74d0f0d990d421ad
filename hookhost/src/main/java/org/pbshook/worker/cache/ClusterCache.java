package org.pbshook.worker.cache;

import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.protocol.CacheReport;
import org.pbshook.protocol.Message;
import org.pbshook.serverlog.LogRequirements;
import org.pbshook.serverlog.LogTail;

/**
 * Caches the server, queues, jobs, reservations and vnodes, and brings each list up to date before a hook sees it. If the server's
 * log cannot prove a list to be current, the hook asks the server instead. Callers synchronize on this object: a worker
 * during each run of a hook, and the {@link CacheRefresher} between runs.
 */
public final class ClusterCache {
    final ObjectCache server = new ObjectCache(ObjectKind.SERVER);
    final ObjectCache queues = new ObjectCache(ObjectKind.QUEUE);
    final JobCache jobs = new JobCache();
    final VnodeCache vnodes = new VnodeCache();
    final ResvCache resvs = new ResvCache();
    final UsageTracker usage = new UsageTracker(jobs, resvs, vnodes, queues);
    final Path logDirectory;
    private final List<ObjectCache> objectCaches = List.of(server, queues, jobs, vnodes, resvs);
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
         * @param shrink is applied to each object as it arrives
         * @return the objects, with the requested attributes only
         */
        List<PbsObject> fetch(Message.Fetch fetch, UnaryOperator<PbsObject> shrink);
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
        return new EventCluster(this, uncached, source, eventJob);
    }

    /**
     * Sets the kinds that are kept current between events, and the attributes that are cached for them. Whatever else a
     * hook then reads is added.
     */
    public void setWanted(Set<ObjectKind> kinds, Set<String> attributes) {
        wanted.clear();
        wanted.addAll(kinds);
        for (ObjectCache objects : objectCaches) {
            objects.changeWanted(names -> names.reset(kinds.contains(objects.kind) ? attributes : Set.of()));
        }
    }

    public CacheReport report() {
        return new CacheReport(
                isWanted() ? disabledReason.orElse(null) : null,
                objectCaches.stream().mapToLong(ObjectCache::takeRepairs).sum());
    }

    /** Whether hooks read jobs or vnodes, or something that follows jobs. */
    boolean isWanted() {
        return needsJobs() || wanted.contains(ObjectKind.VNODE);
    }

    /** The caches that are worth keeping current between events. */
    List<ObjectCache> activeCaches() {
        return Stream.<ObjectCache>of(jobs, vnodes)
                .filter(objectCache -> objectCache == jobs ? needsJobs() : wanted.contains(objectCache.kind))
                .filter(_ -> disabledReason.isEmpty())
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
        resvs.invalidate();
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
        vnodes.checkServer(attributes);
        if (disabledReason.isPresent()) {
            if (!written) {
                log.restart();
            }
            invalidate();
        }
        needsLoggingCheck = false;
    }

    /**
     * Reads the log at the start of an event, and tells whether it shows every change. Every event follows a logged
     * request, so a log that has not grown is not being written.
     *
     * @param currentServer gives the server's attributes, once the log has been read
     */
    boolean checkLogAtEvent(Supplier<PbsObject> currentServer) {
        long before = requestsAtLastEvent;
        requestsAtLastEvent = readLog();
        if (disabledReason.isPresent() && !needsLoggingCheck && requestsAtLastEvent == before) {
            return false;
        }
        checkLogging(currentServer.get(), before);
        return disabledReason.isEmpty();
    }

    ObjectCache of(ObjectKind kind) {
        return switch (kind) {
            case JOB -> jobs;
            case VNODE -> vnodes;
            case QUEUE -> queues;
            case RESV -> resvs;
            case SERVER -> server;
        };
    }

    void want(ObjectKind kind) {
        wanted.add(kind);
    }

    private boolean needsJobs() {
        return wanted.contains(ObjectKind.JOB) || vnodes.wanted.hasDerived() || queues.wanted.hasDerived();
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
}
