package org.pbshook.posix;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.pbshook.posix.CLibrary.field;
import static org.pbshook.posix.CLibrary.isNull;
import static org.pbshook.posix.CLibrary.text;
import static org.pbshook.posix.LibC.LIBC;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Users and groups through the system's name service, so LDAP and SSSD answer too. The C functions return shared
 * buffers, hence the lock.
 */
public final class NameService implements UserDatabase {
    /** In both {@code struct passwd} and {@code struct group}, the first id follows two pointers. */
    private static final long ID_OFFSET = 16;

    @Override
    public Optional<User> user(String name) {
        return lookUpName(LIBC::getpwnam, name, NameService::readUser);
    }

    @Override
    public Optional<User> userWithId(long uid) {
        return lookUp(() -> LIBC.getpwuid((int) uid), NameService::readUser);
    }

    @Override
    public Optional<Group> group(String name) {
        return lookUpName(LIBC::getgrnam, name, NameService::readGroup);
    }

    @Override
    public Optional<Group> groupWithId(long gid) {
        return lookUp(() -> LIBC.getgrgid((int) gid), NameService::readGroup);
    }

    @Override
    public List<User> users() {
        return readAll(LIBC::setpwent, LIBC::getpwent, LIBC::endpwent, NameService::readUser);
    }

    @Override
    public List<Group> groups() {
        return readAll(LIBC::setgrent, LIBC::getgrent, LIBC::endgrent, NameService::readGroup);
    }

    @Override
    public List<Long> groupsOf(String user, long gid) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocateFrom(user);
            MemorySegment count = arena.allocateFrom(JAVA_INT, 64);
            MemorySegment ids;
            do {
                ids = arena.allocate(JAVA_INT, count.get(JAVA_INT, 0));
            } while (LIBC.getgrouplist(name, (int) gid, ids, count) < 0);
            return Arrays.stream(ids.toArray(JAVA_INT), 0, count.get(JAVA_INT, 0))
                    .mapToObj(Integer::toUnsignedLong)
                    .toList();
        }
    }

    public long effectiveUser() {
        return Integer.toUnsignedLong(LIBC.geteuid());
    }

    private static <T> Optional<T> lookUpName(
            UnaryOperator<MemorySegment> function, String name, Function<MemorySegment, T> reader) {
        try (Arena arena = Arena.ofConfined()) {
            return name.indexOf('\0') >= 0
                    ? Optional.empty()
                    : lookUp(() -> function.apply(arena.allocateFrom(name)), reader);
        }
    }

    private static synchronized <T> Optional<T> lookUp(
            Supplier<MemorySegment> function, Function<MemorySegment, T> reader) {
        MemorySegment entry = function.get();
        return isNull(entry) ? Optional.empty() : Optional.of(reader.apply(entry));
    }

    private static synchronized <T> List<T> readAll(
            Runnable open, Supplier<MemorySegment> next, Runnable close, Function<MemorySegment, T> reader) {
        List<T> entries = new ArrayList<>();
        open.run();
        for (MemorySegment entry = next.get(); !isNull(entry); entry = next.get()) {
            entries.add(reader.apply(entry));
        }
        close.run();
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
