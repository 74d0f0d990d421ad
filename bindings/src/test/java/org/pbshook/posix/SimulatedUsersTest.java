package org.pbshook.posix;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.pbshook.posix.UserDatabase.Group;
import org.pbshook.posix.UserDatabase.User;

class SimulatedUsersTest {
    private final SimulatedUsers simulated =
            new SimulatedUsers(Map.of("no-such-user", List.of("chem", "bio"), "daemon", List.of()), Set.of("empty"));

    @Test
    void hooksFindSimulatedUsersOnlyDuringTheWorkAndTheNameServiceNeverDoes() {
        PosixFunctions posix = new PosixFunctions();
        assertThat(simulated.during(() -> posix.userDatabase().user("no-such-user")))
                .isPresent();
        assertThat(simulated.during(() -> new NameService().user("no-such-user")))
                .isEmpty();
        assertThat(posix.userDatabase().user("no-such-user")).isEmpty();
    }

    @Test
    void simulatedUsersHideOnlyTheirNamesakes() {
        assertThat(simulated.users())
                .filteredOn(user -> user.name().equals("daemon"))
                .extracting(User::home)
                .containsExactly("/home/daemon");
        assertThat(simulated.userWithId(0)).map(User::name).contains("root");
        assertThat(simulated.groups()).extracting(Group::name).contains("root", "chem", "empty");
    }

    @Test
    void theFirstGroupIsThePrimaryOne() {
        User user = simulated.user("no-such-user").orElseThrow();
        assertThat(simulated.groupsOf(user.name(), user.gid()))
                .map(gid -> simulated.groupWithId(gid).orElseThrow().name())
                .containsExactly("chem", "bio");
    }
}
