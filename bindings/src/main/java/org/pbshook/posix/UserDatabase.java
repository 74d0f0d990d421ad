package org.pbshook.posix;

import java.util.List;
import java.util.Optional;

/** The users and groups that a hook finds through Python's {@code pwd} and {@code grp}. */
public interface UserDatabase {
    record User(String name, String password, long uid, long gid, String gecos, String home, String shell) {}

    record Group(String name, String password, long gid, List<String> members) {}

    Optional<User> user(String name);

    Optional<User> userWithId(long uid);

    Optional<Group> group(String name);

    Optional<Group> groupWithId(long gid);

    List<User> users();

    List<Group> groups();

    /** The ids of all groups that a user is in, starting with the given one. */
    List<Long> groupsOf(String user, long gid);
}
