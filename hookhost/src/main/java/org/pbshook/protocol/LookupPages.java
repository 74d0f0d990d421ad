package org.pbshook.protocol;

import java.util.List;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** The other end of a {@link RemoteCluster}: hands out each answer a page at a time. */
public final class LookupPages {
    private static final int PAGE_SIZE = 500;

    private List<PbsObject> unsent = List.of();

    public Message.Found first(Message.Lookup lookup, Cluster cluster) {
        try {
            unsent = lookup.name().isEmpty() && lookup.kind() != ObjectKind.SERVER
                    ? cluster.list(lookup.kind(), lookup.queue())
                    : cluster.find(lookup.kind(), lookup.name()).stream().toList();
            return next();
        } catch (ClusterException e) {
            return new Message.Found(List.of(), false, e.getMessage());
        }
    }

    public Message.Found next() {
        List<PbsObject> page = unsent.subList(0, Math.min(PAGE_SIZE, unsent.size()));
        unsent = unsent.subList(page.size(), unsent.size());
        return new Message.Found(page, !unsent.isEmpty(), null);
    }
}
