package org.pbshook.functions.allocations;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.files.IoSupplier;
import org.pbshook.hook.Hook;
import org.pbshook.model.Memo;

/**
 * Gives each hook its store. A hook in audit mode gets a copy in memory, which follows the real members and grants and
 * has its own reservations and charges.
 */
public final class HookStores implements AutoCloseable {
    private final IoSupplier<AllocationStore> real;
    private final Map<String, Copy> copies = new HashMap<>();

    /** @param lastEntry of the real store, when it was last copied */
    private record Copy(AllocationStore store, long lastEntry) {}

    public HookStores(IoSupplier<AllocationStore> real) {
        this.real = real;
    }

    public AllocationStore of(Hook hook) throws IOException {
        return hook.header().audit() ? copyFor(hook.name()) : real.run();
    }

    private synchronized AllocationStore copyFor(String hook) throws IOException {
        Copy copy = Memo.get(copies, hook, () -> new Copy(AllocationStore.inMemory(), -1));
        long lastEntry = real.run().history().lastId();
        if (copy.lastEntry() != lastEntry) {
            copy.store().projects().copy(real.run().projects().all());
            copies.put(hook, new Copy(copy.store(), lastEntry));
        }
        return copy.store();
    }

    @Override
    public synchronized void close() throws IOException {
        for (Copy copy : copies.values()) {
            copy.store().close();
        }
        copies.clear();
    }
}
