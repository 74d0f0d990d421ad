package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.pbshook.functions.policy.LivePolicies.nodes;

import java.nio.file.Files;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.pbshook.model.PbsObject;
import org.pbshook.testing.Await;

/** Each policy that gives its limits to the scheduler, with plain jobs and arrays. */
class LimitsLiveTest extends EnabledPolicies {
    private static final String SIZE = "Resource_List.outstanding_cpu_seconds";
    private static final String LIMIT = "max_run_res.outstanding_cpu_seconds";
    private static final String SOFT = "max_run_res_soft.ncpus";

    @Test
    void theCapCoversJobsAndArraysFromBeforeItAndHoldsWithoutTheDaemon() throws Exception {
        scheduler.addVnodes(nodes(1, 2), 16, _ -> "4gb");
        String options = "-l walltime=60:00:00";
        String early = submit("alice", options);
        pbs.run("root", "qrun", early).require();
        submit("alice", options);
        String array = submit("alice", options + " -J 1-10");
        pbs.qmgr("set server max_run_res.ncpus = [u:carol=1]");
        enable("max_outstanding", "cpu_hours: 600\nusers: {bob: 120}");
        Await.until(() -> assertThat(server()).containsKey(LIMIT));
        submit("alice", options + " -J 1-10");
        submit("bob", options + " -J 1-10");
        pbs.qmgr("set server scheduling = true");
        awaitRunning("alice", 10);
        awaitRunning("bob", 2);
        assertThat(server()).containsEntry("max_run_res.ncpus", "[u:carol=1]");

        String held = submit("carol", "-h -l outstanding_cpu_seconds=1,walltime=100");
        pbs.run("carol", "qalter", "-l", "outstanding_cpu_seconds=", held).require();
        assertThat(pbs.job(held)).containsEntry(SIZE, "100");
        pbs.run("carol", "qalter", "-l", "walltime=200", held).require();
        pbs.run("carol", "qmove", "appA", held).require();
        assertThat(pbs.job(held)).containsEntry(SIZE, "200");

        daemon.kill();
        String meanwhile = submit("carol", "-l walltime=100");
        assertThat(pbs.run("carol", "qsub", "-l", "outstanding_cpu_seconds=1").status())
                .isNotZero();
        assertThat(pbs.run("carol", "qalter", "-l", "walltime=999:00:00", held).status())
                .isNotZero();
        assertThat(pbs.run("carol", "qmove", "workq", held).status()).isNotZero();
        scheduler.cycle();
        assertThat(pbs.job(meanwhile)).containsEntry("job_state", "Q");
        daemon.start();
        awaitRunning("carol", 1);

        // The room that one ending job leaves is enough for the shorter subjobs.
        pbs.run("alice", "qalter", "-l", "walltime=01:00:00", array).require();
        pbs.run("alice", "qdel", early).require();
        Await.until(() -> assertThat(running("alice"))
                .filteredOn(job -> job.name().startsWith(array.replaceFirst("].*", "")))
                .hasSize(10));
        assertThat(daemon.hook("max_outstanding").rejected()).isZero();

        disable("max_outstanding");
        assertThat(server()).doesNotContainKey(LIMIT).containsKey("max_run_res.ncpus");
        awaitRunning("bob", 10);
    }

    @Test
    void deletingTheHookLiftsTheCap() throws Exception {
        scheduler.addVnodes(nodes(1, 1), 8, _ -> "4gb");
        enable("max_outstanding", "cpu_hours: 2");
        pbs.qmgr("set server scheduling = true");
        submit("alice", "-l walltime=01:00:00 -J 1-4");
        awaitRunning("alice", 2);
        Files.delete(directory.resolve("hooks/max_outstanding.py"));
        awaitRunning("alice", 4);
        submit("bob", "-l walltime=09:00:00");
        awaitRunning("bob", 1);
    }

    @Test
    void disablingTheCapStartsTheJobsThatItHeldBackWithoutTheDaemon() throws Exception {
        scheduler.addVnodes(nodes(1, 1), 8, _ -> "4gb");
        enable("max_outstanding", "cpu_hours: 2");
        pbs.qmgr("set server scheduling = true");
        submit("alice", "-l walltime=01:00:00 -J 1-4");
        awaitRunning("alice", 2);
        daemon.close();
        try {
            pbs.qmgr("set hook pbshook enabled = false");
            pbs.pbshook("disable", "max_outstanding", "--yes").require();
            awaitRunning("alice", 4);
        } finally {
            daemon.start();
            pbs.qmgr("set hook pbshook enabled = true");
        }
    }

    @Test
    void elapsedTimeMakesRoomThatIsNotSpentTwice() throws Exception {
        scheduler.addVnodes(nodes(1, 1), 200, _ -> "4gb");
        enable("max_outstanding", "cpu_hours: 1");
        pbs.qmgr("set server scheduling = true");
        String wide = submit("alice", "-l ncpus=60,walltime=60");
        awaitRunning("alice", 1);
        // After ten seconds of the wide job there is room for one subjob, and the whole cap holds six.
        submit("alice", "-l walltime=600 -J 1-20");
        Await.until(() -> assertThat(running("alice")).hasSize(2));
        Await.until(() -> assertThat(server()).containsEntry(LIMIT, "[u:PBS_GENERIC=3600]"));
        pbs.run("alice", "qdel", wide).require();
        awaitRunning("alice", 6);
        assertThat(daemon.hook("max_outstanding").rejected()).isZero();
    }

