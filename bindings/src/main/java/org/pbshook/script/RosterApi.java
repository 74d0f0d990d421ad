package org.pbshook.script;

import static org.pbshook.script.ScriptError.Kind.RUNTIME;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.pbshook.model.Cluster;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Roster;

/**
 * Lets a face keep its wrappers of all jobs, queues or vnodes from one run to the next, with the values that they have
 * read. A scan then costs no call into Java.
 */
public final class RosterApi {
    /** Once a run has asked for this share of a roster's objects one by one, it gets the rest at once. */
    private static final int ONE_BY_ONE = 4;

    private final Bridge bridge;

    RosterApi(Bridge bridge) {
        this.bridge = bridge;
    }

    /** Zero if this run cannot use a roster of this kind. */
    public long version(String kind) {
        return bridge.guarded(
                () -> roster(ObjectKind.named(kind)).map(Roster::version).orElse(0L));
    }

    /** What brings a face's copy from that version to the current one. */
    public List<Edit> edits(String kindName, long version) {
        Roster roster = bridge.guarded(() -> roster(ObjectKind.named(kindName)).orElseThrow());
        return roster.since(version).stream()
                .map(splice -> new Edit(
                        splice.index(),
                        splice.removed(),
                        splice.added().stream().map(kept -> draft(kept, roster)).toList()))
                .toList();
    }

    private Draft draft(PbsObject kept, Roster roster) {
        ObjectKind kind = kept.kind();
        Predicate<String> lasts = attribute -> roster.holds(kept, attribute) || attribute.equals(kind.nameAttribute());
        Draft.Access access = kind == ObjectKind.VNODE ? Draft.Access.LOOSE : Draft.Access.READ_ONLY;
        return new Draft(kind, access, name -> lasts.test(name) ? kept : whole(kept, roster), lasts);
    }

    /** The server itself. Nothing is fetched until an attribute is read, since most hooks only want its methods. */
    Draft server() {
        return new Draft(ObjectKind.SERVER, Draft.Access.READ_ONLY, this::serverWith, null);
    }

    private PbsObject serverWith(String attribute) {
        return bridge.guarded(() -> roster(ObjectKind.SERVER)
                .filter(roster -> roster.holds(attribute))
                .map(roster -> roster.objects().getFirst())
                .or(() -> cluster().find(ObjectKind.SERVER, ""))
                .orElseThrow());
    }

    private Optional<Roster> roster(ObjectKind kind) {
        // A runjob hook can assign to vnodes, so it needs its own.
        boolean writable =
                kind == ObjectKind.VNODE && bridge.run().invocation.event().type() == EventType.RUNJOB;
        return writable ? Optional.empty() : cluster().roster(kind);
    }

    private PbsObject whole(PbsObject kept, Roster roster) {
        return bridge.guarded(() -> {
            var asked = bridge.run().askedOneByOne;
            if (asked.add(kept.kind() + kept.name()) && asked.size() > roster.size() / ONE_BY_ONE + ONE_BY_ONE) {
                cluster().list(kept.kind(), "");
            }
            return cluster().find(kept.kind(), kept.name()).orElseThrow(() -> RUNTIME.of("%s is gone", kept.name()));
        });
    }

    private Cluster cluster() {
        return bridge.run().invocation.cluster();
    }
}
