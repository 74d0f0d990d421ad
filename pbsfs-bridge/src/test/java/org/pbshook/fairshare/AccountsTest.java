package org.pbshook.fairshare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccountsTest {
    private static final String OWN =
            "# caf\u00e9\nscience 1 root 1\nphysics 2 science 30\nchem 3 science 10\n\nart 4 root 1\nart:boss 5 art 90\n";

    @TempDir
    Path directory;

    private Ledger ledger;

    @BeforeEach
    void open() throws IOException {
        Files.writeString(directory.resolve("resource_group"), OWN, ISO_8859_1);
        Files.write(
                directory.resolve("usage"),
                UsageFile.of(0, Map.of("physics", 501.0, "chem", 9.0)).encode());
        ledger = new Ledger(new SchedPriv(directory));
    }

    @AfterEach
    void close() throws IOException {
        ledger.close();
    }

    private boolean updateEntries(Set<String> accounts, String... members) throws IOException {
        boolean changed = new AccountEntries(ledger).updateEntries(accounts, Set.of(members), "test");
        ledger.deliver();
        return changed;
    }

    private String group() throws IOException {
        return Files.readString(directory.resolve("resource_group"), ISO_8859_1);
    }

    @Test
    void accountsAreTheDeclaredEntitiesWithoutOtherMembers() throws IOException {
        updateEntries(Set.of("physics"), "physics:alice");
        assertThat(Accounts.of(ledger.treeOnDisk()).declared(Optional.empty()))
                .containsExactlyInAnyOrder("physics", "chem", "art");
    }

    @Test
    void splittingKeepsUsageAndMergingUndoesIt() throws IOException {
        assertThat(updateEntries(Set.of("physics", "art"), "physics:alice", "art:boss", "made-up:bob"))
                .isTrue();
        assertThat(group())
                .startsWith(OWN)
                .endsWith(
                        "\nart:.past 999999 art 0\nphysics:.past 999999 physics 0\nphysics:alice 999999 physics 10\n");
        assertThat(ledger.treeOnDisk().usage().byEntity()).isEqualTo(Map.of("physics:.past", 501.0, "chem", 9.0));
        assertThat(ledger.treeOnDisk().problems()).isEmpty();
        assertThat(updateEntries(Set.of("physics", "art"))).isFalse();

        ledger.record(List.of(new Adjustment("k", Adjustment.Kind.ADD, "physics:alice", 20, "test", "")), 0);
        Path copy = new AccountEntries(ledger).requestMerge(Set.of("physics", "art"));
        updateEntries(Set.of());
        assertThat(SchedPriv.readConsistent(copy).byEntity())
                .containsAllEntriesOf(Map.of("physics", 1.0, "physics:.past", 501.0, "physics:alice", 21.0));
        assertThat(group()).isEqualTo(OWN);
        assertThat(ledger.treeOnDisk().usage().byEntity()).isEqualTo(Map.of("physics", 521.0, "chem", 9.0));
    }

    @Test
    void noEditOfTheAccountsOrOfResourceGroupMergesUsage() throws IOException {
        updateEntries(Set.of("physics"), "physics:alice");
        ledger.record(List.of(new Adjustment("k", Adjustment.Kind.ADD, "physics:alice", 20, "test", "")), 0);
        Random random = new Random(2);
        for (int step = 0; step < 40; step++) {
            String text = List.of(group(), OWN, "", group().replace("physics 2", "phisics 2"))
                    .get(random.nextInt(4));
            Files.writeString(directory.resolve("resource_group"), text, ISO_8859_1);
            updateEntries(Accounts.of(ledger.treeOnDisk())
                    .declared(Optional.of(random.nextBoolean() ? List.of("physics") : List.of("art"))));
            assertThat(ledger.treeOnDisk().usage().byEntity())
                    .isEqualTo(Map.of("physics:.past", 501.0, "physics:alice", 21.0, "chem", 9.0));
        }
        Files.writeString(directory.resolve("resource_group"), OWN, ISO_8859_1);
        updateEntries(Set.of("physics"));
        updateEntries(Set.of());
        assertThat(group()).contains("physics:alice 999999 physics 10");
    }

    @Test
    void linesAddedAfterOursAreKept() throws IOException {
        updateEntries(Set.of("physics"), "physics:alice");
        Files.writeString(directory.resolve("resource_group"), "bio 6 science 5", StandardOpenOption.APPEND);
        updateEntries(Set.of("physics", "bio"), "bio:bob");
        assertThat(group()).startsWith(OWN + "bio 6 science 5\n#").contains("physics:alice", "bio:bob");
    }

    @Test
    void everyUserHasAValidEntryOfTheirOwn() {
        Random random = new Random(1);
        Map<String, String> users = new HashMap<>();
        for (int i = 0; i < 2000; i++) {
            String user = random.ints(1 + random.nextInt(i % 2 == 0 ? 3 : 60), 0, 8)
                    .mapToObj(at -> "ab@_. \u00e9:".substring(at, at + 1))
                    .collect(Collectors.joining());
            String member = Accounts.memberName("physics", user);
            assertThat(EntityNames.isValid(member) && !member.contains(" "))
                    .as(member)
                    .isTrue();
            assertThat(users.computeIfAbsent(member, _ -> user)).isEqualTo(user);
        }
        assertThat(Accounts.memberName("physics", ".past")).isNotEqualTo(Accounts.pastUsageEntry("physics"));
    }
}
