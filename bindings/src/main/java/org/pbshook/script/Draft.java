package org.pbshook.script;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Change;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Variables;

/** An object in a hook's hands: what the server gave, under what the hook has assigned. The faces wrap it. */
public final class Draft {
    enum Access {
        /** A stored object, which takes no assignment. */
        READ_ONLY,
        /** Takes the assignments that the event allows, and they reach the server. */
        TRACKED,
        /** Takes them too, but they are lost, as they are in PBS. */
        LOOSE
    }

    final ObjectKind kind;
    final Access access;
    private final Supplier<PbsObject> source;
    private @Nullable PbsObject object;
    private Map<String, @Nullable String> assigned = Map.of();

    Draft(PbsObject object, Access access) {
        this.kind = object.kind();
        this.access = access;
        this.source = () -> object;
    }

    /** A stored object that is fetched when it is first read. */
    Draft(ObjectKind kind, Supplier<PbsObject> source) {
        this.kind = kind;
        this.access = Access.READ_ONLY;
        this.source = source;
    }

    public String kind() {
        return kind.toString();
    }

    public String name() {
        return object().name();
    }

    /** Whether it is more than a name. PBS hands out one Python object for each such queue, and for the server. */
    public boolean isStored() {
        return access == Access.READ_ONLY;
    }

    @Nullable
    String get(String key) {
        return assigned.containsKey(key)
                ? assigned.get(key)
                : object().attributes().get(key);
    }

    Map<String, String> entries(String attribute) {
        return object().with(changes()).entries(attribute);
    }

    void put(String key, @Nullable String text) {
        if (assigned.isEmpty()) {
            assigned = new LinkedHashMap<>();
        }
        assigned.put(key, text);
    }

    /** An attribute assigned its own value still counts: PBS treats it as set by the hook. */
    List<Change> changes() {
        List<Change> changes = new ArrayList<>();
        assigned.forEach((key, after) -> {
            String before = object().attributes().get(key);
            if (!key.startsWith(Variables.ATTRIBUTE) || !Objects.equals(before, after)) {
                changes.add(new Change(kind, name(), key, before, after));
            }
        });
        return changes;
    }

    private PbsObject object() {
        if (object == null) {
            object = source.get();
        }
        return object;
    }
}
