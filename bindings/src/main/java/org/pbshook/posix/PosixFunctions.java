package org.pbshook.posix;

import java.util.Objects;
import java.util.function.Supplier;

/** The C library's functions that GraalPy lacks. The Python binding calls the public members by name. */
public final class PosixFunctions {
    private static final UserDatabase SYSTEM_USERS = new NameService();
    private static final ThreadLocal<UserDatabase> OTHER_USERS = new InheritableThreadLocal<>();

    public final Environment environment = new Environment();
    public final CurrentThread thread = new CurrentThread();
    public final NamedCalls calls = new NamedCalls();
    public final Syslog syslog = new Syslog();
    public final TimeFunctions times = new TimeFunctions();

    public UserDatabase userDatabase() {
        return currentUsers();
    }

    /** The users that a hook on this thread finds. */
    public static UserDatabase currentUsers() {
        return Objects.requireNonNullElse(OTHER_USERS.get(), SYSTEM_USERS);
    }

    /** Replaces the system's users for the hooks that the work runs, and for the threads that those start. */
    static <T> T withUserDatabase(UserDatabase users, Supplier<T> work) {
        UserDatabase before = OTHER_USERS.get();
        OTHER_USERS.set(users);
        try {
            return work.get();
        } finally {
            OTHER_USERS.set(before);
        }
    }
}
