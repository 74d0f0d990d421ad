package org.pbshook.protocol;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ServerFacts;

/** The cluster at the other end of a connection, for the length of one event. It asks each question once. */
public final class RemoteCluster implements Cluster {
    private final Connection connection;
    private final ServerFacts facts;
    private final Map<Message.Lookup, List<PbsObject>> answers = new HashMap<>();

    public RemoteCluster(Connection connection, ServerFacts facts) {
        this.connection = connection;
        this.facts = facts;
    }

    /**
     * Unlike a look-up, a fetch is sent again each time.
     *
     * @param shrink is applied to each object as it arrives
     */
    public List<PbsObject> fetch(Message.Fetch fetch, UnaryOperator<PbsObject> shrink) {
        return request(fetch, shrink);
    }

    /** Returns {@link Message.Valid} or {@link Message.Invalid}; or an empty page if the server has given up the event. */
    public Message validate(Message.Validate changes) {
        try {
            return connection.ask(changes, Message.class);
        } catch (IOException e) {
            return new Message.Found(List.of(), false, "the connection to the server was lost: " + e);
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
        List<PbsObject> found = request(lookup, PbsObject::packed);
        answers.put(lookup, found);
        if (lookup.name().isEmpty()) {
            found.forEach(each -> answers.put(new Message.Lookup(each.kind(), each.name(), ""), List.of(each)));
        }
        return found;
    }

    /** Asks for one page, unless the thread's {@link Deadline} has passed. A failure is the page's error. */
    public Message.Found page(Message question) {
        synchronized (connection) {
            try {
                return Deadline.hasCurrentPassed()
                        ? new Message.Found(List.of(), false, "the hook's alarm has rung")
                        : connection.ask(question, Message.Found.class);
            } catch (IOException e) {
                return new Message.Found(List.of(), false, "the connection to the server was lost: " + e);
            }
        }
    }

    private List<PbsObject> request(Message question, UnaryOperator<PbsObject> shrink) {
        List<PbsObject> all = new ArrayList<>();
        synchronized (connection) {
            for (Message next = question; ; next = new Message.More()) {
                Message.Found found = page(next);
                if (found.error() != null) {
                    throw ClusterException.refusal(found.error());
                }
                found.objects().forEach(object -> all.add(shrink.apply(object)));
                if (!found.more()) {
                    return all;
                }
            }
        }
    }
}
