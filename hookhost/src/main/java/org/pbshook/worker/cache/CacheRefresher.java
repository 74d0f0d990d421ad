package org.pbshook.worker.cache;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.MonotonicClock;
import org.pbshook.pbs.ObjectScanner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refreshes the cache between events through libpbs, which costs the server far less than the forwarder does. It sends
 * requests only after something has happened, so an idle server gets none.
 */
public final class CacheRefresher {
    private static final Duration INTERVAL = Duration.ofMillis(500);
    private static final Duration MIN_PAUSE = Duration.ofMillis(5);
    /** Asking for one vnode costs about as much as listing this many. */
    private static final int VNODES_PER_REQUEST_COST = 8;

    private static final Logger LOG = LoggerFactory.getLogger(CacheRefresher.class);

    private final ClusterCache cache;
    private final BackgroundFetcher fetcher;
    private final BackgroundComparison comparison;
    // Users can cause these requests at will, so each kind has its share of the server's time.
    private final RequestPacer jobReloads;
    private final RequestPacer vnodeReloads;
    private final RequestPacer jobWidenings;
    private final RequestPacer rankFetches;
    private final RequestPacer jobPolls;
    private final RequestPacer loggingRechecks;

    public CacheRefresher(ClusterCache cache, ObjectScanner source, MonotonicClock clock) {
        this.cache = cache;
        fetcher = new BackgroundFetcher(cache, source);
        comparison = new BackgroundComparison(cache, fetcher, clock);
        jobReloads = new RequestPacer(20, Duration.ZERO, clock);
        vnodeReloads = new RequestPacer(20, Duration.ZERO, clock);
        jobWidenings = new RequestPacer(20, Duration.ZERO, clock);
        rankFetches = new RequestPacer(4, Duration.ZERO, clock);
        jobPolls = new RequestPacer(20, Duration.ofSeconds(1), clock);
        loggingRechecks = new RequestPacer(0, Duration.ofSeconds(5), clock);
    }

    public void start() {
        Thread thread = Thread.ofPlatform().daemon().name("cache refresher").start(() -> {
            while (true) {
                Deadline earliest = Deadline.after(catchUp() ? MIN_PAUSE : INTERVAL);
                LockSupport.parkNanos(INTERVAL.toNanos());
                while (!earliest.hasPassed()) {
                    LockSupport.parkNanos(earliest.left().toNanos());
                }
            }
        });
        new LogWatcher(cache, () -> LockSupport.unpark(thread)).start();
    }

    /**
     * Must not be called while the server is waiting for this thread.
     *
     * @return whether the server could be asked
     */
    public synchronized boolean catchUp() {
        try {
            if (!cache.withCurrentLog(cache::isWanted)) {
                return true;
            }
            // The order comes first, because the next event may be only milliseconds away.
            if (cache.withCurrentLog(() -> cache.jobs.isLoaded() && cache.jobs.isOrderStale())) {
                rankFetches.runIfDue(fetcher::fetchRanks);
            }
            if (cache.withCurrentLog(cache::needsLoggingCheck)) {
                fetcher.checkLogging();
            } else if (cache.withCurrentLog(cache::isDisabled)) {
                loggingRechecks.runIfDue(fetcher::checkLogging);
            }
            cache.withCurrentLog(cache::activeCaches).forEach(this::refresh);
            comparison.stepIfDue();
            return true;
        } catch (ClusterException _) {
            // Meanwhile, events fetch what they need through the forwarder.
            return false;
        } catch (RuntimeException e) {
            LOG.error("the cluster cache failed, and is loaded again", e);
            synchronized (cache) {
                cache.invalidate();
            }
            return false;
        }
    }

    private void refresh(ObjectCache objectCache) {
        if (!cache.withCurrentLog(objectCache::isLoaded)) {
            fetcher.fetchAll(objectCache);
        } else if (cache.withCurrentLog(objectCache::isAllPossiblyStale)) {
            RequestPacer reloads = objectCache == cache.jobs ? jobReloads : vnodeReloads;
            reloads.runIfDue(() -> fetcher.fetchAll(objectCache));
        }
        if (objectCache instanceof JobCache jobs) {
            refreshJobs(jobs);
            return;
        }
        List<String> due = List.copyOf(cache.withCurrentLog(objectCache::toFetchInBackground));
        if (due.size() * VNODES_PER_REQUEST_COST > cache.withCurrentLog(objectCache.table::size) + 1000) {
            fetcher.fetchAll(objectCache);
        } else {
            fetcher.fetchNamed(objectCache, due);
        }
        if (cache.withCurrentLog(objectCache::needsWidening)) {
            fetcher.widen(objectCache);
        }
    }

    private void refreshJobs(JobCache jobs) {
        fetcher.fetchNamed(jobs, List.copyOf(cache.withCurrentLog(jobs::toFetchInBackground)));
        if (cache.withCurrentLog(() -> jobs.isLoaded() && jobs.hasDequeued())) {
            fetcher.confirmDequeued();
        }
        if (cache.withCurrentLog(jobs::needsWidening)) {
            jobWidenings.runIfDue(() -> fetcher.widen(jobs));
        }
        jobPolls.runIfDue(() -> fetcher.fetchNamed(jobs, cache.withCurrentLog(jobs::toPoll)));
    }
}
