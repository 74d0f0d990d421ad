package org.pbshook.allocations;

import java.io.IOException;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * An administrator's changes to grants and members. Each returns its entry in the history, or nothing if its key shows
 * that it was made before. Each throws {@link IllegalArgumentException} for a bad request, and then changes nothing.
 */
public record Grants(AllocationStore store) {
    /** @param origin its reason stands in if the grant has none. Its key is not used. */
    public Optional<History.Entry> add(NewGrant grant, Origin origin) throws IOException {
        return store.durably(() -> {
            Predicate<History.Change> isSame = earlier -> earlier.kind() == History.Kind.GRANT
                    && earlier.project().equals(grant.project())
                    && earlier.amount() == grant.amount();
            if (store.history().isRepeat(grant.key(), isSame)) {
                return Optional.empty();
            }
            Projects projects = store.projects();
            Members members =
                    projects.find(grant.project()).map(Project::members).orElse(Members.ANYONE);
            projects.setMembers(grant.project(), members.plus(grant.members()));
            Grant added = new Grant(projects.nextGrantId(), grant.project(), grant.amount(), 0, grant.validity());
            String detail = grant.validity() + (grant.members().isAnyone() ? "" : ", members " + grant.members());
            return save(
                    added,
                    History.Kind.GRANT,
                    grant.amount(),
                    detail,
                    new Origin(
                            origin.time(),
                            origin.author(),
                            grant.why().isEmpty() ? origin.why() : grant.why(),
                            grant.key()));
        });
    }

    /** @param more negative to take hours away */
    public Optional<History.Entry> adjust(long id, long more, UnaryOperator<Validity> days, Origin origin)
            throws IOException {
        return store.durably(() -> {
            Grant old = store.projects()
                    .grant(id)
                    .orElseThrow(() -> new IllegalArgumentException(
                            "there is no grant %d; pbshook allocation list --grants shows their numbers"
                                    .formatted(id)));
            Predicate<History.Change> isSame = earlier ->
                    earlier.kind() == History.Kind.ADJUST && earlier.grant() == id && earlier.amount() == more;
            if (store.history().isRepeat(origin.key(), isSame)) {
                return Optional.empty();
            }
            if (-more > old.left()) {
                throw new IllegalArgumentException("grant %d has only %s unspent hours, so %s cannot be taken away"
                        .formatted(id, Hours.format(old.left()), Hours.format(-more)));
            }
            if (old.amount() + more > Hours.MAX_GRANT) {
                throw new IllegalArgumentException(
                        "a grant holds at most %s hours".formatted(Hours.format(Hours.MAX_GRANT)));
            }
            Grant changed = new Grant(id, old.project(), old.amount() + more, old.spent(), days.apply(old.validity()));
            String detail = "now %s hours %s".formatted(Hours.format(changed.amount()), changed.validity());
            return save(changed, History.Kind.ADJUST, more, detail, origin);
        });
    }

    /** Empty if the members stay as they are. */
    public Optional<History.Entry> changeMembers(String project, UnaryOperator<Members> change, Origin origin)
            throws IOException {
        return store.durably(() -> {
            Members old = store.projects().require(project).members();
            Members members = change.apply(old);
            if (members.equals(old)) {
                return Optional.empty();
            }
            store.projects().setMembers(project, members);
            String detail = "%s, before: %s".formatted(members, old);
            return Optional.of(store.history()
                    .add(new History.Change(project, History.Kind.MEMBERS, 0, 0, "", "", detail), origin));
        });
    }

    private Optional<History.Entry> save(Grant grant, History.Kind kind, long more, String detail, Origin origin)
            throws IOException {
        store.projects().put(grant);
        store.payments().payDebt(grant.project(), origin.day());
        return Optional.of(store.history()
                .add(new History.Change(grant.project(), kind, more, grant.id(), "", "", detail), origin));
    }
}
