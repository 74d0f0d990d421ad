package org.pbshook.model;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A map that lets go of its oldest entries, so that no length of log can fill the memory. */
public final class RecentEntries<K, V> extends LinkedHashMap<K, V> {
    private final int most;
    private final Consumer<V> dropped;

    public RecentEntries(int most) {
        this(most, _ -> {});
    }

    public RecentEntries(int most, Consumer<V> dropped) {
        this.most = most;
        this.dropped = dropped;
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        if (size() <= most) {
            return false;
        }
        dropped.accept(eldest.getValue());
        return true;
    }
}
