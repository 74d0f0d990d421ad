package org.pbshook.protocol;

import java.util.Set;
import org.pbshook.model.ObjectKind;

/** What a worker loads into its cluster cache before any hook has read it. A wrong hint costs only time. */
public record CacheHints(Set<ObjectKind> kinds, Set<String> attributes) {
    public static final CacheHints NONE = new CacheHints(Set.of(), Set.of());
}
