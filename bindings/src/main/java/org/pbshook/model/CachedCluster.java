package org.pbshook.model;

import java.util.List;
import java.util.Optional;

/** A cluster whose subclass supplies cached lists. Every other request goes to the cluster that it wraps. */
public abstract class CachedCluster implements Cluster {
    public final Cluster whole;

    public CachedCluster(Cluster whole) {
        this.whole = whole;
    }

    @Override
    public final ServerFacts facts() {
        return whole.facts();
    }

    @Override
    public final Optional<PbsObject> find(ObjectKind kind, String name) {
        return whole.find(kind, name);
    }

    @Override
    public final List<PbsObject> list(ObjectKind kind, String queue) {
        return whole.list(kind, queue);
    }
}
