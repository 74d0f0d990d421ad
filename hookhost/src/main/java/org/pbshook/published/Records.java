package org.pbshook.published;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pbshook.format.Json;

/** The records of one file that this process may read. Only those that are asked for are parsed. */
public final class Records {
    private final List<String> texts = new ArrayList<>();

    private Records(String text) {
        texts.add(text);
    }

    static Records of(String text, Collection<String> users, UserKeys keys) throws IOException {
        Records records = new Records(text);
        for (String user : Set.copyOf(users)) {
            Optional<UserKey> key = keys.find(user);
            if (key.isPresent()) {
                records.find(Key.encrypted(key.get())).map(key.get()::decrypt).ifPresent(records.texts::addFirst);
            }
        }
        return records;
    }

    public <T> Optional<T> find(Key<T> key) throws IOException {
        String prefix = key.linePrefix();
        for (String text : texts) {
            int start = text.indexOf(prefix);
            if (start >= 0) {
                int end = text.indexOf('\n', start + 1);
                String value = text.substring(start + prefix.length(), (end < 0 ? text.length() : end) - 1);
                return Optional.of(Json.MAPPER.readValue(value, key.type()));
            }
        }
        return Optional.empty();
    }
}
