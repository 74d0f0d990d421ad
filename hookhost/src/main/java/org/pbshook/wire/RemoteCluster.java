package org.pbshook.wire;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ServerFacts;

/** The cluster at the other end of a link, for the length of one event. It asks each question once. */
public final class RemoteCluster implements Cluster {
    private final Link link;
    private final ServerFacts facts;
    private final Map<Message.Lookup, List<PbsObject>> answers = new HashMap<>();

    public RemoteCluster(Link link, ServerFacts facts) {
        this.link = link;
        this.facts = facts;
    }

    /** The other end's part. */
    public static Message.Found answer(Message.Lookup lookup, Cluster cluster) {
        try {
            return new Message.Found(
                    lookup.name().isEmpty() && lookup.kind() != ObjectKind.SERVER
                            ? cluster.list(lookup.kind(), lookup.queue())
                            : cluster.find(lookup.kind(), lookup.name()).stream()
                                    .toList(),
                    null);
        } catch (ClusterException e) {
            return new Message.Found(List.of(), e.getMessage());
        }
    }

    @Override
    public ServerFacts facts() {
        return facts;
    }

    @Override
    public Optional<PbsObject> find(ObjectKind kind, String name) {
        return ask(new Message.Lookup(kind, name, "")).stream().findFirst();
    }

    @Override
    public List<PbsObject> list(ObjectKind kind, String queue) {
        return ask(new Message.Lookup(kind, "", queue));
    }

    private synchronized List<PbsObject> ask(Message.Lookup lookup) {
        List<PbsObject> known = answers.get(lookup);
        if (known != null) {
            return known;
        }
        Message.Found found;
        try {
            found = link.ask(lookup, Message.Found.class);
        } catch (IOException e) {
            throw new ClusterException("the connection to the server was lost: " + e, e);
        }
        if (found.error() != null) {
            throw new ClusterException(found.error());
        }
        answers.put(lookup, found.objects());
        if (lookup.name().isEmpty()) {
            found.objects()
                    .forEach(each -> answers.put(new Message.Lookup(each.kind(), each.name(), ""), List.of(each)));
        }
        return found.objects();
    }
}
