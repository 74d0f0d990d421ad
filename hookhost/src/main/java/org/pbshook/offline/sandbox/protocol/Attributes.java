package org.pbshook.offline.sandbox.protocol;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.StateCodes;

/** The mutable attributes of one object. Like PBS, this class ignores the case of names and sorts resources by name. */
public final class Attributes {
    private final TreeMap<String, String> values;
    private @Nullable PbsObject snapshot;

    public Attributes() {
        values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    }

    public Attributes(Attributes original) {
        values = new TreeMap<>(original.values);
    }

    public boolean has(String key) {
        return values.containsKey(key);
    }

    public Optional<String> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    /** Empty if unset. */
    public String text(String key) {
        return values.getOrDefault(key, "");
    }

    public Optional<Long> number(String key) {
        return get(key).map(Long::valueOf);
    }

    public boolean isTrue(String key) {
        return StateCodes.parseBoolean(text(key)).orElse(false);
    }

    /** A copy of one resource list, by resource. */
    public Map<String, String> entries(String attribute) {
        Map<String, String> entries = new LinkedHashMap<>();
        within(attribute).forEach((key, value) -> entries.put(AttributeNames.entry(key), value));
        return entries;
    }

    public void set(String key, Object value) {
        snapshot = null;
        values.put(key, value.toString());
    }

    /** An empty value unsets. */
    public void setOrUnset(String key, String value) {
        if (value.isEmpty()) {
            unset(key);
        } else {
            set(key, value);
        }
    }

    public void setIfAbsent(String key, Object value) {
        if (!has(key)) {
            set(key, value);
        }
    }

    /** Unsets single attributes or whole resource lists. */
    public void unset(String... keys) {
        snapshot = null;
        for (String key : keys) {
            if (values.remove(key) == null) {
                within(key).clear();
            }
        }
    }

    public void replaceWith(Attributes other) {
        snapshot = null;
        values.clear();
        values.putAll(other.values);
    }

    public Map<String, String> toMap() {
        return new LinkedHashMap<>(values);
    }

    /** Returns the same instance until something changes. */
    public PbsObject snapshot(ObjectKind kind, String name) {
        if (snapshot == null) {
            snapshot = new PbsObject(kind, name, toMap());
        }
        return snapshot;
    }

    private SortedMap<String, String> within(String attribute) {
        // The slash is the character after the dot.
        return values.subMap(attribute + ".", attribute + "/");
    }
}
