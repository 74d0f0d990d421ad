package org.pbshook.live.fairshare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.pbshook.fairshare.Adjustment;
import org.pbshook.fairshare.JobRun;
import org.pbshook.fairshare.Ledger;
import org.pbshook.fairshare.LedgerEntry;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.SchedulerProcess;
import org.pbshook.model.ObjectKind;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.PbsClient;
import org.pbshook.testing.Await;

class LedgerLiveTest extends FairshareFixture {
    private static final List<String> USERS = List.of("alice", "bob", "carol");
    private static final String GROUP = "lab 10 root 1\nalice 11 lab 1\nbob 12 lab 1\ncarol 13 root 1\n";
    private static final int CHANGES = 10_000;
    private static final int KILLS = 4;

    /** After a kill, this repeats the changes since it last noted its progress. */
    private static final String HOOK = """
            # hook: event=periodic freq=1 alarm=120
            import pathlib
            from pbshook import fairshare
            progress = pathlib.Path("%s")
            done = int(progress.read_text())
            for i in range(done, min(done + 250, %d)):
                fairshare.add(("alice", "bob", "carol")[i %% 3], 1 + i %% 7 / 8, key=str(i))
                if i %% 50 == 49:
                    progress.with_suffix(".new").write_text(str(i + 1))
                    progress.with_suffix(".new").replace(progress)
            """;

