package org.pbshook.model;

import org.jspecify.annotations.Nullable;

/**
 * One assignment by a hook. Values are text as hooks see it.
 *
 * @param object the name of the changed object; empty for a job or reservation that has none yet
 * @param key as in {@link PbsObject#attributes()}
 * @param before null if it was not set
 * @param after empty if the hook unset an attribute or resource; null if it removed a variable, or took
 *     something out of the request with {@code del}
 */
public record Change(
        ObjectKind kind,
        String object,
        String key,
        @Nullable String before,
        @Nullable String after) {
    /** The key without its resource or variable. */
    public String attribute() {
        return attributeOf(key);
    }

    public static String attributeOf(String key) {
        int dot = key.indexOf('.');
        return dot < 0 ? key : key.substring(0, dot);
    }

    /** The resource or variable; empty for a plain attribute. */
    public String entry() {
        int dot = key.indexOf('.');
        return dot < 0 ? "" : key.substring(dot + 1);
    }

    /** Such as {@code (unset) -> 4gb}. */
    public String beforeAndAfter() {
        return orUnset(before) + " -> " + orUnset(after);
    }

    public static String orUnset(@Nullable String value) {
        return value == null || value.isEmpty() ? "(unset)" : value;
    }
}
