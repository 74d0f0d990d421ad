package org.pbshook.script;

import static org.pbshook.script.ScriptError.Kind.RUNTIME;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.pbshook.model.CachedCluster;
import org.pbshook.model.CachedList;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/**
 * Lets a binding keep its wrappers of all jobs, queues or vnodes from one run to the next, with the values that they
 * have read. A scan then costs no call into Java.
 */
public final class CachedListApi {
    private final ScriptApi api;

    CachedListApi(ScriptApi api) {
        this.api = api;
    }

    /** The version of the cached list of this kind; zero if this run cannot use one. */
    public long version(String kind) {
        return api.guarded(() -> api.cluster()
                .cachedList(ObjectKind.named(kind))
                .map(CachedList::version)
                .orElse(0L));
    }

    /** The edits that bring a binding's copy from that version to the current one. */
    public List<ListEdit> edits(String kindName, long version) {
        CachedList cachedList = api.guarded(
                () -> api.cluster().cachedList(ObjectKind.named(kindName)).orElseThrow());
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
        return new HookObject(
                kind,
                HookObject.Access.ofStored(kind),
                name -> isCached.test(name) ? cached : findWith(kind, cached.name(), name),
                isCached);
    }

    /** Wraps the result of a look-up. A cache gives only the name, and each attribute when it is read. */
    HookObject wrapFound(PbsObject found) {
        ObjectKind kind = found.kind();
        boolean complete = !(api.cluster() instanceof CachedCluster);
        return new HookObject(
                kind,
                HookObject.Access.ofStored(kind),
                name -> complete || name.equals(kind.nameAttribute()) ? found : findWith(kind, found.name(), name),
                null);
    }

    /** The server itself. Nothing is fetched until an attribute is read, since most hooks only want its methods. */
    HookObject server() {
        return new HookObject(
                ObjectKind.SERVER, HookObject.Access.READ_ONLY, name -> findWith(ObjectKind.SERVER, "", name), null);
    }

    private PbsObject findWith(ObjectKind kind, String name, String attribute) {
        return api.guarded(
                () -> api.cluster().findWith(kind, name, attribute).orElseThrow(() -> RUNTIME.of("%s is gone", name)));
    }
}
