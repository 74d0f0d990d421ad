package org.pbshook.model;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A job, reservation, queue, vnode or server at one moment. Its map must not be modified.
 *
 * @param attributes the attributes that are set, as text. A resource's key is {@code Resource_List.mem}, a variable's
 *     {@code Variable_List.HOME} (see {@link Variables}). Times are seconds since the epoch; states and flags have
 *     either spelling of {@link StateCodes}. An empty value is one that a hook has unset.
 */
public record PbsObject(ObjectKind kind, String name, Map<String, String> attributes) {
    /** An object of which only the name is known. */
    public static PbsObject stub(ObjectKind kind, String name) {
        return new PbsObject(kind, name, Map.of());
    }

    /** An equal object that takes less memory, for long lists. */
    public PbsObject packed() {
        return new PbsObject(kind, name, new PackedMap(attributes));
    }

    public Optional<String> get(String key) {
        return Optional.ofNullable(attributes.get(key));
    }

    /** The entries of a resource list or of {@code Variable_List}, by their own names. */
    public Map<String, String> entries(String attribute) {
        String prefix = attribute + ".";
        Map<String, String> entries = new LinkedHashMap<>();
        attributes.forEach((key, value) -> {
            if (key.startsWith(prefix)) {
                entries.put(key.substring(prefix.length()), value);
            }
        });
        return entries;
    }

    /** This object after those of the changes that concern it. */
    public PbsObject with(List<Change> changes) {
        if (changes.isEmpty()) {
            return this;
        }
        Map<String, String> changed = new LinkedHashMap<>(attributes);
        for (Change change : changes) {
            if (change.kind() == kind && change.object().equals(name)) {
                changed.compute(change.key(), (_, _) -> change.after());
            }
        }
        return new PbsObject(kind, name, changed);
    }
}
