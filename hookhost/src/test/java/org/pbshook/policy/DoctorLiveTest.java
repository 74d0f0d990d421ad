package org.pbshook.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.pbshook.doctor.Doctor;
import org.pbshook.doctor.Finding;
import org.pbshook.testing.Await;

class DoctorLiveTest extends LivePolicies {
    private static List<Finding> findings() throws Exception {
        return Doctor.examine(pbs.conf, pbs.batch, Optional.of(hooks()));
    }

    private static List<Finding> problems() throws Exception {
        return findings().stream()
                .filter(finding -> finding.severity() == Finding.Severity.PROBLEM)
                .toList();
    }

    /** Expects these problems alone, runs their fixes as printed, and expects none. */
    private static void cure(String... topics) throws Exception {
        List<Finding> found = problems();
        assertThat(found).extracting(Finding::topic).as(found.toString()).containsExactlyInAnyOrder(topics);
        for (Finding finding : found) {
            ProcessBuilder shell = new ProcessBuilder("bash", "-ec", finding.fix());
            shell.environment().put("PATH", pbs.conf.exec().resolve("bin") + ":/usr/bin:/bin");
            assertThat(shell.start().waitFor()).as(finding.fix()).isZero();
        }
        Await.until(() -> assertThat(problems()).isEmpty());
    }

    @Test
    void itsFixesCureWhatItFinds() throws Exception {
        Await.until(() -> assertThat(problems()).isEmpty());
        assertThat(pbs.pbshook("doctor").require()).contains("always prime time", "Problems: 0");

        pbs.qmgr("set hook pbshook enabled = false");
        assertThat(pbs.pbshook("doctor").status()).isEqualTo(1);
        cure("forwarder");

        use("guaranteed_share.py");
        cure("preemption");

        Files.setPosixFilePermissions(
                hooks().resolve("guaranteed_share.yaml"), PosixFilePermissions.fromString("rw-rw-rw-"));
        cure("permissions");

        // The log has whole seconds.
        Thread.sleep(Duration.ofSeconds(1));
        Files.writeString(scheduler.file("resource_group"), "physics 1 root 10\r\n", StandardOpenOption.APPEND);
        cure("reload", "resource_group");

        use("require_walltime.py");
        pbs.addNativeHook("renamed", "event=queuejob", SAMPLES.resolve("require_walltime.py"));
        cure("duplicate");
        pbs.qmgr("delete hook renamed");
    }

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
