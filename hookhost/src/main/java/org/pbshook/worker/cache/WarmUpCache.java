package org.pbshook.worker.cache;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.CachedCluster;
import org.pbshook.model.CachedList;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ObjectTable;
import org.pbshook.model.PbsObject;

/** A cache of a cluster that never changes, for warming up. */
public final class WarmUpCache {
    private final Map<ObjectKind, ObjectTable> tables = new EnumMap<>(ObjectKind.class);

    /** The cluster for one event. It fetches and replaces a job, as real events do. */
    public Cluster forEvent(Cluster uncached) {
        ObjectTable jobs = tables.get(ObjectKind.JOB);
        if (jobs != null) {
            PbsObject job = version(uncached.find(ObjectKind.JOB, "any").orElseThrow());
            jobs.remove(job.name());
            jobs.put(job);
        }
        return new CachedCluster(uncached) {
            @Override
            public Optional<CachedList> cachedList(ObjectKind kind) {
                return Optional.of(tables.computeIfAbsent(kind, _ -> {
                    ObjectTable table = Versions.newTable(kind);
                    table.replaceAll(delegate.list(kind, "").stream()
                            .map(WarmUpCache::version)
                            .toList());
                    return table;
                }));
            }
        };
    }

    private static PbsObject version(PbsObject object) {
        return Versions.fromForwarder(object, object.kind().attributes().keySet());
    }
}
