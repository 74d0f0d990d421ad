package org.pbshook.chunks;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;

/** An execution queue that a job may end up in, and its server. The queue's settings come before the server's. */
public record Destination(PbsObject queue, PbsObject server) {
    /**
     * A queue itself, or the execution queues that it routes to, in the order in which they are tried. None if the queue
     * does not exist, or routes only to other servers.
     *
     * @param queue as a job names it; empty for the default queue
     */
    public static List<Destination> of(String queue, Cluster cluster) {
        PbsObject server = cluster.findCached(ObjectKind.SERVER, "").orElseThrow();
        String name = queue.split("@", -1)[0];
        List<Destination> found = new ArrayList<>();
        executionQueuesBehind(name.isEmpty() ? server.get("default_queue").orElse("") : name, cluster, new HashSet<>())
                .forEach(each -> found.add(new Destination(each, server)));
        return found;
    }

    private static List<PbsObject> executionQueuesBehind(String name, Cluster cluster, Set<String> seen) {
        Optional<PbsObject> queue =
                name.isEmpty() || !seen.add(name) ? Optional.empty() : cluster.findCached(ObjectKind.QUEUE, name);
        if (queue.isEmpty() || !isRouting(queue.get())) {
            return queue.stream().toList();
        }
        List<PbsObject> found = new ArrayList<>();
        for (String next : queue.get().get("route_destinations").orElse("").split(",")) {
            String[] parts = next.strip().split("@", 2);
            if (parts.length == 1
                    || parts[1].split("[.:]", -1)[0].equals(cluster.facts().host())) {
                found.addAll(executionQueuesBehind(parts[0], cluster, seen));
            }
        }
        return found;
    }

    public static boolean isRouting(PbsObject queue) {
        return StateCodes.toWord(ValueType.QUEUE_TYPE, queue.get("queue_type").orElse(""))
                .equalsIgnoreCase("Route");
    }

    /** The queue's value of a setting, or else the server's. */
    public Optional<String> setting(String key) {
        return queue.get(key).or(() -> server.get(key));
    }

    public ServerDefaults defaults() {
        return new ServerDefaults(queue::entries, server::entries);
    }
}
