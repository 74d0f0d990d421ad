package org.pbshook.wire;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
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
        return answer(() -> lookup.name().isEmpty() && lookup.kind() != ObjectKind.SERVER
                ? cluster.list(lookup.kind(), lookup.queue())
                : cluster.find(lookup.kind(), lookup.name()).stream().toList());
    }

    public static Message.Found answer(Supplier<List<PbsObject>> objects) {
        try {
            return new Message.Found(objects.get(), null);
        } catch (ClusterException e) {
            return new Message.Found(List.of(), e.getMessage());
        }
    }

    /** Asks afresh each time. */
    public List<PbsObject> fetch(Message.Fetch fetch) {
        return request(fetch);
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
        List<PbsObject> found = request(lookup);
        answers.put(lookup, found);
        if (lookup.name().isEmpty()) {
            found.forEach(each -> answers.put(new Message.Lookup(each.kind(), each.name(), ""), List.of(each)));
        }
        return found;
    }

    private List<PbsObject> request(Message question) {
        Message.Found found;
        try {
            found = link.ask(question, Message.Found.class);
        } catch (IOException e) {
            throw new ClusterException("the connection to the server was lost: " + e, e);
        }
        if (found.error() != null) {
            throw new ClusterException(found.error());
        }
        return found.objects();
    }
}
