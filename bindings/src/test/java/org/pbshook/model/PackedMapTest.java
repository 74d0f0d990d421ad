package org.pbshook.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackedMapTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 63, 64, 127, 128, 500})
    void itHasTheEntriesOfItsSourceInTheirOrder(int size) {
        Random random = new Random(size);
        Map<String, String> source = new LinkedHashMap<>();
        while (source.size() < size) {
            // "Aa" and "BB" have the same hash.
            source.put((random.nextBoolean() ? "Aa" : "BB") + random.nextInt(size), "v" + random.nextInt());
        }

        Map<String, String> packed = new PackedMap(source);

        assertThat(List.copyOf(packed.entrySet())).isEqualTo(List.copyOf(source.entrySet()));
        for (int i = 0; i <= size; i++) {
            assertThat(packed.get("Aa" + i)).isEqualTo(source.get("Aa" + i));
            assertThat(packed.containsKey("BB" + i)).isEqualTo(source.containsKey("BB" + i));
        }
    }
}