    @Test
    void onlyWhatEndsByPrimeTimeBorrowsWhateverTheSortKey() throws Exception {
        scheduler.addVnodes(nodes(1, 2), 8, node -> node.equals("node1") ? "64gb" : "4gb");
        scheduler.append("sched_config", "node_sort_key: \"mem LOW\" ALL");
        primeTimeFrom(ZonedDateTime.now().plusMinutes(150));
        String tooLong = "-q appA -l walltime=72:00:00";
        String brief = "-q appA -l walltime=02:00:00";
        submit("alice", tooLong + " -l select=1:ncpus=1 -l place=pack");
        submit("bob", brief + " -l select=1:ncpus=1 -l place=pack");
        submit("bob", brief + " -l nodes=1");
        String jobWide = submit("carol", "-h " + brief);
        enable("prime_qlist", "tags: {appA: {always: node1, non_prime: node2}, appB: {prime: node2}}");
        Await.until(() -> assertThat(jobs())
                .allSatisfy(job -> assertThat(job.get("Resource_List.select").orElseThrow())
                        .contains("prime_window=appA/")));
        submit("alice", tooLong + " -J 1-2");
        submit("alice", "-q appA");
        submit("bob", brief + " -J 1-2 -l select=2:ncpus=1 -l place=pack");
        String lengthened = submit("alice", brief + " -l select=ncpus=1");
        pbs.run("alice", "qalter", "-l", "walltime=03:00:00", lengthened).require();
        pbs.run("carol", "qalter", "-l", "ncpus=2", jobWide).require();
        assertThat(pbs.job(jobWide).get("schedselect")).contains("ncpus=2", "prime_window=appA/2h");
        String byNodes = submit("carol", "-h -l nodes=1 " + brief);
        Await.until(() -> assertThat(pbs.job(byNodes).get("schedselect")).contains("appA/2h"));
        assertThat(pbs.run("carol", "qalter", "-l", "nodes=2", byNodes).output())
                .contains("change its size with -l select");
        pbs.run("carol", "qalter", "-l", "select=2:ncpus=1", byNodes).require();
        assertThat(pbs.job(byNodes).get("schedselect")).startsWith("2:").contains("appA/2h");
        pbs.qmgr("set server scheduling = true");
        awaitRunning("alice", 5);
        awaitRunning("bob", 4);
        assertThat(vnodes("alice")).containsOnly("node1");
        assertThat(vnodes("bob")).containsOnly("node2");

        daemon.kill();
        submit("carol", tooLong);
        awaitRunning("carol", 1);
        assertThat(vnodes("carol")).containsOnly("node1");
        daemon.start();
        assertThat(schedulerLog()).doesNotContain("Failed to run");
    }

    @Test
    void anEqualShareIsForUsersWhoCanRunAndNothingIsPreemptedInVain() throws Exception {
        scheduler.addVnodes(nodes(1, 8), 1, _ -> "4gb");
        enable("guaranteed_share", "share: equal");
        enable("max_outstanding", "cpu_hours: 10");
        pbs.qmgr("set server scheduling = true");
        submit("alice", "-l walltime=01:00:00 -J 1-6");
        submit("alice", "-l walltime=01:00:00 -r n");
        submit("alice", "-l walltime=01:00:00 -r n");
        awaitRunning("alice", 8);
        submit("carol", "-l walltime=00:01:00,ncpus=2");
        submit("bob", "-l walltime=11:00:00");
        long runs = daemon.hook("guaranteed_share").runs();
        Await.until(() -> assertThat(daemon.hook("guaranteed_share").runs()).isGreaterThan(runs));
        scheduler.cycle();
        assertThat(server()).containsEntry(SOFT, "[u:PBS_GENERIC=8]");
        assertThat(schedulerLog()).doesNotContain("preempted");

        // The cap lets Bob have two of his four cpus.
        long start = System.nanoTime();
        submit("bob", "-l walltime=05:00:00 -J 1-9");
        Await.until(() -> assertThat(server()).containsEntry(SOFT, "[u:PBS_GENERIC=4]"));
        System.out.printf("a newcomer's share was set after %d ms%n", (System.nanoTime() - start) / 1_000_000);
        awaitRunning("bob", 2);
        awaitRunning("alice", 6);
        assertThat(schedulerLog().lines().filter(line -> line.contains("Job preempted")))
                .hasSize(2);

        String before = pbs.qmgr("print server");
        Files.writeString(
                directory.resolve("hooks/guaranteed_share.yaml"), "share: fixed\namounts: {ncpus: 1, cpus: 1}");
        Files.writeString(directory.resolve("hooks/max_outstanding.yaml"), "cpu_hours: 1\nuser: {bob: 2}");
        Await.until(() -> assertThat(daemon.log()).contains("no resource cpus", "user: unknown key"));
        assertThat(pbs.qmgr("print server")).isEqualTo(before);
        Files.writeString(directory.resolve("hooks/guaranteed_share.yaml"), "share: equal");
        Files.writeString(directory.resolve("hooks/max_outstanding.yaml"), "cpu_hours: 10");
    }

    private List<String> vnodes(String user) {
        return running(user).stream()
                .map((PbsObject job) -> job.get("exec_vnode").orElseThrow())
                .flatMap(vnodes -> Stream.of(vnodes.split("\\+")))
                .map(chunk -> chunk.split("[(:]")[1])
                .toList();
    }
}
