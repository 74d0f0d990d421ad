package org.pbshook.worker.cache;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.pbshook.model.PbsObject;

/** What one event has fetched of one kind of object. It holds for that event, whether or not it can be cached. */
final class FetchedValues {
    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private long size;
    private int objectsRead;

    private static final class Entry {
        final Optional<PbsObject> object;
        final Set<String> attributes;
        final long size;
        boolean wasRead;

        Entry(Optional<PbsObject> object, Set<String> attributes) {
            this.object = object;
            this.attributes = attributes;
            size = object.map(SizeLimit::sizeOf).orElse(0L);
        }
    }

    /** @param object empty if the server has none of this name */
    void put(String name, Optional<PbsObject> object, Set<String> attributes) {
        Entry entry = new Entry(object, attributes);
        Entry old = entries.remove(name);
        size += entry.size - (old == null ? 0 : old.size);
        entries.put(name, entry);
    }

    /** Forgets the oldest objects if large ones have been fetched. A scan has passed them by now. */
    void trim() {
        for (var oldest = entries.values().iterator(); size > SizeLimit.TOTAL_BYTES / 2; oldest.remove()) {
            size -= oldest.next().size;
        }
    }

    boolean has(String name, String attribute) {
        Entry entry = entries.get(name);
        return entry != null
                && (entry.attributes.contains(attribute)
                        || entry.object
                                .map(object -> object.kind().nameAttribute().equals(attribute))
                                .orElse(true));
    }

    Optional<PbsObject> read(String name) {
        noteRead(name);
        return Objects.requireNonNull(entries.get(name)).object;
    }

    void noteRead(String name) {
        Entry entry = entries.get(name);
        if (entry != null && !entry.wasRead) {
            entry.wasRead = true;
            objectsRead++;
        }
    }

    /** How many of the fetched objects a hook has had a use for. */
    int objectsRead() {
        return objectsRead;
    }
}
