package org.pbshook.hook;
import org.pbshook.model.MonotonicClock;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The times at which hooks have asked for a periodic run. Host functions add them, and the daemon's timer takes them. */
public final class Wakeups {
    /** The server stores a job only after its hooks have run, so an earlier run could miss it. */
    private static final Duration SOONEST = Duration.ofMillis(300);

    private static final Duration LATEST = Duration.ofDays(366);

    /** Times are rounded up to this, so that a burst of events asks for few runs. */
    private static final long GRAIN = Duration.ofMillis(100).toNanos();

    /** Of more times than this, the latest are dropped. */
    private static final int MOST = 100;

    private final Map<String, NavigableSet<Long>> requested = new HashMap<>();

    public void request(String hook, Duration after) {
        request(hook, after, MonotonicClock.SYSTEM.nanoTime());
    }

    /** @param now as {@link System#nanoTime} */
    public synchronized void request(String hook, Duration after, long now) {
        long wait = after.compareTo(LATEST) > 0 ? LATEST.toNanos() : Math.max(after.toNanos(), SOONEST.toNanos());
        NavigableSet<Long> times = requested.computeIfAbsent(hook, _ -> new TreeSet<>());
        times.add(Math.ceilDiv(now + wait, GRAIN) * GRAIN);
        if (times.size() > MOST) {
            times.pollLast();
        }
    }

    /** A run's own request for the next replaces that of the run before, which has a key of its own. */
    public synchronized void requestNext(String hook, Duration after) {
        requested.remove(next(hook));
        request(next(hook), after);
    }

    /** Whether a time has come, which is then forgotten. */
    public synchronized boolean takeDue(String hook, long now) {
        boolean due = false;
        for (String key : new String[] {hook, next(hook)}) {
            NavigableSet<Long> past =
                    requested.getOrDefault(key, new TreeSet<>()).headSet(now, true);
            due |= !past.isEmpty();
            past.clear();
        }
        return due;
    }

    /** No hook's name has a slash. */
    private static String next(String hook) {
        return hook + "/next";
    }
}
