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
 * Keeps the rosters, and makes each exact before a hook sees it. Where that cannot be shown, there is no roster, and
 * the hook asks the server. Callers synchronize on the view: a worker for each run, the {@link CacheRefresher} between runs.
 */
public final class ClusterCache {
    /** How long an event waits for a sign that the server has answered the keeper. */
    private static final Duration KEEPER_SILENCE = Duration.ofMillis(40);

    final ObjectCache server = new ObjectCache(ObjectKind.SERVER);
    final ObjectCache queues = new ObjectCache(ObjectKind.QUEUE);
    final JobCache jobs = new JobCache();
    final VnodeCache vnodes = new VnodeCache();
    final Path logDirectory;
    private final List<ObjectCache> shelves = List.of(server, queues, jobs, vnodes);
    private final Set<ObjectKind> wanted = EnumSet.noneOf(ObjectKind.class);
    private final LogRouter router;
    private final LogTail log;
    private long requestsAtLastEvent;
    private boolean loggingInDoubt;
    private boolean active;
    private Optional<String> trouble = Optional.empty();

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
     * @param whole answers what no roster does
     * @param subject the stored job that the event is about, which the rest of its request may change
     */
    public Cluster during(Cluster whole, Source source, Optional<String> subject) {
        subject.ifPresent(this::doubtIfKnown);
        return new EventView(whole, source, subject);
    }

    /** Has these kinds kept current between events. A kind that a hook then reads is added. */
    public void want(Set<ObjectKind> kinds) {
        wanted.clear();
        wanted.addAll(kinds);
    }

    public CacheReport report() {
        return new CacheReport(
                isWanted() ? trouble.orElse(null) : null,
                shelves.stream().mapToLong(ObjectCache::takeRepairs).sum());
    }

    /** Whether hooks scan jobs or vnodes. */
    boolean isWanted() {
        return wanted.contains(ObjectKind.JOB) || wanted.contains(ObjectKind.VNODE);
    }

    /** The shelves that are worth keeping current. */
    List<ObjectCache> kept() {
        return Stream.<ObjectCache>of(jobs, vnodes)
                .filter(objectCache -> wanted.contains(objectCache.kind) && trouble.isEmpty())
                .toList();
    }

    /** @return a number that grows with each request that the server logs */
    long readLog() {
        log.poll();
        return router.requestsLogged();
    }

    void doubtAll() {
        shelves.forEach(ObjectCache::doubtAll);
        loggingInDoubt = true;
    }

    /** For a change that is unlikely, or that a user may have made up, and so is not worth a full scan in an event. */
    void suspectAll() {
        jobs.suspectAll();
        vnodes.suspectAll();
        queues.doubtAll();
        doubtLogging();
    }

    void doubtLogging() {
        server.doubtAll();
        loggingInDoubt = true;
    }

    boolean isLoggingInDoubt() {
        return loggingInDoubt;
    }

    void beginLoggingCheck() {
        loggingInDoubt = false;
    }

    boolean hasTrouble() {
        return trouble.isPresent();
    }

    /**
     * Switches the view on or off, by whether the server logs all that it needs.
     *
     * @param requestsBefore from {@link #readLog}, before the server took the request that brought its attributes
     */
    void judgeLogging(PbsObject attributes, long requestsBefore) {
        boolean written = router.requestsLogged() > requestsBefore && log.isAtEndOfRecord();
        trouble = LogRequirements.lack(attributes)
                .or(() -> Optional.of(LogRequirements.NOT_WRITTEN).filter(_ -> !written));
        if (trouble.isPresent()) {
            if (!written) {
                log.restart();
            }
            doubtAll();
        }
        loggingInDoubt = false;
    }

    void noteActivity() {
        active = true;
    }

    /** Whether jobs or vnodes have changed, or have been read by a hook, since the last call. */
    boolean takeActivity() {
        boolean was = active;
        active = false;
        return was;
    }

    private void doubtIfKnown(String id) {
        jobs.hear(() -> jobs.table.find(id).ifPresent(_ -> jobs.doubt(id)));
    }

