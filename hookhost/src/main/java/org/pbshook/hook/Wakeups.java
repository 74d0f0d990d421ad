package org.pbshook.hook;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.pbshook.model.MonotonicClock;

/** The times at which hooks have asked for a periodic run. Host functions add them, and the daemon's timer takes them. */
public final class Wakeups {
    /** The server stores a job only after its hooks have run, so an earlier run could miss it. */
    private static final Duration MIN_DELAY = Duration.ofMillis(300);

    private static final Duration MAX_DELAY = Duration.ofDays(366);

    /** Times are rounded up to this, so that a burst of events asks for few runs. */
    private static final long RESOLUTION_NANOS = Duration.ofMillis(100).toNanos();

    /** A hook's latest requests are dropped beyond this many. */
    private static final int MAX_REQUESTS = 100;

    private final Map<String, NavigableSet<Long>> requested = new HashMap<>();

    public void request(String hook, Duration after) {
        request(hook, after, MonotonicClock.SYSTEM.nanoTime());
    }

    /** @param now as {@link System#nanoTime} */
    public synchronized void request(String hook, Duration after, long now) {
        long wait =
                after.compareTo(MAX_DELAY) > 0 ? MAX_DELAY.toNanos() : Math.max(after.toNanos(), MIN_DELAY.toNanos());
        NavigableSet<Long> times = requested.computeIfAbsent(hook, _ -> new TreeSet<>());
        times.add(Math.ceilDiv(now + wait, RESOLUTION_NANOS) * RESOLUTION_NANOS);
        if (times.size() > MAX_REQUESTS) {
            times.pollLast();
        }
    }

    /** Requests a hook's next run, and cancels the previous request made through this method. */
    public synchronized void requestNext(String hook, Duration after) {
        requested.remove(nextRunKey(hook));
        request(nextRunKey(hook), after);
    }

    /** Whether a requested time has come. Removes the requests that are due. */
    public synchronized boolean takeDue(String hook, long now) {
        boolean due = false;
        for (String key : new String[] {hook, nextRunKey(hook)}) {
            NavigableSet<Long> past =
                    requested.getOrDefault(key, new TreeSet<>()).headSet(now, true);
            due |= !past.isEmpty();
            past.clear();
        }
        return due;
    }

    /** The key of a hook's {@link #requestNext} time. It cannot collide, since no hook's name has a slash. */
    private static String nextRunKey(String hook) {
        return hook + "/next";
    }
}
