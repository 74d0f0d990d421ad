package org.pbshook.functions.state;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.pbshook.files.IoSupplier;
import org.pbshook.functions.state.StateStore.Receipt;

/** State that lasts no longer than this object: a sandbox's, or an audited hook's copy. */
public final class MemoryState implements StateStore {
    private final Map<String, Map<String, String>> hooks = new HashMap<>();
    private final Map<String, Long> sizes = new HashMap<>();

    @Override
    public synchronized <T> T atomically(IoSupplier<T> work) throws IOException {
        return work.run();
    }

    @Override
    public synchronized Optional<String> get(String hook, String key) {
        return Optional.ofNullable(entriesOf(hook).get(key));
    }

    @Override
    public synchronized SortedMap<String, String> entries(String hook) {
        return new TreeMap<>(entriesOf(hook));
    }

    @Override
    public synchronized long size(String hook) {
        return sizes.getOrDefault(hook, 0L);
    }

    @Override
    public synchronized void put(String hook, String key, Optional<String> value) {
        sizes.merge(hook, StateStore.sizeOf(key, value) - StateStore.sizeOf(key, get(hook, key)), Long::sum);
        entriesOf(hook).compute(key, (_, _) -> value.orElse(null));
    }

    /** Receipts are not needed: a crash that causes a redelivery also loses this state. */
    @Override
    public boolean hasReceipt(Receipt write) {
        return false;
    }

    @Override
    public void addReceipt(Receipt write) {
        // See hasReceipt.
    }

    private Map<String, String> entriesOf(String hook) {
        return hooks.computeIfAbsent(hook, _ -> new HashMap<>());
    }
}
