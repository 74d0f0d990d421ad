package org.pbshook.model;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A server's objects as {@code pbs.server()} shows them: a live server, or the sandbox. */
public interface Cluster {
    /** Returns the same instance until the facts change. */
    ServerFacts facts();

    /** Jobs are named in full ({@code 12.head}). The server itself answers to any name. */
    Optional<PbsObject> find(ObjectKind kind, String name);

    /**
     * In the server's order. Jobs include the finished ones that it keeps as history.
     *
     * @param queue limits jobs to one queue; empty for all, and for other kinds
     */
    List<PbsObject> list(ObjectKind kind, String queue);

    /** A cached list of the same objects, if there is one. The list is exact for as long as this cluster is. */
    default Optional<CachedList> cachedList(ObjectKind kind) {
        return Optional.empty();
    }

    /**
     * A version of one object in which this attribute is exact. Other attributes may be missing from it. To learn only
     * whether the object exists, ask for its {@linkplain ObjectKind#nameAttribute() name}.
     */
    default Optional<PbsObject> findWith(ObjectKind kind, String name, String attribute) {
        return find(kind, name);
    }

    /** All objects of a kind, for a caller that reads only attributes that a cached list would have. */
    default List<PbsObject> listCached(ObjectKind kind) {
        return cachedList(kind).map(CachedList::objects).orElseGet(() -> list(kind, ""));
    }

    /** One object, for a caller that reads only attributes that a cached list would have. */
    default Optional<PbsObject> findCached(ObjectKind kind, String name) {
        return cachedList(kind)
                .map(cached ->
                        kind == ObjectKind.SERVER ? cached.objects().stream().findFirst() : cached.find(name))
                .orElseGet(() -> find(kind, name));
    }

    /** How far the cluster's clock is ahead of this machine's. Only a sandbox's can differ. */
    default Duration clockOffset() {
        return Duration.ZERO;
    }
}
