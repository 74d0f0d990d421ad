package org.pbshook.live.fairshare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.testing.Await;

class AccountsLiveTest extends FairshareFixture {
    private static final String SETTINGS = "fairshare_entity: Account_Name\nfairshare_usage_res: ncpus*walltime\n";
    private static final String GROUP = "# The site's accounts\nphysics 502 root 30\nchem 502 root 10\n";

    private void queueMany(String user, int count, String account) throws Exception {
        String qsub = pbs.conf.exec().resolve("bin/qsub") + " -f -A " + account
                + " -l ncpus=1 -o /dev/null -e /dev/null -m n -- /bin/sleep 900";
        pbs.run(user, "/bin/bash", "-ec", "for i in {1.." + count + "}; do " + qsub + "; done")
                .require();
    }

    /** Ends the jobs that are running, and waits for as many others to start. */
    private List<String> nextToRun(int count) throws Exception {
        List<String> before = select("-s", "R");
        pbs.run("root", Stream.concat(Stream.of("qdel"), before.stream()).toArray(String[]::new))
                .require();
        Await.until(() -> assertThat(select("-s", "R")).hasSize(count).doesNotContainAnyElementsOf(before));
        return select("-s", "R");
    }

    @Test
    void fiveJobsGoBeforeAThousandOfAnotherUsersAndOneCommandUndoesIt() throws Exception {
        setCpus(5);
        configure(priv, SETTINGS, GROUP, Map.of("physics", 3000.0, "chem", 9000.0));
        queueMany("alice", 1000, "physics");
        String array = sleep("alice", 900, "-A physics -J 1-3");
        String chem = sleep("carol", 900, "-A chem");
        String stray = sleep("carol", 900, "-A made-up");

        enable("share_within_account");
        Await.until(
                () -> assertThat(select("-A", "physics:alice")).hasSize(1001).contains(array));
        Await.until(() -> assertThat(pbs.job(chem)).containsEntry("Account_Name", "chem:carol"));
        assertThat(pbs.job(stray)).containsEntry("Account_Name", "made-up");
        assertThat(Files.readString(priv.resolve("resource_group")))
                .startsWith(GROUP)
                .doesNotContain("made-up");
        Await.until(() -> {
            cycle();
            assertThat(usage("physics:alice")).isGreaterThan(1);
        });
        assertThat(usage("physics:.past")).isEqualTo(3000);
        assertThat(new SchedPriv(priv).read().findOrNew("physics").target()).isEqualTo(0.75f);

        queueMany("bob", 5, "physics");
        Await.until(() -> assertThat(priv.resolve("resource_group")).content().contains("physics:bob"));
        assertThat(nextToRun(5))
                .containsExactlyInAnyOrderElementsOf(select("-u", "bob"))
                .doesNotContain(chem);
        // Between accounts, only their own usage counts: chem waited while it had used more than its due.
        pbs.pbshook("fs", "-s", "chem:.past", "10").require();
        pbs.pbshook("fs", "--sync").require();
        assertThat(nextToRun(5)).contains(chem);

        String mine = sleep("bob", 900, "-h -A physics");
        assertThat(pbs.run("bob", "qsub", "-A", "physics:alice").output()).contains("not bob's to charge");
        assertThat(pbs.run("bob", "qalter", "-A", "physics:alice", mine).output())
                .contains("not bob's to charge");
        pbs.run("bob", "qalter", "-A", "chem", mine).require();
        assertThat(pbs.job(mine)).containsEntry("Account_Name", "chem:bob");
        assertThat(pbs.run("root", "/bin/sh", "-c", "cat " + pbs.conf.home() + "/server_priv/accounting/*")
                        .output())
                .contains("account=\"physics:bob\"");

        double before = usage("physics");
        assertThat(pbs.pbshook("fs", "--merge-accounts").require()).contains("5 jobs have started");
        assertThat(priv.resolve("resource_group")).hasContent(GROUP);
        assertThat(pbs.job(mine)).containsEntry("Account_Name", "chem");
        assertThat(pbs.job(sleep("bob", 900, "-h -A physics"))).containsEntry("Account_Name", "physics");
        assertThat(select("-s", "Q", "-A", "physics:alice")).isEmpty();
        pbs.pbshook("fs", "--sync").require();
        // Each of the three entries had a floor of 1.
        assertThat(usage("physics")).isGreaterThanOrEqualTo(before - 3);
    }

    @Test
    void aJobThatRunsThroughTheSplitIsStillChargedToItsAccount() throws Exception {
        configure(SETTINGS, GROUP, Map.of("physics", 3000.0));
        enable("charge_in_full");
        String job = sleep("alice", 900, "-A physics -l ncpus=1");
        Await.until(() -> {
            cycle();
            assertThat(usage("physics")).isGreaterThan(3000);
        });
        enable("share_within_account");
        Await.until(() -> assertThat(usage("physics:.past")).isGreaterThan(3000));
        double soFar = cpuSeconds(job);
        Await.until(() -> {
            cycle();
            assertThat(cpuSeconds(job)).isGreaterThan(soFar + 3);
        });
        pbs.run("root", "qdel", job).require();
        settle();
        assertThat(usage("physics:.past")).isCloseTo(3000 + cpuSeconds(job), within(1e-6));
    }

    @Test
    void subjobsOfTwoUsersTakeTurnsOnAStockSchedulerAndNoEditMergesTheirUsage() throws Exception {
        setCpus(4);
        stock(Map.of());
        String array = sleep("alice", 900, "-A physics -l ncpus=1 -J 1-20");
        cycle();
        Await.until(() -> assertThat(select("-T", "-s", "R")).hasSize(4));
        String other = sleep("bob", 900, "-A physics -l ncpus=1 -J 1-20");
        daemon();
        Path config =
                Files.writeString(scratch.resolve("hooks/share_within_account.yaml"), "accounts: [physics, chem]");
        enable("share_within_account");
        Await.until(() -> assertThat(pbs.job(array)).containsEntry("Account_Name", "physics:alice"));
        Await.until(() -> assertThat(pbs.job(other)).containsEntry("Account_Name", "physics:bob"));
        setCpus(8);
        cycle();
        Await.until(() -> assertThat(select("-T", "-s", "R")).hasSize(8));
        assertThat(select("-T", "-s", "R", "-u", "bob")).hasSize(2);

        pbs.pbshook("fs", "-s", "physics:alice", "90000").require();
        Files.writeString(config, "accounts: [phisics]");
        Await.until(() -> assertThat(daemon().log()).contains("\"phisics\" is not an account"));
        Files.writeString(config, "accounts: [chem]");
        Await.until(() -> assertThat(pbs.pbshook("doctor").output()).contains("--merge-accounts physics"));
        String plain = sleep("carol", 900, "-h -A physics");
        assertThat(pbs.job(plain)).containsEntry("Account_Name", "physics:carol");
        Await.until(() -> assertThat(priv.resolve("resource_group")).content().contains("physics:carol"));
        assertThat(usage("physics:alice")).isGreaterThanOrEqualTo(90000);

        pbs.pbshook("disable", "share_within_account", "--yes").require();
        assertThat(pbs.job(plain)).containsEntry("Account_Name", "physics");
        assertThat(priv.resolve("resource_group")).content().doesNotContain("physics:");
        assertThat(pbs.pbshook("fs", "-g", "physics").require()).containsPattern(": 90[0-9]{3} ");
        assertThat(copy("merge")).isNotEmptyFile();
    }
}
