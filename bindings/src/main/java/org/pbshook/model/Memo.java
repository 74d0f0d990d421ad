package org.pbshook.model;

import java.util.Map;

/** {@link Map#computeIfAbsent} for work that can throw a checked exception. */
public final class Memo {
    private Memo() {}

    public static <K, V, X extends Exception> V get(Map<K, V> known, K key, ScopedValue.CallableOp<V, X> work)
            throws X {
        V value = known.get(key);
        if (value == null) {
            value = work.call();
            known.put(key, value);
        }
        return value;
    }
}
