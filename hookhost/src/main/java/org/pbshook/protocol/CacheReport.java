package org.pbshook.protocol;

import org.jspecify.annotations.Nullable;

/**
 * What a worker says about its cluster cache.
 *
 * @param problem why hooks that scan cannot use the cache, and the cure; null if they can, or if none scans
 * @param repairs how many cached objects have differed from the server's since the last report, for no known reason
 */
public record CacheReport(@Nullable String problem, long repairs) {
    public static final CacheReport NONE = new CacheReport(null, 0);
}