    /** Decay is real but slight, so that any one lost or doubled change, or second of a job's, would show. */
    @Test
    void tenThousandChangesLandOnceThroughDecaysReloadsAndKills() throws Exception {
        setCpus(12);
        configure(
                "fairshare_usage_res: ncpus*walltime\nfairshare_decay_time: 00:00:05\nfairshare_decay_factor: 0.9999999",
                GROUP,
                Map.of());
        long started = Instant.now().getEpochSecond();
        Map<String, String> owners = new HashMap<>();
        for (int i = 0; i < 12; i++) {
            owners.put(sleep(USERS.get(i % 3), 3600, "-l ncpus=1"), USERS.get(i % 3));
        }
        Path progress = Files.writeString(scratch.resolve("progress"), "0");
        daemon();
        AtomicBoolean finished = new AtomicBoolean();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            Future<Integer> requests = threads.submit(() -> cycleUntil(finished));
            try {
                daemon().drop("changes.py", HOOK.formatted(progress, CHANGES));
                Random random = new Random(1);
                for (int kill = 1; kill <= KILLS; kill++) {
                    awaitProgress(progress, CHANGES * kill / (KILLS + 1));
                    Thread.sleep(random.nextInt(200));
                    daemon().kill();
                    daemon().start();
                }
                awaitProgress(progress, CHANGES);
                pbs.pbshook("fs", "--sync").require();
                Await.until(() -> requireExactUsage(owners));
            } finally {
                finished.set(true);
            }
            List<LedgerEntry> history = history();
            assertThat(history).allMatch(posting -> posting.state() != LedgerEntry.State.UNCERTAIN);
            assertThat(history)
                    .filteredOn(posting -> posting.adjustment().kind() == Adjustment.Kind.ADD)
                    .hasSize(CHANGES);
            long decays = (new SchedPriv(priv).read().usage().lastDecay() - started) / 5;
            assertThat(decays).isPositive();
            try (Ledger ledger = new Ledger(new SchedPriv(priv))) {
                System.out.printf(
                        "MEASURED %d s, %d cycles asked for, %d decays, %d batches sent, %d charges carried%n",
                        Instant.now().getEpochSecond() - started,
                        requests.get(),
                        decays,
                        ledger.generation() / 2,
                        history.size() - CHANGES);
            }
        }
    }

    /** Fails only if the hook stalls, however slow the machine. */
    private static void awaitProgress(Path progress, int goal) throws Exception {
        for (String done; Integer.parseInt(done = Files.readString(progress)) < goal; ) {
            String before = done;
            Await.until(() -> assertThat(progress).content().isNotEqualTo(before));
        }
    }

    private void requireExactUsage(Map<String, String> owners) throws Exception {
        Map<String, Double> expected = new HashMap<>();
        for (int i = 0; i < CHANGES; i++) {
            expected.merge(USERS.get(i % 3), 1 + i % 7 / 8.0, Double::sum);
        }
        // In one request, since the walltimes move on every few seconds.
        List<PbsClient.Entry> jobs = pbs.batch.selectJobs(List.of(), List.of("resources_used"), "");
        assertThat(jobs).hasSameSizeAs(owners.keySet());
        for (PbsClient.Entry job : jobs) {
            double seconds =
                    new JobRun(LiveCluster.toObject(ObjectKind.JOB, job)).used().get("walltime");
            expected.merge(owners.get(job.name()), seconds, Double::sum);
        }
        for (String user : USERS) {
            assertThat(usage(user)).as(user).isCloseTo(1 + expected.get(user), within(0.1));
        }
    }

    /** Keeps the scheduler cycling, and reloads it now and then. */
    private int cycleUntil(AtomicBoolean finished) throws Exception {
        int requests = 0;
        while (!finished.get()) {
            pbs.batch.manage("SET", "SERVER", "", List.of(new PbsClient.Attribute("scheduling", "", "True")));
            if (++requests % 200 == 0) {
                new SchedulerProcess(priv).reload();
            }
            Thread.sleep(2);
        }
        return requests;
    }

    @Test
    void withoutADaemonAChangeIsDeliveredOrWaitsWhileSchedulingIsOff() throws Exception {
        configure("", GROUP, Map.of("alice", 100.0));
        assertThat(pbs.pbshook("fs", "-a", "alice", "-0.5").require()).isEmpty();
        assertThat(priv.resolve("usage.touch")).doesNotExist();

        pbs.qmgr("set server scheduling = false");
        for (int i = 0; i < 2; i++) {
            assertThat(pbs.pbshook("fs", "-a", "alice", "10").require()).contains("has not taken it yet");
        }
        assertThat(pbs.qmgr("list server scheduling")).contains("False");
        assertThat(pbs.pbshook("fs", "-g", "alice", "--json").require()).contains("\"usage\":119.5");
        cycle();
        pbs.pbshook("fs", "--sync").require();
        assertThat(usage("alice")).isEqualTo(119.5);
    }

    @Test
    void aDamagedFileIsRestoredUnderARunningScheduler() throws Exception {
        configure("fairshare_usage_res: ncpus", GROUP, Map.of("alice", 100.0));
        pbs.pbshook("fs", "-a", "alice", "1").require();
        Files.write(priv.resolve("usage"), new byte[0]);
        assertThat(pbs.pbshook("fs", "-a", "alice", "1").output()).contains("is damaged");
        pbs.pbshook("fs", "--restore").require();
        sleep("alice", 60, "-l ncpus=1");
        Await.until(() -> {
            cycle();
            assertThat(usage("alice")).isEqualTo(102);
        });
    }

    @Test
    void aSecondSchedulerHasItsOwnLedgerAndItsJobsAreRefundedThere() throws Exception {
        configure("", GROUP, Map.of("alice", 7.0));
        Path second = pbs.conf.home().resolve("sched_priv_second");
        Files.createDirectories(pbs.conf.home().resolve("sched_logs_second"));
        Files.createDirectories(
                second, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxr-x---")));
        for (String file : List.of("holidays", "dedicated_time")) {
            Files.copy(priv.resolve(file), second.resolve(file), StandardCopyOption.REPLACE_EXISTING);
        }
        configure(second, "fairshare_usage_res: ncpus", GROUP, Map.of("alice", 50.0));
        pbs.qmgr("create sched second partition = p2, sched_host = " + pbs.name);
        Process scheduler =
                new ProcessBuilder(pbs.conf.exec().resolve("sbin/pbs_sched").toString(), "-N", "-I", "second").start();
        try {
            pbs.qmgr("create queue second queue_type = execution, enabled = true, started = true, partition = p2");
            pbs.qmgr("set node " + pbs.name + " partition = p2");
            pbs.qmgr("set sched second scheduling = true");
            Await.until(
                    () -> assertThat(new SchedulerProcess(second).isRunning()).isTrue());
            new SchedulerProcess(second).reload();
            assertThat(pbs.pbshook("fs", "-I", "second", "-a", "alice", "10").require())
                    .isEmpty();
            assertThat(pbs.pbshook("fs", "-I", "third").output()).isEqualTo("Scheduler third does not exist");

            enable("refund_at_end");
            String job = sleep("alice", 600, "-q second -l ncpus=1");
            Await.until(() -> {
                pbs.qmgr("set sched second scheduling = true");
                assertThat(new SchedPriv(second).read().usage().byEntity()).containsEntry("alice", 61.0);
            });
            pbs.run("root", "qdel", job).require();
            Await.until(() ->
                    assertThat(new SchedPriv(second).read().usage().byEntity()).containsEntry("alice", 60.0));
            assertThat(usage("alice")).isEqualTo(7);
        } finally {
            pbs.deleteJobs();
            // The server spins for ever on the connection of a scheduler that is deleted while it runs.
            scheduler.destroy();
            Await.until(() -> assertThat(pbs.qmgr("list sched second state")).contains("down"));
            pbs.qmgrAll("unset node " + pbs.name + " partition\ndelete queue second\ndelete sched second\n");
        }
    }
}
