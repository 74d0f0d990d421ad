package org.pbshook.functions.cached;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;

/** One hook's cached values. When they pass a limit, those that were looked up longest ago are dropped. */
final class CachedValues {
    static final int MAX_VALUE_LENGTH = 4 << 20;
    static final int MAX_TOTAL_LENGTH = 8 << 20;
    static final int MAX_KEYS = 20_000;

    private final String hook;
    private final CachedValueStore store;
    private final SequencedMap<String, CachedValue> values;
    private long totalLength;

    CachedValues(String hook, CachedValueStore store) {
        this.hook = hook;
        this.store = store;
        values = store.load(hook);
        values.forEach((key, value) -> totalLength += length(key, value));
    }

    synchronized Optional<CachedValue> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    void put(String key, CachedValue value) {
        if (value.json().length() > MAX_VALUE_LENGTH) {
            throw new IllegalArgumentException("the value of \"%s\" takes %d characters as JSON; the most is %d"
                    .formatted(key, value.json().length(), MAX_VALUE_LENGTH));
        }
        // Saving is outside the lock, so that a submission does not wait while a periodic run writes a large table.
        store.save(hook, key, value, putAndEvict(key, value));
    }

    private synchronized List<String> putAndEvict(String key, CachedValue value) {
        CachedValue replaced = values.putLast(key, value);
        totalLength += length(key, value) - (replaced == null ? 0 : length(key, replaced));
        List<String> evicted = new ArrayList<>();
        while (values.size() > MAX_KEYS || totalLength > MAX_TOTAL_LENGTH) {
            Map.Entry<String, CachedValue> oldest = values.pollFirstEntry();
            totalLength -= length(oldest.getKey(), oldest.getValue());
            evicted.add(oldest.getKey());
        }
        return evicted;
    }

    private static int length(String key, CachedValue value) {
        return key.length() + value.json().length();
    }
}
