package org.pbshook.cli.why;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What keeps a job from running.
 *
 * @param code does not change between releases
 * @param advice what the user could change
 */
record Cause(
        String code,
        String reason,
        List<String> advice,
        @Nullable Limit limit,
        @Nullable String policy) {
    /**
     * @param name as in {@code qmgr}
     * @param owner {@code server}, or {@code queue} and a name
     * @param used null if the asking user may not know
     */
    record Limit(
            String name,
            String owner,
            String entity,
            String value,
            @Nullable String used,
            String requested) {}

    static Cause of(String code, String reason, String... advice) {
        return new Cause(code, reason, List.of(advice), null, null);
    }

    Cause with(Limit found) {
        return new Cause(code, reason, advice, found, policy);
    }
}
