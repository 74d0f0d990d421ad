package org.pbshook.view;

import java.util.List;
import java.util.Optional;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ServerFacts;

/** Adds rosters to a cluster, which answers everything else. */
abstract class Overlay implements Cluster {
    final Cluster whole;

    Overlay(Cluster whole) {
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
