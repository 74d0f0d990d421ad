package org.pbshook.posix;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.pbshook.posix.CLibrary.LIBC;
import static org.pbshook.posix.CLibrary.field;
import static org.pbshook.posix.CLibrary.isNull;
import static org.pbshook.posix.CLibrary.text;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Users and groups through the system's name service, so LDAP and SSSD answer too. The C functions return shared
 * buffers, hence the lock.
 */
public final class NameService {
    public record User(String name, String password, long uid, long gid, String gecos, String home, String shell) {}

    public record Group(String name, String password, long gid, List<String> members) {}

    private static final long ID_OFFSET = 16;

    public Optional<User> user(String name) {
        return first(SimulatedUsers.current().users(), user -> user.name().equals(name))
                .or(() -> byName("getpwnam", name, NameService::readUser));
    }

    public Optional<User> userWithId(long uid) {
        return first(SimulatedUsers.current().users(), user -> user.uid() == uid)
                .or(() -> entry(NameService::readUser, "getpwuid", (int) uid));
    }

    public Optional<Group> group(String name) {
        return first(SimulatedUsers.current().groups(), group -> group.name().equals(name))
                .or(() -> byName("getgrnam", name, NameService::readGroup).map(SimulatedUsers.current()::withoutThem));
    }

    public Optional<Group> groupWithId(long gid) {
        return first(SimulatedUsers.current().groups(), group -> group.gid() == gid)
                .or(() -> entry(NameService::readGroup, "getgrgid", (int) gid)
                        .map(SimulatedUsers.current()::withoutThem));
    }

    public List<User> users() {
        return hiding(SimulatedUsers.current().users().toList(), all("pwent", NameService::readUser), User::name);
    }

    public List<Group> groups() {
        return hiding(
                SimulatedUsers.current().groups().toList(),
                all("grent", NameService::readGroup).stream()
                        .map(SimulatedUsers.current()::withoutThem)
                        .toList(),
                Group::name);
    }

    /** The ids of all groups that a user is in, starting with the given one. */
    public List<Long> groupsOf(String user, long gid) {
        return SimulatedUsers.current()
                .groupIdsOf(user)
                .map(ids -> Stream.concat(Stream.of(gid), ids).distinct().toList())
                .orElseGet(() -> systemGroupsOf(user, gid));
    }

    private static List<Long> systemGroupsOf(String user, long gid) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocateFrom(user);
            MemorySegment count = arena.allocateFrom(JAVA_INT, 64);
            MemorySegment ids;
            do {
                ids = arena.allocate(JAVA_INT, count.get(JAVA_INT, 0));
            } while (LIBC.integer("getgrouplist", name, (int) gid, ids, count) < 0);
            return Arrays.stream(ids.toArray(JAVA_INT), 0, count.get(JAVA_INT, 0))
                    .mapToObj(Integer::toUnsignedLong)
                    .toList();
        }
    }

    public long effectiveUser() {
        return Integer.toUnsignedLong(LIBC.integer("geteuid"));
    }

    public long effectiveGroup() {
        return Integer.toUnsignedLong(LIBC.integer("getegid"));
    }

    private static <T> Optional<T> first(Stream<T> entries, Predicate<T> wanted) {
        return entries.filter(wanted).findFirst();
    }

    private static <T> List<T> hiding(List<T> madeUp, List<T> real, Function<T, String> name) {
        List<String> hidden = madeUp.stream().map(name).toList();
        return Stream.concat(madeUp.stream(), real.stream().filter(entry -> !hidden.contains(name.apply(entry))))
                .toList();
    }

    private static <T> Optional<T> byName(String function, String name, Function<MemorySegment, T> reader) {
        try (Arena arena = Arena.ofConfined()) {
            return name.indexOf('\0') >= 0 ? Optional.empty() : entry(reader, function, arena.allocateFrom(name));
        }
    }

    private static synchronized <T> Optional<T> entry(
            Function<MemorySegment, T> reader, String function, Object... arguments) {
        MemorySegment entry = LIBC.pointer(function, arguments);
        return isNull(entry) ? Optional.empty() : Optional.of(reader.apply(entry));
    }

    private static synchronized <T> List<T> all(String database, Function<MemorySegment, T> reader) {
        List<T> entries = new ArrayList<>();
        LIBC.integer("set" + database);
        for (var next = entry(reader, "get" + database); next.isPresent(); next = entry(reader, "get" + database)) {
            entries.add(next.get());
        }
        LIBC.integer("end" + database);
        return entries;
    }

    /** Reads a {@code struct passwd}. */
    private static User readUser(MemorySegment entry) {
        return new User(
                text(field(entry, 0)),
                text(field(entry, 1)),
                id(entry, ID_OFFSET),
                id(entry, ID_OFFSET + Integer.BYTES),
                text(field(entry, 3)),
                text(field(entry, 4)),
                text(field(entry, 5)));
    }

    /** Reads a {@code struct group}. */
    private static Group readGroup(MemorySegment entry) {
        List<String> members = new ArrayList<>();
        MemorySegment names = field(entry, 3);
        while (!isNull(field(names, members.size()))) {
            members.add(text(field(names, members.size())));
        }
        return new Group(text(field(entry, 0)), text(field(entry, 1)), id(entry, ID_OFFSET), members);
    }

    private static long id(MemorySegment entry, long offset) {
        return Integer.toUnsignedLong(entry.get(JAVA_INT, offset));
    }
}
