package org.pbshook.offline.cases;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.pbshook.model.Owner;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.posix.SimulatedUsers;

/**
 * The users of one case. This machine's accounts play no part, so that the case gives the same result on any machine.
 */
final class CaseUsers {
    private static final String DEFAULT_USER = "alice";
    private static final String NAME = "[^\\s\\p{Cc},:@]+";

    private final String server;
    private final Path files;
    /** The groups of each user whom the case has named; an empty list if it gave none. */
    private final Map<String, List<String>> groups = new LinkedHashMap<>();

    private final Set<String> otherGroups = new LinkedHashSet<>();
    private String current = DEFAULT_USER;
    /** The working directory; empty for each user's home. */
    private Optional<String> directory = Optional.empty();

    /** @param files where job scripts are */
    CaseUsers(String server, Path files) {
        this.server = server;
        this.files = files;
    }

    /** @param names of groups, separated by spaces or commas; none to keep those given earlier */
    void switchTo(String address, List<String> names) {
        Caller caller = register(address);
        if (!names.isEmpty()) {
            // A group still exists after its last member has left.
            otherGroups.addAll(caller.groups());
            groups.put(caller.user(), split(names, Keyword.USER));
        }
        current = address;
    }

    /** Makes groups exist, whether or not anyone is in them. */
    void addGroups(List<String> names) {
        otherGroups.addAll(split(names, Keyword.GROUP));
    }

    void changeDirectory(String path) {
        if (!path.startsWith("/")) {
            throw Keyword.CD.syntaxError();
        }
        directory = Optional.of(path);
    }

    private static List<String> split(List<String> groupNames, Keyword source) {
        List<String> each = List.of(String.join(",", groupNames).split(",+"));
        if (each.isEmpty() || !each.stream().allMatch(group -> group.matches("[^\\p{Cc},:]+"))) {
            throw source.syntaxError();
        }
        return each;
    }

    Caller current() {
        return caller(current);
    }

    /**
     * Who runs a command: the user that the line names, or else root for an administrator's command, or else the
     * current user.
     */
    Caller callerFor(String command, Optional<String> named) {
        return register(named.orElse(Sandbox.isAdministrative(command) ? Caller.ROOT : current));
    }

    /** Runs hooks, which find these users with {@code pwd} and {@code grp}. */
    <T> T runHooks(Supplier<T> hooks) {
        return new SimulatedUsers(groups, otherGroups).during(hooks);
    }

    private Caller register(String address) {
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
        Owner owner = Owner.parse(address);
        String user = owner.user();
        Caller caller = Caller.of(user, owner.host().isEmpty() ? server : owner.host());
        return caller.inDirectory(directory.orElse(caller.directory()), files)
                .withGroups(groups.getOrDefault(user, List.of()));
    }
}