    private final class EventView extends CachedCluster {
        private final Source source;
        private final Optional<String> subject;
        /** The versions that have been made exact. Between two hooks, the keeper can bring in an older one. */
        private final Map<ObjectKind, Long> exact = new EnumMap<>(ObjectKind.class);

        private Optional<Boolean> trusted = Optional.empty();

        EventView(Cluster whole, Source source, Optional<String> subject) {
            super(whole);
            this.source = source;
            this.subject = subject;
        }

        @Override
        public Optional<CachedList> roster(ObjectKind kind) {
            wanted.add(kind);
            if (trusted.isEmpty()) {
                trusted = Optional.of(logIsComplete());
            }
            if (!trusted.get() || kind == ObjectKind.RESV) {
                return Optional.empty();
            }
            ObjectCache objectCache = switch (kind) {
                case JOB -> jobs;
                case VNODE -> vnodes;
                case QUEUE -> queues;
                default -> server;
            };
            if (exact.getOrDefault(kind, 0L) != objectCache.table.version()) {
                makeExact(objectCache);
                exact.put(kind, objectCache.table.version());
            }
            return Optional.of(objectCache.table);
        }

        /** Every event follows a logged request, so a log that has not grown is not being written. */
        private boolean logIsComplete() {
            long before = requestsAtLastEvent;
            requestsAtLastEvent = readLog();
            if (trouble.isPresent() && !loggingInDoubt && requestsAtLastEvent == before) {
                return false;
            }
            makeExact(server);
            judgeLogging(server.table.objects().getFirst(), before);
            return trouble.isEmpty();
        }

        private void makeExact(ObjectCache objectCache) {
            awaitKeeper(objectCache);
            if (objectCache == jobs) {
                makeJobsExact();
            } else if (needsLoad(objectCache)) {
                fetch(objectCache, null);
            } else if (!objectCache.dueInEvent().isEmpty()) {
                fetch(objectCache, objectCache.dueInEvent());
            }
            active |= objectCache == jobs || objectCache == vnodes;
        }

        private void makeJobsExact() {
            PbsObject counts = needsLoad(jobs) ? fetch(jobs, null).getLast() : fetchJobs(jobs.dueInEvent());
            // A job that has changed or gone puts its relatives in doubt.
            while (!jobs.doubtful().isEmpty() || jobs.hasDequeued()) {
                if (jobs.doubtful().isEmpty()) {
                    jobs.settleDequeued(counts);
                } else {
                    fetchJobs(jobs.doubtful());
                }
            }
            jobs.compareCounts(counts);
            if (needsLoad(jobs)) {
                fetch(jobs, null);
            }
            subject.ifPresent(ClusterCache.this::doubtIfKnown);
        }

        /**
         * In parts, so that an alarm does not waste what has been fetched.
         *
         * @return the server, with its counts
         */
        private PbsObject fetchJobs(Collection<String> ids) {
            List<String> rest = List.copyOf(ids);
            for (; rest.size() > ObjectCache.FEW; rest = rest.subList(ObjectCache.FEW, rest.size())) {
                fetch(jobs, rest.subList(0, ObjectCache.FEW));
            }
            return fetch(jobs, rest).getLast();
        }

        /** The keeper looks after many suspect jobs or vnodes, but not after queues. */
        private boolean needsLoad(ObjectCache objectCache) {
            boolean leftToKeeper =
                    objectCache.table.size() > ObjectCache.FEW && (objectCache == jobs || objectCache == vnodes);
            return !objectCache.isLoaded() || (objectCache.isAllSuspect() && !leftToKeeper);
        }

        /** An answer that the server gave the keeper before this event is cheaper than asking again. */
        private void awaitKeeper(ObjectCache objectCache) {
            Optional<ObjectCache.PendingFetch> flight = objectCache.flight().filter(_ -> objectCache.isFarBehind());
            if (flight.isEmpty() || !Thread.holdsLock(ClusterCache.this)) {
                return;
            }
            long arrived = -1;
            while (objectCache.flight().equals(flight)
                    && arrived != flight.get().progress.get()) {
                arrived = flight.get().progress.get();
                try {
                    ClusterCache.this.wait(KEEPER_SILENCE.toMillis());
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new ClusterException("the hook's alarm has rung", e);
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
                    CachedAttributes.fetched(objectCache.kind));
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
