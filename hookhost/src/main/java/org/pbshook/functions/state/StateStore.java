package org.pbshook.functions.state;

import java.io.IOException;
import java.util.Optional;
import java.util.SortedMap;
import org.pbshook.files.IoSupplier;

/** Where hooks' values are kept, as JSON text. {@link StateFunctions} has the rules. */
public interface StateStore {
    /**
     * Identifies a write for an event that can arrive again.
     *
     * @param ordinal how many writes of this key the hook's run has made before
     * @param spooled false for an event that the server waits for, which arrives again at once or never
     */
    record Receipt(String event, String hook, String key, int ordinal, boolean spooled) {}

    /** Does the work while nothing else writes. */
    <T> T atomically(IoSupplier<T> work) throws IOException;

    Optional<String> get(String hook, String key) throws IOException;

    SortedMap<String, String> entries(String hook) throws IOException;

    /** The characters in all of a hook's keys and values. */
    long size(String hook) throws IOException;

    /** @param value empty to remove the key */
    void put(String hook, String key, Optional<String> value) throws IOException;

    /** Whether this write, or a later one of the same run and key, has been {@linkplain #addReceipt recorded}. */
    boolean hasReceipt(Receipt write) throws IOException;

    void addReceipt(Receipt write) throws IOException;

    /** What an entry adds to {@link #size}. */
    static long sizeOf(String key, Optional<String> value) {
        return value.map(text -> key.length() + text.length()).orElse(0);
    }
}
