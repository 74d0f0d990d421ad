package org.pbshook.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.posix.NameService;
import org.pbshook.posix.SimulatedUsers;

/** The user on whose behalf {@code try} submits. */
final class TryUser {
    /** Stands in for root, whose jobs PBS refuses. */
    private static final String NOBODY = "nobody";

    private static final Set<String> PERSONAL_VARIABLES = Set.of("HOME", "LOGNAME", "USER", "SHELL", "MAIL", "PWD");

    private TryUser() {}

    /**
     * The invoking user submits from the current directory. Any other user submits from their home, with this process's
     * environment.
     */
    static Caller callerFor(Optional<String> name, String host) {
        String self = System.getProperty("user.name");
        String user = name.map(given -> checkName("--user", given)).orElse(Caller.ROOT.equals(self) ? NOBODY : self);
        NameService names = new NameService();
        Caller caller = names.user(user)
                .map(entry ->
                        Caller.login(user, host, entry.home(), entry.shell()).withGroups(groups(names, entry)))
                .orElse(Caller.of(user, host));
        Map<String, String> environment = new TreeMap<>(System.getenv());
        if (!user.equals(self)) {
            environment.keySet().removeAll(PERSONAL_VARIABLES);
        }
        Path here = Path.of("").toAbsolutePath();
        return (name.isEmpty() || user.equals(self) ? caller.inDirectory(here.toString(), here) : caller)
                .withVariables(environment);
    }

    /**
     * The user that hooks find with {@code pwd} and {@code grp}. None is simulated if the account exists and {@code
     * --groups} is absent.
     */
    static SimulatedUsers simulatedUsers(Caller caller, boolean groupsAreGiven) {
        boolean isReal =
                !groupsAreGiven && new NameService().user(caller.user()).isPresent();
        return new SimulatedUsers(isReal ? Map.of() : Map.of(caller.user(), caller.groups()), Set.of());
    }

    static String checkName(String option, String name) {
        if (!name.matches("[^\\s\\p{Cc},:]+")) {
            throw new UserError(
                    "invalid %s \"%s\": expected a name without spaces, commas or colons".formatted(option, name));
        }
        return name;
    }

    private static List<String> groups(NameService names, NameService.User user) {
        return names.groupsOf(user.name(), user.gid()).stream()
                .map(id -> names.groupWithId(id).map(NameService.Group::name).orElse(id.toString()))
                .toList();
    }
}
