package org.pbshook.model;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A map of limited size that evicts its oldest entries, so that a long log cannot fill the memory. */
public final class RecentEntries<K, V> extends LinkedHashMap<K, V> {
    private final int maxSize;
    private final Consumer<V> onEviction;

    public RecentEntries(int maxSize) {
        this(maxSize, _ -> {});
    }

    public RecentEntries(int maxSize, Consumer<V> onEviction) {
        this.maxSize = maxSize;
        this.onEviction = onEviction;
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        if (size() <= maxSize) {
            return false;
        }
        onEviction.accept(eldest.getValue());
        return true;
    }
}
