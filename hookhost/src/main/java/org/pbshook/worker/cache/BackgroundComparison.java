package org.pbshook.worker.cache;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.stream.Gatherers;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.PbsObject;

/**
 * Compares the whole cache with the server, a part at a time, so that an unlogged change cannot leave it wrong for
 * long. A round starts only if there has been activity since the last round started.
 */
final class BackgroundComparison {
    /** The pause after a request, as a multiple of its duration. That keeps the load under 1% of the server's time. */
    private static final int PAUSE_FACTOR = 150;

    static final int JOBS_PER_REQUEST = 500;

    private final ClusterCache cache;
    private final BackgroundFetcher fetcher;
    private final RequestPacer steps;
    private final RequestPacer rounds;
    private final Queue<Runnable> round = new ArrayDeque<>();

    BackgroundComparison(ClusterCache cache, BackgroundFetcher fetcher, MonotonicClock clock) {
        this.cache = cache;
        this.fetcher = fetcher;
        steps = new RequestPacer(PAUSE_FACTOR, Duration.ofSeconds(1), clock);
        rounds = new RequestPacer(0, Duration.ofSeconds(15), clock);
    }

    /** Makes the next request, if it is due. */
    void stepIfDue() {
        if (round.isEmpty()) {
            rounds.runIfDue(this::planRound);
        } else {
            steps.runIfDue(() -> round.remove().run());
        }
    }

    private void planRound() {
        synchronized (cache) {
            if (!cache.takeActivity()) {
                return;
            }
            // Only the forwarder shows the server, queues and reservations as hooks see them, so the next event
            // compares those.
            cache.server.markAllPossiblyStale();
            cache.queues.markAllPossiblyStale();
            cache.resvs.markAllPossiblyStale();
            if (cache.activeCaches().contains(cache.vnodes)) {
                round.add(() -> fetcher.fetchAll(cache.vnodes));
            }
            if (cache.activeCaches().contains(cache.jobs)) {
                // The ranks come with the jobs' ids, and so show a job that is missing.
                round.add(fetcher::fetchRanks);
                cache.jobs.table.objects().stream()
                        .map(PbsObject::name)
                        .gather(Gatherers.windowFixed(JOBS_PER_REQUEST))
                        .forEach(ids -> round.add(() -> fetcher.fetchPresent(cache.jobs, ids)));
            }
        }
    }
}
