package org.pbshook.wire;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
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

    /**
     * Asks afresh each time.
     *
     * @param shrink is applied to each object as it arrives
     */
    public List<PbsObject> fetch(Message.Fetch fetch, UnaryOperator<PbsObject> shrink) {
        return request(fetch, shrink);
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
        List<PbsObject> found = request(lookup, PbsObject::packed);
        answers.put(lookup, found);
        if (lookup.name().isEmpty()) {
            found.forEach(each -> answers.put(new Message.Lookup(each.kind(), each.name(), ""), List.of(each)));
        }
        return found;
    }

    private synchronized List<PbsObject> request(Message question, UnaryOperator<PbsObject> shrink) {
        List<PbsObject> all = new ArrayList<>();
        try {
            for (Message next = question; ; next = new Message.More()) {
                Message.Found found = link.ask(next, Message.Found.class);
                if (found.error() != null) {
                    throw new ClusterException(found.error());
                }
                found.objects().forEach(object -> all.add(shrink.apply(object)));
                if (!found.more()) {
                    return all;
                }
            }
        } catch (IOException e) {
            throw new ClusterException("the connection to the server was lost: " + e, e);
        }
    }
}
