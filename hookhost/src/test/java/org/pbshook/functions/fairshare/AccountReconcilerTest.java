package org.pbshook.functions.fairshare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.fairshare.Accounts;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.model.ClusterException;
import org.pbshook.pbs.FakePbsClient;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.SchedulerStatus;
import org.pbshook.testing.Await;

/** The upkeep of accounts, on a fake server. */
class AccountReconcilerTest {
    private static final String DECLARED = "physics 1 root 30\nchem 2 root 10\n";
    private static final String CYCLE = "SET SCHED default scheduling=True";

    private FakePbsClient server;
    private LiveSchedulerFairshare fairshare;
    private AccountReconciler reconciler;
    private Path group;

    @BeforeEach
    void start(@TempDir Path home) throws IOException {
        server = new FakePbsClient(home);
        Path directory = server.conf.schedPriv();
        group = Files.writeString(directory.resolve("resource_group"), DECLARED);
        Files.writeString(directory.resolve("sched_config"), "fair_share: true ALL\nfairshare_entity: Account_Name\n");
        Files.write(
                directory.resolve("usage"),
                UsageFile.of(0, Map.of("physics", 501.0)).encode());
        SchedulerRegistry schedulers = new SchedulerRegistry(server, server.conf);
        fairshare = new LiveSchedulerFairshare(SchedulerStatus.DEFAULT, directory, schedulers);
        reconciler = new AccountReconciler(schedulers);
    }

    @AfterEach
    void close() throws IOException {
        fairshare.close();
    }

    private void job(String id, String owner, String account, String state) {
        server.addJob(id, "Job_Owner=" + owner + "@login", "Account_Name=" + account, "job_state=" + state);
    }

    private AccountReconciler.Outcome share(String... accounts) throws IOException {
        return reconciler.reconcile(Map.of(fairshare.ledger(), Set.of(accounts)), Set.of(), "test");
    }

    @Test
    void waitingJobsGetTheirOwnersEntryAndThenACycleStarts() throws IOException {
        job("1", "alice", "physics", "Q");
        job("2", "bob", "physics:alice", "H");
        job("3", "carol", "physics", "R");
        job("4", "ann@corp", "physics", "Q");
        job("5", "alice", "chem", "Q");
        assertThat(share("physics")).isEqualTo(new AccountReconciler.Outcome(3, 1));
        assertThat(server.takeChanges())
                .containsExactly(
                        "ALTER 1 Account_Name=physics:alice",
                        "ALTER 2 Account_Name=physics:bob",
                        "ALTER 4 Account_Name=" + Accounts.memberName("physics", "ann@corp"),
                        CYCLE);
        assertThat(group).content().startsWith(DECLARED).contains("physics:alice ", "physics:bob ", "physics:carol ");
        assertThat(fairshare.ledger().treeWithPending().usage().byEntity())
                .containsEntry(Accounts.pastUsageEntry("physics"), 501.0);
        assertThat(share("physics")).isEqualTo(new AccountReconciler.Outcome(0, 1));
        assertThat(server.takeChanges()).isEmpty();
    }

    @Test
    void mergingGivesJobsAndUsageBackToTheAccount() throws IOException {
        job("1", "alice", "physics", "Q");
        share("physics");
        assertThat(share()).isEqualTo(new AccountReconciler.Outcome(0, 0));
        reconciler.merge(fairshare.ledger(), Set.of("physics"), "test", _ -> {});
        assertThat(server.job("1")).containsEntry("Account_Name", "physics");
        assertThat(group).hasContent(DECLARED);
        assertThat(fairshare.ledger().treeWithPending().usage().byEntity()).containsEntry("physics", 501.0);
    }

    @Test
    void aRefusedJobIsCountedAndSchedulingThatIsOffStaysOff() throws IOException {
        job("1", "alice", "physics", "Q");
        job("2", "bob", "physics", "Q");
        server.scheduling = false;
        server.gate = change -> {
            if (change.startsWith("ALTER 1")) {
                throw new PbsClient.Refused(15136, "request rejected by filter hook 'frozen'");
            }
        };
        assertThat(share("physics")).isEqualTo(new AccountReconciler.Outcome(1, 1));
        assertThat(server.takeChanges()).containsExactly("ALTER 2 Account_Name=physics:bob");
    }

    @Test
    void aRequestOutlastsAnOutage() throws Exception {
        job("1", "alice", "physics", "Q");
        reconciler.request(Optional.empty(), Optional.of("chem:bob"));
        server.down = true;
        assertThatThrownBy(() -> reconciler.processRequests(() -> List.of(fairshare)))
                .isInstanceOf(ClusterException.class);
        assertThat(group).hasContent(DECLARED);
        server.down = false;
        Await.until(() -> {
            reconciler.processRequests(() -> List.of(fairshare));
            assertThat(server.job("1")).containsEntry("Account_Name", "physics:alice");
        });
        assertThat(group).content().contains("chem:bob ", "physics:alice ");
    }
}
