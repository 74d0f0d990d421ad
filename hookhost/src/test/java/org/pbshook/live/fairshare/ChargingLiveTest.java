package org.pbshook.live.fairshare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.fairshare.Adjustment;
import org.pbshook.fairshare.LedgerEntry;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.SchedulerProcess;
import org.pbshook.testing.Await;

class ChargingLiveTest extends FairshareFixture {
    private static final List<String> USERS = List.of("alice", "bob", "carol");
    private static final String GROUP = "alice 11 root 1\nbob 12 root 1\ncarol 13 root 1\nidle 14 root 1\n";

    /** The entity "idle" runs nothing, and so shows where the others would be without their jobs. */
    @ParameterizedTest
    @ValueSource(strings = {"ncpus*walltime", "ncpus"})
    void refundsOfTwoHundredJobsLeaveUsageWhereItWouldHaveBeen(String formula) throws Exception {
        setCpus(100);
        pbs.qmgr("set server scheduler_iteration = 4");
        configure(
                "fairshare_usage_res: %s\nfairshare_decay_time: 00:00:15\nfairshare_decay_factor: 0.8"
                        .formatted(formula),
                GROUP,
                Map.of("alice", 1e5, "bob", 1e5, "carol", 1e5, "idle", 1e5));
        enable("refund_at_end");
        String rerun = sleep("alice", 600, "-l ncpus=2");
        String forced = sleep("carol", 600, "-l ncpus=3");
        sleep("bob", 20, "-l ncpus=1 -J 1-18");
        // A MoM that is starting jobs reports on none, so these are charged before the rest arrive.
        Await.until(() -> assertThat(Math.min(usage("alice"), usage("bob"))).isGreaterThan(usage("idle")));
        Random random = new Random(1);
        for (int i = 0; i < 180; i++) {
            sleep(
                    USERS.get(i % 3),
                    random.nextInt(3) == 0 ? 0 : random.nextInt(16),
                    "-l ncpus=" + (1 + random.nextInt(2)));
        }
        pbs.run("root", "qrerun", rerun).require();
        double beforeDecay = usage("idle");
        Await.until(() -> {
            assertThat(pbs.job(rerun)).containsEntry("run_count", "2").containsKey("resources_used.ncpus");
            assertThat(usage("idle")).isLessThan(beforeDecay);
            assertThat(select()).containsExactlyInAnyOrder(rerun, forced);
        });
        pbs.run("root", "qdel", rerun).require();
        pbs.run("root", "qdel", "-W", "force", forced).require();
        settle();

        Map<String, Double> usage = new SchedPriv(priv).read().usage().byEntity();
        List<Adjustment> refunds = history().stream()
                .map(LedgerEntry::adjustment)
                .filter(change -> change.kind() == Adjustment.Kind.ADD)
                .toList();
        assertThat(refunds)
                .noneMatch(refund -> refund.why().contains("[]"))
                .anyMatch(refund -> refund.why().contains("[1]"));
        assertThat(refunds)
                .filteredOn(refund -> refund.why().contains(" " + rerun))
                .hasSize(2);
        for (String user : USERS) {
            double total = -refunds.stream()
                    .filter(refund -> refund.entity().equals(user))
                    .mapToDouble(Adjustment::amount)
                    .sum();
            double error = usage.get(user) - usage.get("idle");
            System.out.printf(
                    "MEASURED %s: %s is off by %.3f of %.1f; %d runs refunded%n",
                    formula, user, error, total, refunds.size());
            assertThat(Math.abs(error)).as(user).isLessThan(total / 100);
        }
    }

    @Test
    void aOneCpuJobsEndLowersUsageByOneAndAnUnseenJobsByNothing() throws Exception {
        setCpus(4);
        stock(Map.of("alice", 100.0));
        String job = sleep("alice", 600, "-l ncpus=1");
        String array = sleep("bob", 600, "-l ncpus=1 -J 1-2");
        enable("refund_at_end");
        Await.until(() -> {
            cycle();
            assertThat(usage("alice")).isEqualTo(101);
            assertThat(usage("bob")).isEqualTo(3);
        });
        pbs.run("root", "qdel", job, array).require();
        settle();
        assertThat(List.of(usage("alice"), usage("bob"))).containsExactly(100.0, 1.0);

        sleep("alice", 1, "-l ncpus=1");
        settle();
        assertThat(usage("alice")).isEqualTo(100);
        assertThat(history()).hasSize(3).allMatch(refund -> refund.adjustment().amount() == -1);

        Files.writeString(priv.resolve("sched_config"), "fair_share: false ALL\n", StandardOpenOption.APPEND);
        new SchedulerProcess(priv).reload();
        pbs.qmgr("set server job_sort_formula = ncpus");
        try {
            String free = sleep("alice", 600, "-l ncpus=1");
            Await.until(() -> assertThat(pbs.job(free)).containsKey("resources_used.ncpus"));
            cycle();
            pbs.run("root", "qdel", free).require();
            settle();
            assertThat(usage("alice")).isEqualTo(100);
            assertThat(pbs.pbshook("doctor").output()).contains("refund_at_end needs fair_share");
        } finally {
            pbs.qmgr("unset server job_sort_formula");
        }
    }

