package org.pbshook.model;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** An immutable map that keeps its order in a sixth of a LinkedHashMap's memory, and interns its strings. */
final class PackedMap extends AbstractMap<String, String> {
    /** A larger map is searched from its start, so that keys with equal hashes cannot make building it slow. */
    private static final int MAX_INDEXED = Byte.MAX_VALUE;

    /** Keys and values in turn. */
    private final String[] texts;

    /** A hash table of the entries' numbers, which start at 1. */
    private final byte[] slots;

    PackedMap(Map<String, String> source) {
        texts = new String[2 * source.size()];
        slots = new byte[source.size() > MAX_INDEXED ? 0 : 4 * Integer.highestOneBit(source.size())];
        int next = 0;
        for (Entry<String, String> entry : source.entrySet()) {
            texts[next++] = entry.getKey().intern();
            texts[next++] = entry.getValue().intern();
            if (slots.length > 0) {
                slots[slotOf(entry.getKey())] = (byte) (next / 2);
            }
        }
    }

    @Override
    public @Nullable String get(Object key) {
        if (slots.length > 0) {
            int number = slots[slotOf(key)];
            return number == 0 ? null : texts[2 * number - 1];
        }
        for (int i = 0; i < texts.length; i += 2) {
            if (texts[i].equals(key)) {
                return texts[i + 1];
            }
        }
        return null;
    }

    @Override
    public boolean containsKey(Object key) {
        return get(key) != null;
    }

    @Override
    public void forEach(BiConsumer<? super String, ? super String> action) {
        for (int i = 0; i < texts.length; i += 2) {
            action.accept(texts[i], texts[i + 1]);
        }
    }

    /** The key's slot, or else the empty slot that it would take. */
    private int slotOf(Object key) {
        int slot = key.hashCode() & (slots.length - 1);
        while (slots[slot] != 0 && !texts[2 * slots[slot] - 2].equals(key)) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public Iterator<Entry<String, String>> iterator() {
                return new Iterator<>() {
                    private int next;

                    @Override
                    public boolean hasNext() {
                        return next < texts.length;
                    }

                    @Override
                    public Entry<String, String> next() {
                        if (!hasNext()) {
                            throw new NoSuchElementException();
                        }
                        next += 2;
                        return Map.entry(texts[next - 2], texts[next - 1]);
                    }
                };
            }

            @Override
            public int size() {
                return texts.length / 2;
            }
        };
    }
}
