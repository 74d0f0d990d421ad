package org.pbshook.worker.cache;
import org.pbshook.model.MonotonicClock;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.LongSupplier;
import java.util.stream.Gatherers;
import org.pbshook.model.PbsObject;

/**
 * Compares the whole view with the server, a part at a time, so that a change which nothing told of cannot last. A
 * round starts only if something has happened since the last one started.
 */
final class BackgroundComparison {
    /** The pause after a request, as a multiple of its time. That keeps it under 1% of the server's. */
    private static final int PAUSE_FACTOR = 150;

    private static final int JOBS_AT_ONCE = 500;

    private final ClusterCache cache;
    private final BackgroundFetch fetch;
    private final RequestPacer steps;
    private final RequestPacer rounds;
    private final Queue<Runnable> round = new ArrayDeque<>();

    BackgroundComparison(ClusterCache cache, BackgroundFetch fetch, MonotonicClock clock) {
        this.cache = cache;
        this.fetch = fetch;
        steps = new RequestPacer(PAUSE_FACTOR, Duration.ofSeconds(1), clock);
        rounds = new RequestPacer(0, Duration.ofSeconds(15), clock);
    }

    /** Makes the next request, if it is due. */
    void proceed() {
        if (round.isEmpty()) {
            rounds.runIfDue(this::plan);
        } else {
            steps.runIfDue(() -> round.remove().run());
        }
    }

    private void plan() {
        synchronized (cache) {
            if (!cache.takeActivity()) {
                return;
            }
            // Only the forwarder shows these as hooks see them, so the next event compares them.
            cache.server.suspectAll();
            cache.queues.suspectAll();
            if (cache.kept().contains(cache.vnodes)) {
                round.add(() -> fetch.all(cache.vnodes));
            }
            if (cache.kept().contains(cache.jobs)) {
                // The ranks come with the jobs' ids, and so show a job that is missing.
                round.add(fetch::ranks);
                cache.jobs.table.objects().stream()
                        .map(PbsObject::name)
                        .gather(Gatherers.windowFixed(JOBS_AT_ONCE))
                        .forEach(ids -> round.add(() -> compareJobs(ids)));
            }
        }
    }

    private void compareJobs(List<String> ids) {
        List<String> present;
        synchronized (cache) {
            present = ids.stream().filter(cache.jobs::isPresent).toList();
        }
        fetch.some(cache.jobs, present);
    }
}
