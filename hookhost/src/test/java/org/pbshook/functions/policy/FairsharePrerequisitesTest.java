package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.cli.enable.EnablePlanner;
import org.pbshook.cli.enable.PolicyDirectory;
import org.pbshook.cli.enable.PolicyPlan;
import org.pbshook.pbs.FakePbsClient;

/** What {@code enable} does for the fairshare policies, on a fake server. */
class FairsharePrerequisitesTest {
    private static final String STOCK = "fair_share: false ALL\nfairshare_usage_res: cput\nfairshare_entity: euser\n";

    @TempDir
    Path home;

    private PolicyDirectory policyDirectory;

    @BeforeEach
    void install() throws IOException {
        FakePbsClient pbs = new FakePbsClient(home);
        policyDirectory = new PolicyDirectory(
                pbs.conf,
                pbs,
                Files.createDirectories(home.resolve("hooks")),
                Path.of(System.getProperty("pbshook.samples")));
    }

    private PolicyPlan plan(String policy, String config, String group) throws IOException {
        Files.writeString(home.resolve("sched_priv/sched_config"), STOCK + config);
        Files.writeString(home.resolve("sched_priv/resource_group"), group);
        return EnablePlanner.plan(policyDirectory, PolicyCatalog.named(policy).orElseThrow());
    }

    @ParameterizedTest
    @CsvSource({
        "refund_at_end, fairshare_usage_res: ncpus",
        "charge_in_full, fairshare_usage_res: ncpus*walltime",
        "usage_is_running_cpus, ncpus if nodect",
        "share_within_account, fairshare_entity: Account_Name"
    })
    void aStockSchedulerIsSetUpOnce(String policy, String line) throws IOException {
        PolicyPlan plan = plan(policy, "", "");
        try (FileChannel _ = policyDirectory.lock()) {
            assertThat(plan.action().run(_ -> {})).isTrue();
        }
        assertThat(home.resolve("sched_priv/sched_config"))
                .content()
                .contains("fair_share: true ALL", "unknown_shares: 10", line);
        assertThat(EnablePlanner.plan(
                                policyDirectory, PolicyCatalog.named(policy).orElseThrow())
                        .changes())
                .isEmpty();
    }

    @Test
    void aSitesOwnFairshareIsKeptAndItsZeroSharesAreNamed() throws IOException {
        PolicyPlan plan = plan("refund_at_end", "fair_share: true ALL\n", "lab 1 root 0\nann 2 lab 5\nbob 3 root 1\n");
        assertThat(plan.changes()).singleElement().asString().startsWith("copy the sample");
        assertThat(String.join("\n", plan.notes())).contains("zero shares to ann, so", "unknown_shares: 10");
    }

    @ParameterizedTest
    @CsvSource({"ncpus*waltime, names waltime", "cput*queue_priority, queue_priority", "1, charges nothing"})
    void aFormulaThatGivesNoChargeIsRefused(String formula, String cause) {
        assertThatThrownBy(() -> plan("refund_at_end", "fairshare_usage_res: " + formula, ""))
                .hasMessageContaining(cause);
    }

    @Test
    void accountsAreDeclaredOnlyWhereNoneIs() throws IOException {
        Files.writeString(home.resolve("hooks/share_within_account.yaml"), "accounts: [phisics]");
        Files.copy(
                Path.of(System.getProperty("pbshook.samples"), "share_within_account.py"),
                home.resolve("hooks/share_within_account.py"));
        assertThat(plan("share_within_account", "", "").changes())
                .anyMatch(change -> change.contains("phisics 100 root 10"));
        assertThatThrownBy(() -> plan("share_within_account", "", "physics 1 root 1\n"))
                .hasMessageContaining("\"phisics\" is not an account");
    }
}
