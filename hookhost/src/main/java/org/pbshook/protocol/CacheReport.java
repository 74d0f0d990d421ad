package org.pbshook.protocol;

import org.jspecify.annotations.Nullable;

/**
 * What a worker says about its cluster cache.
 *
 * @param trouble why hooks that scan cannot use the cache, and the cure; null if they can, or if none scans
 * @param repairs how many cached objects have differed from the server's since the last report, for no known reason
 */
public record CacheReport(@Nullable String trouble, long repairs) {
    public static final CacheReport NONE = new CacheReport(null, 0);
}
