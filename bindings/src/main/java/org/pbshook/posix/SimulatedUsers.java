package org.pbshook.posix;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The system's users, and in addition some that exist only for an offline run of hooks. A simulated user or group hides
 * the system's of the same name.
 *
 * @param groupsByUser each simulated user's groups, the primary one first. A user with none has a group of their own
 *     name.
 * @param otherGroups simulated groups that exist even without a member
 */
public record SimulatedUsers(Map<String, List<String>> groupsByUser, Set<String> otherGroups) implements UserDatabase {
    private static final UserDatabase SYSTEM = new NameService();

    /** Simulated ids lie above those that systems use. */
    private static final long FIRST_ID = 2_100_000_000L;

    /** Does the work, in which hooks find these users. */
    public <T> T during(Supplier<T> work) {
        return PosixFunctions.withUserDatabase(this, work);
    }

    @Override
    public Optional<User> user(String name) {
        return groupsByUser.containsKey(name) ? Optional.of(simulatedUser(name)) : SYSTEM.user(name);
    }

    @Override
    public Optional<User> userWithId(long uid) {
        return simulatedUsers().filter(user -> user.uid() == uid).findFirst().or(() -> SYSTEM.userWithId(uid));
    }

    @Override
    public Optional<Group> group(String name) {
        return simulatedGroups()
                .filter(group -> group.name().equals(name))
                .findFirst()
                .or(() -> SYSTEM.group(name).map(this::withoutHiddenMembers));
    }

    @Override
    public Optional<Group> groupWithId(long gid) {
        return simulatedGroups()
                .filter(group -> group.gid() == gid)
                .findFirst()
                .or(() -> SYSTEM.groupWithId(gid).map(this::withoutHiddenMembers));
    }

    @Override
    public List<User> users() {
        return overlay(simulatedUsers().toList(), SYSTEM.users().stream(), User::name);
    }

    @Override
    public List<Group> groups() {
        return overlay(
                simulatedGroups().toList(), SYSTEM.groups().stream().map(this::withoutHiddenMembers), Group::name);
    }

    @Override
    public List<Long> groupsOf(String user, long gid) {
        if (!groupsByUser.containsKey(user)) {
            return SYSTEM.groupsOf(user, gid);
        }
        return Stream.concat(Stream.of(gid), groupNames(user).stream().map(SimulatedUsers::id))
                .distinct()
                .toList();
    }

    private Stream<User> simulatedUsers() {
        return groupsByUser.keySet().stream().map(this::simulatedUser);
    }

    private User simulatedUser(String name) {
        return new User(name, "x", id(name), id(groupNames(name).getFirst()), "", "/home/" + name, "/bin/bash");
    }

    private Stream<Group> simulatedGroups() {
        return Stream.concat(
                        groupsByUser.keySet().stream().flatMap(user -> groupNames(user).stream()), otherGroups.stream())
                .distinct()
                .map(name -> new Group(name, "x", id(name), members(name)));
    }

    private List<String> members(String group) {
        return groupsByUser.keySet().stream()
                .filter(user -> groupNames(user).contains(group))
                .toList();
    }

    private List<String> groupNames(String user) {
        List<String> groups = groupsByUser.getOrDefault(user, List.of());
        return groups.isEmpty() ? List.of(user) : groups;
    }

    /** A simulated user does not inherit the groups of the system's user of the same name. */
    private Group withoutHiddenMembers(Group group) {
        List<String> members = group.members().stream()
                .filter(member -> !groupsByUser.containsKey(member))
                .toList();
        return new Group(group.name(), group.password(), group.gid(), members);
    }

    private static <T> List<T> overlay(List<T> simulated, Stream<T> real, Function<T, String> name) {
        List<String> hidden = simulated.stream().map(name).toList();
        return Stream.concat(simulated.stream(), real.filter(entry -> !hidden.contains(name.apply(entry))))
                .toList();
    }

    /** A name has the same id in every run, since hooks may store the id. */
    private static long id(String name) {
        return FIRST_ID + Math.floorMod(name.hashCode(), Integer.MAX_VALUE - FIRST_ID);
    }
}
