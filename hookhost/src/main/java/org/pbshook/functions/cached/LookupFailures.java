package org.pbshook.functions.cached;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Stream;

/**
 * The failed look-ups of one version of one hook, and the pauses that follow them. A quick failure pauses its own key.
 * A slow failure pauses the key's whole service, or else each further key would hold the server up in turn. All times
 * are in milliseconds.
 */
final class LookupFailures {
    static final long SLOW = 500;
    static final long QUICK_PAUSE = 2_000;
    static final long MAX_DOUBLED_PAUSE = 300_000;

    /** A pause is at least this many times as long as the failed look-up took. */
    static final int PAUSE_TO_COST_RATIO = 10;

    private static final long WARNING_INTERVAL = 60_000;
    private static final int MAX_REMEMBERED = 1000;

    private final SequencedMap<String, Pause> pausedKeys = new LinkedHashMap<>();
    private final SequencedMap<String, Pause> pausedServices = new LinkedHashMap<>();
    private final SequencedMap<String, Long> lastWarnings = new LinkedHashMap<>();
    private final SequencedMap<String, Attempt> unfinished = new LinkedHashMap<>();

    /** @param key whose look-up failed */
    record Pause(String key, String cause, long start, long length) {
        long left(long now) {
            // If the clock has been set far back, the pause is over.
            return now < start - length ? 0 : Math.max(0, start + length - now);
        }
    }

    /** @param run identifies the run of the hook */
    private record Attempt(Object run, long start) {}

    /** Notes a look-up for which the server waits. It counts as hung unless it {@linkplain #end ends}. */
    synchronized void begin(String key, Object run, long now) {
        remember(unfinished, key, new Attempt(run, now));
    }

    synchronized void end(String key) {
        unfinished.remove(key);
    }

    /** The server waits for one run at a time, so any other run with an unfinished look-up has been stopped. */
    synchronized void failUnfinished(Object currentRun, long alarm, long now) {
        for (String key : List.copyOf(unfinished.keySet())) {
            Attempt attempt = Objects.requireNonNull(unfinished.get(key));
            if (!attempt.run().equals(currentRun)) {
                long cost = Math.clamp(now - attempt.start(), 0, alarm);
                unfinished.remove(key);
                fail(key, "the hook was stopped before the function returned", cost, attempt.start() + cost);
            }
        }
    }

    synchronized void succeed(String key) {
        pausedKeys.remove(key);
        pausedServices.remove(service(key));
    }

    synchronized Pause fail(String key, String cause, long cost, long now) {
        if (cost < SLOW) {
            return remember(pausedKeys, key, new Pause(key, cause, now, QUICK_PAUSE));
        }
        Pause last = pausedServices.get(service(key));
        long doubled = last == null ? 0 : Math.min(2 * last.length(), MAX_DOUBLED_PAUSE);
        Pause pause = new Pause(key, cause, now, Math.max(doubled, PAUSE_TO_COST_RATIO * cost));
        return remember(pausedServices, service(key), pause);
    }

    synchronized Optional<Pause> pauseOf(String key, long now) {
        return Stream.of(pausedServices.get(service(key)), pausedKeys.get(key))
                .filter(pause -> pause != null && pause.left(now) > 0)
                .findFirst();
    }

    /** Allows one warning a minute for each service. */
    synchronized boolean claimWarning(String key, long now) {
        Long last = lastWarnings.get(service(key));
        if (last != null && Math.abs(now - last) < WARNING_INTERVAL) {
            return false;
        }
        remember(lastWarnings, service(key), now);
        return true;
    }

    /** The part of a key up to its first slash. All keys without a slash belong to one service. */
    private static String service(String key) {
        return key.substring(0, key.indexOf('/') + 1);
    }

    private static <T> T remember(SequencedMap<String, T> latest, String key, T value) {
        latest.putLast(key, value);
        if (latest.size() > MAX_REMEMBERED) {
            latest.pollFirstEntry();
        }
        return value;
    }
}
