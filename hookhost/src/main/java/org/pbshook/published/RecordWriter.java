package org.pbshook.published;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Collects the records of one file. */
public final class RecordWriter {
    private final StringBuilder forAll = new StringBuilder();
    private final Map<String, StringBuilder> byUser = new HashMap<>();

    public <T> void add(Key<T> key, T value) {
        forAll.append(key.line(value));
    }

    /** Adds a record that only one user can read. */
    public <T> void addFor(String user, Key<T> key, T value) {
        byUser.computeIfAbsent(user, _ -> new StringBuilder()).append(key.line(value));
    }

    /** Users' records come in the order of their keys' names, which tells nothing. */
    byte[] toBytes(UserKeys keys) throws IOException {
        List<String> encrypted = new ArrayList<>();
        for (Map.Entry<String, StringBuilder> each : byUser.entrySet()) {
            keys.getOrCreate(each.getKey())
                    .ifPresent(key -> encrypted.add(
                            Key.encrypted(key).line(key.encrypt(each.getValue().toString()))));
        }
        Collections.sort(encrypted);
        return (forAll + String.join("", encrypted) + "\n").getBytes(ISO_8859_1);
    }
}
