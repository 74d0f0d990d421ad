package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.pbshook.testing.Await;

class MemoryTiersLiveTest extends LivePolicies {
    private static final Map<String, String> MEMORY =
            Map.of("node1", "64gb", "node2", "16gb", "node3", "4gb", "node4", "4000mb");

    @BeforeEach
    void addTiers() throws Exception {
        scheduler.addVnodes(nodes(1, 4), 2, MEMORY::get);
        pbs.qmgr("set node node1,node2,node3,node4 resources_available.qlist = appA");
    }

    private static String chunks(String options) throws Exception {
        return pbs.job(submit(1, "alice", "-h -q appA " + options).getFirst()).get("schedselect");
    }

    @Test
    void jobsFillTheSmallestNodesFirst() throws Exception {
        List<String> jobs = new ArrayList<>(submit(1, "alice", "-q appA"));
        pbs.pbshook("enable", "memory_tiers", "--yes").require();
        jobs.addAll(submit(7, "alice", "-q appA"));
        pbs.qmgr("set server scheduling = true");
        Await.until(() -> assertThat(runningOn(jobs))
                .containsExactly("node4", "node4", "node3", "node3", "node2", "node2", "node1", "node1"));
        assertThat(pbs.job(jobs.getLast())).containsEntry("Resource_List.mem", "2000mb");

        assertThat(chunks("-l select=2:ncpus=2+mem=1gb")).contains("2:ncpus=2:mem=4000mb:", "+1:mem=1gb:");
        assertThat(chunks("-l ncpus=2 -l mem=4gb")).contains("mem=4gb");
        assertThat(chunks("-l ncpus=1 -J 1-3")).contains("mem=2000mb");
        assertThat(chunks("-l nodes=2:ppn=2")).contains("2:ncpus=2:mem=4096000KB");
        pbs.run(
                        "alice",
                        "qalter",
                        "-l",
                        "select=ncpus=2",
                        submit(1, "alice", "-h -q appA").getFirst())
                .require();
        assertThat(pbs.run("root", "qstat", "-fw").output()).contains("Resource_List.select = ncpus=2:mem=4000mb");
        assertThat(pbs.run("alice", "qsub", "-l", "select=1:ncpus=1:mem=30").output())
                .contains("the unit is missing");
        assertThat(pbs.run("alice", "qsub", "-l", "mem=30").output()).contains("the unit is missing");
    }

    @Test
    void aPinnedJobWaitsForItsTierOnceDoctorsFixesHaveBeenMade() throws Exception {
        use("memory_tiers.py", "tiers: {small: {up_to: 4gb}, large: {}}\npin: memtier");
        for (String line : pbs.pbshook("doctor").output().lines().toList()) {
            if (line.contains("qmgr -c") && line.contains("memtier")) {
                pbs.qmgr(line.split("'")[1]);
            }
        }
        scheduler.append("sched_config", "resources: \"memtier\"");
        List<String> jobs = submit(5, "alice", "-q appA");
        scheduler.cycle();
        Await.until(
                () -> assertThat(runningOn(jobs)).containsOnly("node3", "node4").hasSize(4));
        assertThat(pbs.job(jobs.getLast())).containsEntry("job_state", "Q");
    }

    @Test
    void underCgroupsNoDefaultIsAddedUntilOneIsNamed() throws Exception {
        use("memory_tiers.py");
        pbs.qmgr("create hook pbs_cgroups event=execjob_begin");
        try {
            Path config = Files.writeString(
                    directory.resolve("cgroups.json"), "{\"cgroup\": {\"memory\": {\"enabled\": true}}}");
            pbs.qmgr("import hook pbs_cgroups application/x-config default " + config);
            assertThat(chunks("-l select=1")).doesNotContain("mem=");
            assertThat(pbs.pbshook("doctor").output()).contains("cgroups enforce memory");
            pbs.qmgr("set hook pbs_cgroups enabled = false");
            assertThat(chunks("-l select=1")).contains("mem=2000mb");
            pbs.qmgr("set hook pbs_cgroups enabled = true");
            use("memory_tiers.py", "mem_per_cpu: 1gb");
            assertThat(chunks("-l select=1")).contains("mem=1gb");
        } finally {
            pbs.qmgr("delete hook pbs_cgroups");
        }
    }
}
