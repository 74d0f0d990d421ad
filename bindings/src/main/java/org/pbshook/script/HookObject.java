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

/**
 * A PBS object as one hook sees it: the server's values, overlaid with the hook's assignments. The bindings wrap it.
 */
public final class HookObject {
    enum Access {
        /** A stored object, which takes no assignment. */
        READ_ONLY,
        /** Takes the assignments that the event allows, and they reach the server. */
        TRACKED,
        /** Takes the same assignments, but they never reach the server. PBS loses them too. */
        UNTRACKED,
        /** A vnode that a hook has looked up. Assignments to it reach the server only in a runjob event. */
        STORED_VNODE;

        static Access ofStored(ObjectKind kind) {
            return kind == ObjectKind.VNODE ? STORED_VNODE : READ_ONLY;
        }
    }

    final ObjectKind kind;
    final Access access;
    /** Gives a version of the object that has the attribute, if it is set. */
    private Function<String, PbsObject> source;
    /** For an object from a cached list, which outlives the run: which attributes stay valid between runs. */
    private final @Nullable Predicate<String> cachedAttributes;

    private Map<String, @Nullable String> assigned = Map.of();

    HookObject(PbsObject object, Access access) {
        this(object.kind(), access, _ -> object, null);
    }

    HookObject(
            ObjectKind kind,
            Access access,
            Function<String, PbsObject> source,
            @Nullable Predicate<String> cachedAttributes) {
        this.kind = kind;
        this.access = access;
        this.source = source;
        this.cachedAttributes = cachedAttributes;
    }

    public String kind() {
        return kind.toString();
    }

    public String name() {
        return source.apply(kind.nameAttribute()).name();
    }

    /**
     * Whether this is a stored object, and not only a name. PBS hands out one Python object for each stored queue, and
     * one for the server.
     */
    public boolean isStored() {
        return access == Access.READ_ONLY;
    }

    /** Whether the object outlives the event, and a binding that has read this attribute must then read it again. */
    public boolean expires(String attribute) {
        // A scan of reservations does not bring the queues up to date, since most such scans never look at one.
        boolean isQueueOfResv = kind == ObjectKind.RESV && attribute.equals("queue");
        return cachedAttributes != null && (isQueueOfResv || !cachedAttributes.test(attribute));
    }

    boolean isInCachedList() {
        return cachedAttributes != null;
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
        if (assigned.isEmpty()) {
            assigned = new LinkedHashMap<>();
        }
        assigned.put(key, text);
    }

    /** Makes the assignments part of the object, as the next hook of the chain sees it. */
    void commit() {
        PbsObject changed = source.apply(kind.nameAttribute()).with(changes());
        source = _ -> changed;
        assigned = Map.of();
    }

    /** An attribute assigned its own value still counts: PBS treats it as set by the hook. */
    List<Change> changes() {
        List<Change> changes = new ArrayList<>();
        assigned.forEach((key, after) -> {
            String before = source.apply(Change.attributeOf(key)).attributes().get(key);
            if (!key.startsWith(Variables.ATTRIBUTE) || !Objects.equals(before, after)) {
                changes.add(new Change(kind, name(), key, before, after));
            }
        });
        return changes;
    }
}
