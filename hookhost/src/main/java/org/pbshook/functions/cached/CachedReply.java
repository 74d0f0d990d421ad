package org.pbshook.functions.cached;

import org.jspecify.annotations.Nullable;

/**
 * What a binding is to do next.
 *
 * @param lookUp whether to call the hook's function, and then to report how that went
 * @param version of the value to return; null if there is no value
 * @param json the value; null if the binding has said that it has this version
 * @param warning for the hook's log
 * @param holdsMillis for how long the same call may be given this reply again
 */
record CachedReply(
        boolean lookUp,
        @Nullable String version,
        @Nullable String json,
        @Nullable String warning,
        long holdsMillis) {
    static final CachedReply LOOK_UP = new CachedReply(true, null, null, null, 0);
    static final CachedReply NO_VALUE = new CachedReply(false, null, null, null, 0);
}
