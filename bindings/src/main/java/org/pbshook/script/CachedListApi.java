package org.pbshook.script;

import static org.pbshook.script.ScriptError.Kind.RUNTIME;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.pbshook.model.CachedList;
import org.pbshook.model.Cluster;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/**
 * Lets a face keep its wrappers of all jobs, queues or vnodes from one run to the next, with the values that they have
 * read. A scan then costs no call into Java.
 */
public final class CachedListApi {
    /** Once a run has asked for this share of a roster's objects one by one, it gets the rest at once. */
    private static final int ONE_BY_ONE = 4;

    private final ScriptApi api;

    CachedListApi(ScriptApi api) {
        this.api = api;
    }

    /** Zero if this run cannot use a roster of this kind. */
    public long version(String kind) {
        return api.guarded(
                () -> roster(ObjectKind.named(kind)).map(CachedList::version).orElse(0L));
    }

    /** What brings a face's copy from that version to the current one. */
    public List<ListEdit> edits(String kindName, long version) {
        CachedList cachedList =
                api.guarded(() -> roster(ObjectKind.named(kindName)).orElseThrow());
        return cachedList.since(version).stream()
                .map(splice -> new ListEdit(
                        splice.index(),
                        splice.removed(),
                        splice.added().stream()
                                .map(kept -> draft(kept, cachedList))
                                .toList()))
                .toList();
    }

    private HookObject draft(PbsObject kept, CachedList cachedList) {
        ObjectKind kind = kept.kind();
        Predicate<String> lasts =
                attribute -> cachedList.holds(kept, attribute) || attribute.equals(kind.nameAttribute());
        HookObject.Access access = kind == ObjectKind.VNODE ? HookObject.Access.LOOSE : HookObject.Access.READ_ONLY;
        return new HookObject(kind, access, name -> lasts.test(name) ? kept : whole(kept, cachedList), lasts);
    }

    /** The server itself. Nothing is fetched until an attribute is read, since most hooks only want its methods. */
    HookObject server() {
        return new HookObject(ObjectKind.SERVER, HookObject.Access.READ_ONLY, this::serverWith, null);
    }

    private PbsObject serverWith(String attribute) {
        return api.guarded(() -> roster(ObjectKind.SERVER)
                .filter(cachedList -> cachedList.holds(attribute))
                .map(cachedList -> cachedList.objects().getFirst())
                .or(() -> cluster().find(ObjectKind.SERVER, ""))
                .orElseThrow());
    }

    private Optional<CachedList> roster(ObjectKind kind) {
        // A runjob hook can assign to vnodes, so it needs its own.
        boolean writable =
                kind == ObjectKind.VNODE && api.run().invocation.event().type() == EventType.RUNJOB;
        return writable ? Optional.empty() : cluster().roster(kind);
    }

    private PbsObject whole(PbsObject kept, CachedList cachedList) {
        return api.guarded(() -> {
            var asked = api.run().askedOneByOne;
            if (asked.add(kept.kind() + kept.name()) && asked.size() > cachedList.size() / ONE_BY_ONE + ONE_BY_ONE) {
                cluster().list(kept.kind(), "");
            }
            return cluster().find(kept.kind(), kept.name()).orElseThrow(() -> RUNTIME.of("%s is gone", kept.name()));
        });
    }

    private Cluster cluster() {
        return api.run().invocation.cluster();
    }
}
