package org.pbshook.cases;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.pbshook.posix.MadeUpUsers;
import org.pbshook.sandbox.Sandbox;
import org.pbshook.sandbox.protocol.Caller;
import org.pbshook.sandbox.protocol.Keys;

/** The users of one case. They owe nothing to this machine's, so that the case gives the same result on any. */
final class People {
    private static final String USUAL = "alice";
    private static final String NAME = "[^\\s\\p{Cc},:@]+";

    private final String server;
    private final Path files;
    /** Each user who has been named, with no groups if none were. */
    private final Map<String, List<String>> groups = new LinkedHashMap<>();

    private String current = USUAL;

    /** @param files where job scripts are */
    People(String server, Path files) {
        this.server = server;
        this.files = files;
    }

    /** @param names of groups, separated by spaces or commas; none to keep those given earlier */
    void become(String address, List<String> names) {
        Caller caller = meet(address);
        List<String> each = List.of(String.join(",", names).split(",+"));
        if (!names.isEmpty()) {
            if (each.isEmpty() || !each.stream().allMatch(group -> group.matches("[^\\p{Cc},:]+"))) {
                throw Keyword.USER.misuse();
            }
            groups.put(caller.user(), each);
        }
        current = address;
    }

    Caller current() {
        return caller(current);
    }

    /** @param named on the line, if anyone is */
    Caller giving(String command, Optional<String> named) {
        return meet(named.orElse(Sandbox.isAdministrative(command) ? Caller.ROOT : current));
    }

    /** Runs hooks, which find these users with {@code pwd} and {@code grp}. */
    <T> T around(Supplier<T> hooks) {
        return new MadeUpUsers(groups).during(hooks);
    }

    private Caller meet(String address) {
        if (!address.matches(NAME + "(@" + NAME + ")?")) {
            throw new IllegalArgumentException("invalid user \"%s\": expected NAME or NAME@HOST".formatted(address));
        }
        Caller caller = caller(address);
        if (!caller.isRoot()) {
            groups.putIfAbsent(caller.user(), List.of());
        }
        return caller;
    }

    private Caller caller(String address) {
        String user = Keys.before(address, '@');
        Caller caller = Caller.of(user, address.contains("@") ? Keys.after(address, '@') : server);
        return caller.in(caller.directory(), files).withGroups(groups.getOrDefault(user, List.of()));
    }
}
