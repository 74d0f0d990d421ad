package org.pbshook.view;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Roster;
import org.pbshook.model.ServerFacts;

/** Rosters of a cluster that never changes, for warming up. Each use fetches and replaces a job, as events do. */
public final class Practice implements Cluster {
    private final Map<ObjectKind, Table> tables = new EnumMap<>(ObjectKind.class);
    private final Cluster whole;

    public Practice(Cluster whole, Optional<Practice> before) {
        this.whole = whole;
        before.ifPresent(practice -> tables.putAll(practice.tables));
        if (tables.containsKey(ObjectKind.JOB)) {
            PbsObject job = FastPath.compact(whole.find(ObjectKind.JOB, "any").orElseThrow());
            tables.get(ObjectKind.JOB).remove(job.name());
            tables.get(ObjectKind.JOB).put(job);
        }
    }

    @Override
    public ServerFacts facts() {
        return whole.facts();
    }

    @Override
    public Optional<PbsObject> find(ObjectKind kind, String name) {
        return whole.find(kind, name);
    }

    @Override
    public List<PbsObject> list(ObjectKind kind, String queue) {
        return whole.list(kind, queue);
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
