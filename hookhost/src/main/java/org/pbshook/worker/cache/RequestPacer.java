package org.pbshook.worker.cache;

import java.time.Duration;
import org.pbshook.model.Deadline;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Stopwatch;

/** Keeps one kind of request to a share of the server's time, by pausing after each in proportion to what it took. */
final class RequestPacer {
    private final int pauseFactor;
    private final Duration minPause;
    private final MonotonicClock clock;
    private Deadline pause;

    RequestPacer(int pauseFactor, Duration minPause, MonotonicClock clock) {
        this.pauseFactor = pauseFactor;
        this.minPause = minPause;
        this.clock = clock;
        pause = clock.after(Duration.ZERO);
    }

    /** Does nothing during a pause. */
    void runIfDue(Runnable request) {
        if (pause.hasPassed()) {
            Stopwatch stopwatch = clock.startStopwatch();
            request.run();
            Duration inProportion = stopwatch.elapsed().multipliedBy(pauseFactor);
            pause = clock.after(inProportion.compareTo(minPause) > 0 ? inProportion : minPause);
        }
    }
}
