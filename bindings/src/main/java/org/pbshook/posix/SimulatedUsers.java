package org.pbshook.posix;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Users who exist only for a rehearsal. To the {@link NameService}, they and their groups hide the system's of the same
 * names.
 *
 * @param groupsByUser the primary one first. A user with none has a group of their own name.
 * @param otherGroups those that exist even without a member
 */
public record SimulatedUsers(Map<String, List<String>> groupsByUser, Set<String> otherGroups) {
    private static final SimulatedUsers NONE = new SimulatedUsers(Map.of(), Set.of());
    private static final ThreadLocal<SimulatedUsers> CURRENT = new InheritableThreadLocal<>();
    /** Ids start where systems have none. */
    private static final long FIRST_ID = 2_100_000_000L;

    /** Makes them known to this thread, and to those that it starts, for the length of some work. */
    public <T> T during(Supplier<T> work) {
        SimulatedUsers before = current();
        CURRENT.set(this);
        try {
            return work.get();
        } finally {
            CURRENT.set(before);
        }
    }

    static SimulatedUsers current() {
        return Objects.requireNonNullElse(CURRENT.get(), NONE);
    }

    Stream<NameService.User> users() {
        return groupsByUser.keySet().stream()
                .map(name -> new NameService.User(
                        name, "x", id(name), id(groupsOf(name).getFirst()), "", "/home/" + name, "/bin/bash"));
    }

    Stream<NameService.Group> groups() {
        return Stream.concat(
                        groupsByUser.keySet().stream().flatMap(user -> groupsOf(user).stream()), otherGroups.stream())
                .distinct()
                .map(name -> new NameService.Group(
                        name,
                        "x",
                        id(name),
                        groupsByUser.keySet().stream()
                                .filter(user -> groupsOf(user).contains(name))
                                .toList()));
    }

    /** One of the system's groups, in which their namesakes do not count. */
    NameService.Group withoutThem(NameService.Group group) {
        return new NameService.Group(
                group.name(),
                group.password(),
                group.gid(),
                group.members().stream()
                        .filter(member -> !groupsByUser.containsKey(member))
                        .toList());
    }

    /** Empty for a user who is not made up. */
    Optional<Stream<Long>> groupIdsOf(String user) {
        return Optional.of(user)
                .filter(groupsByUser::containsKey)
                .map(name -> groupsOf(name).stream().map(SimulatedUsers::id));
    }

    private List<String> groupsOf(String user) {
        List<String> groups = groupsByUser.get(user);
        return groups.isEmpty() ? List.of(user) : groups;
    }

    /** The same for a name in every rehearsal, since hooks may keep it. */
    private static long id(String name) {
        return FIRST_ID + Math.floorMod(name.hashCode(), Integer.MAX_VALUE - FIRST_ID);
    }
}
