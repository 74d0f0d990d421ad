package org.pbshook.daemon.publish;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.allocations.Balance;
import org.pbshook.allocations.Members;
import org.pbshook.posix.UserDatabase;
import org.pbshook.published.Key;
import org.pbshook.published.RecordWriter;

/** The balances of projects. */
final class AllocationRecords {
    private final UserDatabase accounts;

    /** The users in each Unix group, which can take a directory server long to say. */
    private final Map<String, List<String>> usersByGroup = new HashMap<>();

    private @Nullable Map<Long, List<String>> usersByPrimaryGroup;

    AllocationRecords(UserDatabase accounts) {
        this.accounts = accounts;
    }

    /** @param isPrivate whether users may see only the projects that they may charge */
    RecordWriter of(List<Balance> balances, boolean isPrivate) {
        RecordWriter records = new RecordWriter();
        List<Balance> forAll = new ArrayList<>();
        Map<String, List<Balance>> byUser = new TreeMap<>();
        for (Balance balance : balances) {
            Members members = new Members(balance.members());
            if (!isPrivate || members.isAnyone()) {
                forAll.add(balance);
            } else {
                Stream.concat(
                                members.users().stream(),
                                members.groups().stream().flatMap(group -> usersIn(group).stream()))
                        .distinct()
                        .forEach(user -> byUser.computeIfAbsent(user, _ -> new ArrayList<>())
                                .add(balance));
            }
        }
        records.add(Key.projects(), new Key.Projects(forAll));
        byUser.forEach((user, own) -> records.addFor(user, Key.projectsOf(user), new Key.Projects(own)));
        return records;
    }

    private List<String> usersIn(String name) {
        return usersByGroup.computeIfAbsent(
                name,
                _ -> accounts.group(name).stream()
                        .flatMap(group ->
                                Stream.concat(group.members().stream(), withPrimaryGroup(group.gid()).stream()))
                        .toList());
    }

    private List<String> withPrimaryGroup(long gid) {
        if (usersByPrimaryGroup == null) {
            usersByPrimaryGroup = accounts.users().stream()
                    .collect(Collectors.groupingBy(
                            UserDatabase.User::gid, Collectors.mapping(UserDatabase.User::name, Collectors.toList())));
        }
        return usersByPrimaryGroup.getOrDefault(gid, List.of());
    }
}
