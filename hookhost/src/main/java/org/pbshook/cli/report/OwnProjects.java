package org.pbshook.cli.report;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.pbshook.allocations.Balance;
import org.pbshook.allocations.GroupMembership;
import org.pbshook.allocations.Members;
import org.pbshook.posix.UserDatabase;
import org.pbshook.published.Key;
import org.pbshook.published.Records;

/**
 * The projects that {@code pbshook share} shows.
 *
 * @param omitted how many projects that are open to everyone are left out, since they are too many
 */
public record OwnProjects(List<Balance> balances, int omitted) {
    private static final int MAX_OPEN = 20;

    /** @param named a project, or else a user; empty for the projects of the user who asks */
    public static OwnProjects read(Records records, String user, Optional<String> named, UserDatabase accounts)
            throws IOException {
        String member = named.orElse(user);
        SortedMap<String, Balance> visible = new TreeMap<>();
        for (Key<Key.Projects> key : List.of(Key.projects(), Key.projectsOf(user), Key.projectsOf(member))) {
            records.find(key).ifPresent(found -> found.balances().forEach(each -> visible.put(each.project(), each)));
        }
        if (named.isPresent() && visible.containsKey(member)) {
            return new OwnProjects(List.of(visible.get(member)), 0);
        }
        if (visible.isEmpty() || (named.isPresent() && accounts.user(member).isEmpty())) {
            return new OwnProjects(List.of(), 0);
        }
        Set<String> groups = GroupMembership.groupsOf(member, accounts);
        int open = (int) visible.values().stream()
                .filter(each -> each.members().isEmpty())
                .count();
        List<Balance> own = new ArrayList<>();
        for (Balance balance : visible.values()) {
            Members members = new Members(balance.members());
            if (members.isAnyone() ? open <= MAX_OPEN : members.admits(member, (_, group) -> groups.contains(group))) {
                own.add(balance);
            }
        }
        return new OwnProjects(own, open <= MAX_OPEN ? 0 : open);
    }

    public boolean isEmpty() {
        return balances.isEmpty() && omitted == 0;
    }

    public String asText() {
        return (balances.isEmpty()
                        ? ""
                        : "Allocations, in cpu-hours:\n"
                                + AllocationTables.ofBalances(balances).asText())
                + (omitted == 0
                        ? ""
                        : "%d projects are open to everyone. See one with: pbshook share PROJECT\n".formatted(omitted));
    }
}