    @Test
    void aJobThatEndsWhileTheDaemonIsDownIsRefundedOnItsReturn() throws Exception {
        configure("fairshare_usage_res: ncpus*walltime", GROUP, Map.of("alice", 100.0));
        enable("refund_at_end");
        daemon().kill();
        String job = sleep("alice", 600, "-l ncpus=2");
        Await.until(() -> {
            cycle();
            assertThat(usage("alice")).isGreaterThan(100);
        });
        pbs.run("root", "qdel", job).require();
        Await.until(() -> assertThat(select()).isEmpty());
        daemon().start();
        settle();
        assertThat(usage("alice")).isEqualTo(100);
    }

    @Test
    void everyRunIsChargedInFullAtItsQueuesWeight() throws Exception {
        setCpus(16);
        stock(Map.of("bob", 50.0));
        pbs.qmgrAll(
                "create queue free queue_type = execution, enabled = true, started = true\ncreate queue dear queue_type = execution, enabled = true, started = true\n");
        try {
            daemon();
            Files.writeString(scratch.resolve("hooks/charge_in_full.yaml"), "weights: {free: 0, dear: 2.5}");
            List<String> plain = new ArrayList<>();
            for (int seconds : List.of(1, 2, 5, 11)) {
                plain.add(sleep("alice", seconds, "-l ncpus=2"));
            }
            sleep("bob", 9, "-q free -l ncpus=1 -J 1-2");
            String dear = sleep("carol", 7, "-q dear -l ncpus=2");
            enable("charge_in_full");
            cycle();
            settle();
            double used = 0;
            for (String job : plain) {
                used += cpuSeconds(job);
            }
            assertThat(usage("alice")).isCloseTo(1 + used, within(1e-6));
            assertThat(usage("bob")).isCloseTo(50, within(1e-6));
            assertThat(usage("carol")).isCloseTo(1 + 2.5 * cpuSeconds(dear), within(1e-6));
        } finally {
            pbs.deleteJobs();
            pbs.qmgrAll("delete queue free,dear\n");
        }
    }

    @Test
    void usageIsTheCpusRunningNowEvenAfterAHandEdit() throws Exception {
        setCpus(8);
        stock(Map.of("bob", 50.0));
        String job = sleep("alice", 600, "-l ncpus=3");
        sleep("alice", 600, "-l ncpus=1 -J 1-2");
        daemon();
        assertThat(pbs.pbshook("enable", "usage_is_running_cpus", "--yes").require())
                .contains("erases all past usage");
        Await.until(() -> {
            cycle();
            assertThat(pbs.job(job)).containsKey("resources_used.ncpus");
            assertThat(List.of(usage("alice"), usage("bob"))).containsExactly(6.0, 1.0);
        });
        pbs.pbshook("fs", "-s", "alice", "9").require();
        pbs.run("root", "qdel", job).require();
        Await.until(() -> {
            cycle();
            assertThat(usage("alice")).isEqualTo(3);
        });

        // With the hook stopped, any rise would be the scheduler's own charge.
        daemon().clear();
        String unseen = sleep("carol", 600, "-l ncpus=2");
        Await.until(() -> {
            cycle();
            assertThat(cpuSeconds(unseen)).isGreaterThan(6);
        });
        assertThat(usage("carol")).isEqualTo(1);
        pbs.pbshook("disable", "usage_is_running_cpus", "--yes").require();
        pbs.pbshook("fs", "--restore", copy("usage_is_running_cpus").toString()).require();
        assertThat(pbs.pbshook("fs", "-g", "bob").require()).contains(": 50 (cput)");
    }
}
