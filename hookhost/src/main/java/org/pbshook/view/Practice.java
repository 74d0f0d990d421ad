package org.pbshook.view;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Roster;

/** Rosters of a cluster that never changes, for warming up. Each use fetches and replaces a job, as events do. */
public final class Practice extends Overlay {
    private final Map<ObjectKind, Table> tables = new EnumMap<>(ObjectKind.class);

    public Practice(Cluster whole, Optional<Practice> before) {
        super(whole);
        before.ifPresent(practice -> tables.putAll(practice.tables));
        if (tables.containsKey(ObjectKind.JOB)) {
            PbsObject job = FastPath.compact(whole.find(ObjectKind.JOB, "any").orElseThrow());
            tables.get(ObjectKind.JOB).remove(job.name());
            tables.get(ObjectKind.JOB).put(job);
        }
    }

    @Override
    public Optional<Roster> roster(ObjectKind kind) {
        return Optional.of(tables.computeIfAbsent(kind, _ -> {
            Table table = new Table(kind);
            table.replaceAll(whole.list(kind, ""));
            return table;
        }));
    }
}
