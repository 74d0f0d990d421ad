package org.pbshook.allocations;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.pbshook.posix.UserDatabase;

/**
 * Who may charge a project. A project without members is open to everyone.
 *
 * @param names users, and Unix groups with {@code @} before their names
 */
public record Members(List<String> names) {
    public static final Members ANYONE = new Members(List.of());

    public Members {
        names = names.stream().distinct().sorted().toList();
    }

    /** Commas, semicolons and line breaks separate the names. So do spaces, except within a group's name. */
    public static Members parse(String text) {
        return new Members(Stream.of(text.split("[,;\\r\\n]|\\s+(?=@)"))
                .map(String::strip)
                .flatMap(part -> part.startsWith("@") ? Stream.of(part) : Stream.of(part.split("\\s+")))
                .filter(name -> !name.isEmpty())
                .toList());
    }

    public boolean isAnyone() {
        return names.isEmpty();
    }

    public List<String> users() {
        return names.stream().filter(name -> !name.startsWith("@")).toList();
    }

    public List<String> groups() {
        return names.stream()
                .filter(name -> name.startsWith("@"))
                .map(name -> name.substring(1))
                .toList();
    }

    /** @throws IllegalArgumentException naming the first member that does not exist */
    public Members requireKnownTo(UserDatabase accounts) {
        for (String user : users()) {
            if (accounts.user(user).isEmpty()) {
                String advice = accounts.group(user).isPresent() ? "; write @%s for the group".formatted(user) : "";
                throw new IllegalArgumentException("unknown member: there is no user " + user + advice);
            }
        }
        for (String group : groups()) {
            if (accounts.group(group).isEmpty()) {
                throw new IllegalArgumentException("unknown member: there is no group " + group);
            }
        }
        return this;
    }

    public boolean admits(String user, GroupMembership membership) throws IOException {
        if (isAnyone() || users().contains(user)) {
            return true;
        }
        for (String group : groups()) {
            if (membership.isIn(user, group)) {
                return true;
            }
        }
        return false;
    }

    public Members plus(Members others) {
        return new Members(Stream.concat(names.stream(), others.names.stream()).toList());
    }

    /** Refuses to remove the last member, which would open the project to everyone. */
    public Members minus(Members others) {
        for (String name : others.names) {
            if (!names.contains(name)) {
                throw new IllegalArgumentException("%s is not among the members, who are: %s".formatted(name, this));
            }
        }
        Members rest = new Members(
                names.stream().filter(name -> !others.names.contains(name)).toList());
        if (rest.isAnyone() && !isAnyone()) {
            throw new IllegalArgumentException(
                    "a project without members is open to everyone; use --anyone if you want that");
        }
        return rest;
    }

    @Override
    public String toString() {
        return isAnyone() ? "anyone" : String.join(",", names);
    }
}
