package org.pbshook.daemon.swap;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.pbshook.control.StateDirectory;
import org.pbshook.files.AtomicFiles;
import org.pbshook.files.IoSupplier;
import org.pbshook.format.VersionedJsonFile;

/** What is known of each hook that has been swapped, in {@code swaps.json}. */
public record SwapRecords(StateDirectory state) {
    private static final int VERSION = 1;

    /**
     * @param removedEvents the events that were taken from a native hook which stayed on for others
     * @param attributes the native hook's attributes before the swap
     * @param digest of the copy, when the trial began or failed
     * @param trialEnd until when a failure of the copy's first runs undoes the swap, in seconds since 1970
     * @param failure why the swap was undone; null if it was not
     */
    public record Entry(
            List<String> removedEvents,
            Map<String, String> attributes,
            String digest,
            long trialEnd,
            @Nullable String failure) {
        static Entry undone(String digest, String failure) {
            return new Entry(List.of(), Map.of(), digest, 0, failure);
        }
    }

    record Stored(int version, Map<String, Entry> hooks) {}

    public Map<String, Entry> read() throws IOException {
        return file().read().map(Stored::hooks).orElse(Map.of());
    }

    /** @param entry null to forget the hook */
    void put(String hook, @Nullable Entry entry) throws IOException {
        Map<String, Entry> hooks = new TreeMap<>(read());
        hooks.compute(hook, (_, _) -> entry);
        file().writeForDaemon(new Stored(VERSION, hooks));
    }

    /** Keeps every other swap waiting, in this process and in others. */
    <T> T withLock(IoSupplier<T> work) throws IOException {
        Path lock = state.root().resolve("swaps.lock");
        synchronized (SwapRecords.class) {
            try (FileChannel file = FileChannel.open(lock, CREATE, WRITE)) {
                AtomicFiles.copyOwner(state.root(), lock);
                file.lock();
                return work.run();
            }
        }
    }

    private VersionedJsonFile<Stored> file() {
        return new VersionedJsonFile<>(
                state.root().resolve("swaps.json"), VERSION, Stored.class, stored -> stored.hooks() != null);
    }
}
