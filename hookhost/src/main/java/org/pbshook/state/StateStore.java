package org.pbshook.state;

import java.io.IOException;
import java.util.Optional;
import java.util.SortedMap;
import org.pbshook.files.Work;

/** Where hooks' values are kept, as JSON text. {@link StateFunctions} has the rules. */
public interface StateStore {
    /** Does the work while nothing else writes. */
    <T> T atomically(Work<T> work) throws IOException;

    Optional<String> get(String hook, String key) throws IOException;

    SortedMap<String, String> entries(String hook) throws IOException;

    /** The characters in all of a hook's keys and values. */
    long size(String hook) throws IOException;

    /** @param value empty to remove the key */
    void put(String hook, String key, Optional<String> value) throws IOException;

    /** Whether the write of this name has been {@linkplain #remember made}. */
    boolean remembers(String write) throws IOException;

    void remember(String write) throws IOException;

    /** What an entry adds to {@link #size}. */
    static long sizeOf(String key, Optional<String> value) {
        return value.map(text -> key.length() + text.length()).orElse(0);
    }
}
