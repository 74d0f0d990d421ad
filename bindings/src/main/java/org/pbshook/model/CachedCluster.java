package org.pbshook.model;

import java.util.List;
import java.util.Optional;

/** A cluster whose subclass supplies cached lists. Every other request goes to the cluster that it wraps. */
public abstract class CachedCluster implements Cluster {
    public final Cluster delegate;

    public CachedCluster(Cluster delegate) {
        this.delegate = delegate;
    }

    @Override
    public final ServerFacts facts() {
        return delegate.facts();
    }

    @Override
    public final Optional<PbsObject> find(ObjectKind kind, String name) {
        return delegate.find(kind, name);
    }

    @Override
    public final List<PbsObject> list(ObjectKind kind, String queue) {
        return delegate.list(kind, queue);
    }
}
