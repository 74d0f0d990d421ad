package org.pbshook.view;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Roster;

/** Rosters of a cluster that never changes, for warming up. */
public final class Practice {
    private final Map<ObjectKind, Table> tables = new EnumMap<>(ObjectKind.class);

    /** The cluster for one event. It fetches and replaces a job, as real events do. */
    public Cluster during(Cluster whole) {
        Table jobs = tables.get(ObjectKind.JOB);
        if (jobs != null) {
            PbsObject job = FastPath.compact(whole.find(ObjectKind.JOB, "any").orElseThrow());
            jobs.remove(job.name());
            jobs.put(job);
        }
        return new Overlay(whole) {
            @Override
            public Optional<Roster> roster(ObjectKind kind) {
                return Optional.of(tables.computeIfAbsent(kind, _ -> {
                    Table table = new Table(kind);
                    table.replaceAll(whole.list(kind, ""));
                    return table;
                }));
            }
        };
    }
}
