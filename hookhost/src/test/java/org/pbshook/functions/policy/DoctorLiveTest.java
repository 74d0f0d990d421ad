package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.pbshook.testing.Await;

class DoctorLiveTest extends LivePolicies {
    @Test
    void namesEachMistakeAndChangesNothing() throws Exception {
        addTaggedNodes(2);
        use("prime_qlist.py");
        use("memory_tiers.py");
        use("guaranteed_share.py");
        Await.until(() -> assertThat(pbs.qmgr("list server")).contains("max_run_res_soft.mem"));
        daemon.drop(
                "asks.py", "# hook: event=runjob\nimport subprocess\nsubprocess.run(['/opt/pbs/bin/qstat', '-B'])\n");
        Files.writeString(hooks().resolve("memory_tiers.yaml"), "# None.\n");
        Path config = scheduler.file("sched_config");
        Files.writeString(config, Files.readString(config).replace("resources: \"qlist\"", """
                node_sort_key: "HIGH mem" ALL
                node_sort_key: "mem LOW" # smallest first
                preemptive_sched: false prime
                """));
        Files.writeString(scheduler.file("holidays"), "Weekday 0600 1730\n");
        daemon.kill();
        String before = pbs.qmgr("print server") + pbs.qmgr("print node @default") + Files.readString(config);
        try {
            assertThat(pbs.pbshook("doctor", "--hooks", hooks().toString()).output())
                    .contains(
                            "no daemon is listening",
                            "asks.py:3: the hook runs qstat",
                            "add on_error=accept",
                            "holidays:1: keywords are case-sensitive",
                            "problem (holidays): " + scheduler.file("holidays") + ": the scheduler finds no YEAR",
                            "write node_sort_key: \"mem HIGH\" ALL",
                            "drops this node_sort_key",
                            "do not fill the smallest nodes first",
                            "does not keep preemptive_sched on",
                            "\"resources\" lacks qlist",
                            "queue workq has no default_chunk.qlist");
            assertThat(pbs.qmgr("print server") + pbs.qmgr("print node @default") + Files.readString(config))
                    .isEqualTo(before);
        } finally {
            daemon.start();
        }
    }
}
