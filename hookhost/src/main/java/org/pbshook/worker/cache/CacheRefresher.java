package org.pbshook.worker.cache;
import org.pbshook.model.MonotonicClock;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.ObjectKind;
import org.pbshook.pbs.ObjectScanner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Catches the view up between events, through libpbs, which costs the server far less than the forwarder does. It asks
 * only after something has happened, so an idle server hears nothing from it.
 */
public final class CacheRefresher {
    private static final Duration INTERVAL = Duration.ofMillis(500);
    private static final Duration LEAST_PAUSE = Duration.ofMillis(5);
    /** Asking for one vnode costs about as much as listing this many. */
    private static final int LIST_ADVANTAGE = 8;

    private static final Logger LOG = LoggerFactory.getLogger(CacheRefresher.class);

    private final ClusterCache cache;
    private final BackgroundFetch fetch;
    private final BackgroundComparison comparison;
    // Users can cause these requests at will, so each kind has its share of the server's time.
    private final RequestPacer jobReloads;
    private final RequestPacer vnodeReloads;
    private final RequestPacer reorderings;
    private final RequestPacer watching;
    private final RequestPacer troubleChecks;

    public CacheRefresher(ClusterCache cache, ObjectScanner source, MonotonicClock clock) {
        this.cache = cache;
        fetch = new BackgroundFetch(cache, source);
        comparison = new BackgroundComparison(cache, fetch, clock);
        jobReloads = new RequestPacer(20, Duration.ZERO, clock);
        vnodeReloads = new RequestPacer(20, Duration.ZERO, clock);
        reorderings = new RequestPacer(4, Duration.ZERO, clock);
        watching = new RequestPacer(20, Duration.ofSeconds(1), clock);
        troubleChecks = new RequestPacer(0, Duration.ofSeconds(5), clock);
    }

    public void start() {
        Thread keeper = Thread.ofPlatform().daemon().name("cache refresher").start(() -> {
            while (true) {
                Deadline earliest = Deadline.after(catchUp() ? LEAST_PAUSE : INTERVAL);
                LockSupport.parkNanos(INTERVAL.toNanos());
                while (!earliest.hasPassed()) {
                    LockSupport.parkNanos(earliest.left().toNanos());
                }
            }
        });
        new LogWatcher(cache, () -> LockSupport.unpark(keeper)).start();
    }

    /**
     * Must not be called while the server is waiting for this thread.
     *
     * @return whether the server could be asked
     */
    public synchronized boolean catchUp() {
        try {
            if (!read(cache::isWanted)) {
                return true;
            }
            // First, since the next event may be only milliseconds away.
            if (read(() -> cache.jobs.isLoaded() && cache.jobs.isOrderInDoubt())) {
                reorderings.runIfDue(fetch::ranks);
            }
            if (read(cache::isLoggingInDoubt)) {
                fetch.logging();
            } else if (read(cache::hasTrouble)) {
                troubleChecks.runIfDue(fetch::logging);
            }
            read(cache::kept).forEach(this::refresh);
            comparison.proceed();
            return true;
        } catch (ClusterException _) {
            // Events do without, by asking the forwarder.
            return false;
        } catch (RuntimeException e) {
            LOG.error("the cluster cache failed, and is loaded again", e);
            synchronized (cache) {
                cache.doubtAll();
            }
            return false;
        }
    }

    private void refresh(ObjectCache objectCache) {
        if (!read(objectCache::isLoaded)) {
            fetch.all(objectCache);
        } else if (read(objectCache::isAllSuspect)) {
            RequestPacer reloads = objectCache == cache.jobs ? jobReloads : vnodeReloads;
            reloads.runIfDue(() -> fetch.all(objectCache));
        }
        if (objectCache instanceof JobCache jobs) {
            refreshJobs(jobs);
            return;
        }
        List<String> due = List.copyOf(read(objectCache::dueInBackground));
        if (due.size() * LIST_ADVANTAGE > read(objectCache.table::size) + 1000) {
            fetch.all(objectCache);
        } else {
            fetch.some(objectCache, due);
        }
    }

    private void refreshJobs(JobCache jobs) {
        fetch.some(jobs, List.copyOf(read(jobs::dueInBackground)));
        if (read(() -> jobs.isLoaded() && jobs.hasDequeued())) {
            fetch.dequeued();
        }
        watching.runIfDue(() -> fetch.some(jobs, read(jobs::watched)));
    }

    private <T> T read(Supplier<T> question) {
        synchronized (cache) {
            cache.readLog();
            return question.get();
        }
    }
}
