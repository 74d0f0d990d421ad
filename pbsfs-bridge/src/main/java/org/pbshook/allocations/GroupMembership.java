package org.pbshook.allocations;

import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;
import org.pbshook.posix.UserDatabase;

/** Tells whether a user is in a Unix group, as their primary group or a supplementary one. */
@FunctionalInterface
public interface GroupMembership {
    /** @throws IOException if the name service does not answer */
    boolean isIn(String user, String group) throws IOException;

    /** The names of a user's groups; none for an unknown user. */
    static Set<String> groupsOf(String user, UserDatabase accounts) {
        return accounts.user(user).stream()
                .flatMap(found -> accounts.groupsOf(user, found.gid()).stream())
                .flatMap(id -> accounts.groupWithId(id).stream())
                .map(UserDatabase.Group::name)
                .collect(Collectors.toUnmodifiableSet());
    }
}
