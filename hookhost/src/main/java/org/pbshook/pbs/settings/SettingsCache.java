package org.pbshook.pbs.settings;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ServerFacts;

/** Asks a cluster once for its server, queues and vnodes, however many checks read them. */
final class SettingsCache implements Cluster {
    private static final List<ObjectKind> CACHED = List.of(ObjectKind.SERVER, ObjectKind.QUEUE, ObjectKind.VNODE);

    private final Cluster cluster;
    private final Map<ObjectKind, List<PbsObject>> objects = new EnumMap<>(ObjectKind.class);

    SettingsCache(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public ServerFacts facts() {
        return cluster.facts();
    }

    @Override
    public Optional<PbsObject> find(ObjectKind kind, String name) {
        return CACHED.contains(kind)
                ? list(kind, "").stream()
                        .filter(object ->
                                kind == ObjectKind.SERVER || object.name().equals(name))
                        .findFirst()
                : cluster.find(kind, name);
    }

    @Override
    public List<PbsObject> list(ObjectKind kind, String queue) {
        return CACHED.contains(kind)
                ? objects.computeIfAbsent(kind, _ -> cluster.list(kind, ""))
                : cluster.list(kind, queue);
    }
}
