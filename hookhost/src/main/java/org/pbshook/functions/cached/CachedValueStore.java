package org.pbshook.functions.cached;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Keeps cached values for the next daemon. A store that fails loses values, and raises no error. */
public interface CachedValueStore {
    /** For the sandbox, and for audited hooks. */
    CachedValueStore NONE = new CachedValueStore() {
        @Override
        public SequencedMap<String, CachedValue> load(String hook) {
            return new LinkedHashMap<>();
        }

        @Override
        public void save(String hook, String key, CachedValue value, List<String> evicted) {
            // The values last as long as the process.
        }
    };

    /** A hook's values by key, oldest first. */
    SequencedMap<String, CachedValue> load(String hook);

    /** Stores one value, and removes the keys that have made room for it. */
    void save(String hook, String key, CachedValue value, List<String> evicted);
}
