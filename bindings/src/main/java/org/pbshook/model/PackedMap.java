package org.pbshook.model;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An immutable map that keeps its order in a sixth of a LinkedHashMap's memory, and interns its strings. */
final class PackedMap extends AbstractMap<String, String> {
    /** Keys and values in turn. */
    private final String[] texts;

    PackedMap(Map<String, String> source) {
        texts = new String[2 * source.size()];
        int next = 0;
        for (Entry<String, String> entry : source.entrySet()) {
            texts[next++] = entry.getKey().intern();
            texts[next++] = entry.getValue().intern();
        }
    }

    @Override
    public @Nullable String get(Object key) {
        for (int i = 0; i < texts.length; i += 2) {
            if (texts[i].equals(key)) {
                return texts[i + 1];
            }
        }
        return null;
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public Iterator<Entry<String, String>> iterator() {
                return IntStream.range(0, size())
                        .mapToObj(i -> Map.entry(texts[2 * i], texts[2 * i + 1]))
                        .iterator();
            }

            @Override
            public int size() {
                return texts.length / 2;
            }
        };
    }
}
