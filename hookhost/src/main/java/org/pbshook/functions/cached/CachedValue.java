package org.pbshook.functions.cached;

import java.nio.charset.StandardCharsets;
import java.util.List;
import org.pbshook.hook.Digests;

/**
 * The last good result of a look-up.
 *
 * @param version identifies the JSON, so that a binding that has parsed it need not get it again
 * @param storedMillis when the look-up ended, since 1970
 * @param hookDigest which script and configuration made the look-up
 */
public record CachedValue(String json, String version, long storedMillis, String hookDigest) {
    static CachedValue of(String json, long storedMillis, String hookDigest) {
        String bytes = new String(json.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
        return new CachedValue(json, Digests.toHex(Digests.of(List.of(bytes))), storedMillis, hookDigest);
    }
}
