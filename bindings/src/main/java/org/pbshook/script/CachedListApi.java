package org.pbshook.script;

import static org.pbshook.script.ScriptError.Kind.RUNTIME;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.pbshook.model.CachedList;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/**
 * Lets a binding keep its wrappers of all jobs, queues or vnodes from one run to the next, with the values that they
 * have read. A scan then costs no call into Java.
 */
public final class CachedListApi {
    /**
     * Once a run has fetched about one in this many of a list's objects singly, the rest are fetched in one request.
     */
    private static final int SINGLE_FETCH_DIVISOR = 4;

    private final ScriptApi api;

    CachedListApi(ScriptApi api) {
        this.api = api;
    }

    /** The version of the cached list of this kind; zero if this run cannot use one. */
    public long version(String kind) {
        return api.guarded(() ->
                usableList(ObjectKind.named(kind)).map(CachedList::version).orElse(0L));
    }

    /** The edits that bring a binding's copy from that version to the current one. */
    public List<ListEdit> edits(String kindName, long version) {
        CachedList cachedList =
                api.guarded(() -> usableList(ObjectKind.named(kindName)).orElseThrow());
        List<ListEdit> edits = new ArrayList<>();
        for (CachedList.Splice splice : cachedList.changesSince(version)) {
            Stream<HookObject> added = splice.added().stream().map(cached -> toHookObject(cached, cachedList));
            edits.add(new ListEdit(splice.index(), splice.removed(), added.toList()));
        }
        return edits;
    }

    private HookObject toHookObject(PbsObject cached, CachedList cachedList) {
        ObjectKind kind = cached.kind();
        Predicate<String> isCached =
                attribute -> cachedList.includes(cached, attribute) || attribute.equals(kind.nameAttribute());
        HookObject.Access access = kind == ObjectKind.VNODE ? HookObject.Access.UNTRACKED : HookObject.Access.READ_ONLY;
        return new HookObject(
                kind, access, name -> isCached.test(name) ? cached : fetchComplete(cached, cachedList), isCached);
    }

    /** The server itself. Nothing is fetched until an attribute is read, since most hooks only want its methods. */
    HookObject server() {
        return new HookObject(ObjectKind.SERVER, HookObject.Access.READ_ONLY, this::serverWith, null);
    }

    private PbsObject serverWith(String attribute) {
        return api.guarded(() -> usableList(ObjectKind.SERVER)
                .filter(cachedList -> cachedList.includes(attribute))
                .map(cachedList -> cachedList.objects().getFirst())
                .or(() -> api.cluster().find(ObjectKind.SERVER, ""))
                .orElseThrow());
    }

    private Optional<CachedList> usableList(ObjectKind kind) {
        // A runjob hook can assign to vnodes, so it cannot share the cached ones.
        boolean writable =
                kind == ObjectKind.VNODE && api.run().invocation.event().type() == EventType.RUNJOB;
        return writable ? Optional.empty() : api.cluster().cachedList(kind);
    }

    private PbsObject fetchComplete(PbsObject cached, CachedList cachedList) {
        return api.guarded(() -> {
            var fetched = api.run().fetchedSingly;
            if (fetched.add(cached.kind() + cached.name())
                    && fetched.size() > cachedList.size() / SINGLE_FETCH_DIVISOR + SINGLE_FETCH_DIVISOR) {
                api.cluster().list(cached.kind(), "");
            }
            return api.cluster()
                    .find(cached.kind(), cached.name())
                    .orElseThrow(() -> RUNTIME.of("%s is gone", cached.name()));
        });
    }
}
