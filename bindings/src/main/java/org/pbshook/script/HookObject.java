package org.pbshook.script;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Change;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Variables;

/** An object in a hook's hands: what the server gave, under what the hook has assigned. The faces wrap it. */
public final class HookObject {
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
    /** Gives a version of the object that has the attribute, if it is set. */
    private final Function<String, PbsObject> source;
    /** For an object from a roster, which outlives the run: the attributes that do too. */
    private final @Nullable Predicate<String> lasting;

    private Map<String, @Nullable String> assigned = Map.of();

    HookObject(PbsObject object, Access access) {
        this(object.kind(), access, _ -> object, null);
    }

    HookObject(
            ObjectKind kind, Access access, Function<String, PbsObject> source, @Nullable Predicate<String> lasting) {
        this.kind = kind;
        this.access = access;
        this.source = source;
        this.lasting = lasting;
    }

    public String kind() {
        return kind.toString();
    }

    public String name() {
        return source.apply(kind.nameAttribute()).name();
    }

    /** Whether it is more than a name. PBS hands out one Python object for each such queue, and for the server. */
    public boolean isStored() {
        return access == Access.READ_ONLY;
    }

    /** Whether a face that has read this attribute must read it again in the next run. */
    public boolean expires(String attribute) {
        return lasting != null && !lasting.test(attribute);
    }

    /** Whether this attribute stays as it is for as long as the object is in its roster. */
    public boolean lasts(String attribute) {
        return lasting != null && lasting.test(attribute);
    }

    @Nullable
    String get(String attribute) {
        return get(attribute, attribute);
    }

    @Nullable
    String get(String attribute, String key) {
        return assigned.containsKey(key)
                ? assigned.get(key)
                : source.apply(attribute).attributes().get(key);
    }

    Map<String, String> entries(String attribute) {
        return source.apply(attribute).with(changes()).entries(attribute);
    }

    void put(String key, @Nullable String text) {
        if (lasting != null) {
            throw ScriptError.Kind.BAD_ATTRIBUTE_VALUE.of("attribute '%s' is part of a readonly object", key);
        }
        if (assigned.isEmpty()) {
            assigned = new LinkedHashMap<>();
        }
        assigned.put(key, text);
    }

    /** An attribute assigned its own value still counts: PBS treats it as set by the hook. */
    List<Change> changes() {
        List<Change> changes = new ArrayList<>();
        assigned.forEach((key, after) -> {
            String before = source.apply(key).attributes().get(key);
            if (!key.startsWith(Variables.ATTRIBUTE) || !Objects.equals(before, after)) {
                changes.add(new Change(kind, name(), key, before, after));
            }
        });
        return changes;
    }
}
