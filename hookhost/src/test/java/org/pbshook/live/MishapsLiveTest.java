package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.model.Deadline;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.pbs.NativeHook;
import org.pbshook.testing.Await;

/** What users and administrators do by accident costs nobody else anything. */
class MishapsLiveTest extends LiveTest {
    private static final String PRELUDE = "\nimport os, pbs\ne = pbs.event()\nname = str(e.job.Job_Name)\n";
    private static final String REFUSER =
            "# hook: event=runjob" + PRELUDE + "if name == 'refuse' and os.path.exists('%s'): e.reject('no\\nlicence')";

    private Path refusing;

    @BeforeEach
    void startRefusing() throws Exception {
        refusing = Files.writeString(directory.resolve("refusing"), "");
    }

    @AfterEach
    void restore() throws Exception {
        pbs.qmgr("set server scheduling = false, log_events = 511, job_history_enable = true");
    }

    private static String submit(String user, String... options) throws Exception {
        List<String> words = new ArrayList<>(List.of("-o", "/dev/null", "-e", "/dev/null"));
        words.addAll(List.of(options));
        words.addAll(List.of("--", "/bin/true"));
        return pbs.qsub(user, words.toArray(String[]::new));
    }

    private static void awaitState(String id, String state) throws Exception {
        Await.until(() -> assertThat(pbs.job(id)).containsEntry("job_state", state));
    }

    private static long runRequestsSince(int logLength) throws Exception {
        return pbs.log()
                .substring(logLength)
                .lines()
                .filter(line -> line.contains("from Scheduler@"))
                .filter(line -> line.matches(".*Type (15|23|97) .*"))
                .count();
    }

    @Test
    void aRefusedArrayWaitsAndOthersJobsRun() throws Exception {
        daemon.drop("refuser.py", REFUSER.formatted(refusing));
        // The wait must not depend on what modifyjob hooks say.
        daemon.drop("frozen.py", "# hook: event=modifyjob" + PRELUDE + "e.reject('no changes')");
        String array = submit("alice", "-N", "refuse", "-J", "1-3");
        String other = submit("bob");
        int before = pbs.log().length();

        pbs.qmgr("set server scheduling = true");

        awaitState(other, "F");
        Await.until(() -> assertThat(pbs.job(array))
                .containsEntry("job_state", "W")
                .containsEntry("Hold_Types", "n")
                .hasEntrySatisfying("comment", comment -> assertThat(comment).contains("again at", "no\\nlicence")));
        assertThat(runRequestsSince(before)).isBetween(2L, 20L);

        Files.delete(refusing);

        awaitState(array, "F");
        assertThat(pbs.job(array)).containsEntry("Exit_status", "0");
    }

    @Test
    void aHoldThatIsSetDuringTheWaitOutlastsIt() throws Exception {
        daemon.drop("refuser.py", REFUSER.formatted(refusing));
        String array = submit("alice", "-N", "refuse", "-J", "1-3");
        pbs.qmgr("set server scheduling = true");
        awaitState(array, "W");

        pbs.run("root", "qhold", "-h", "uos", array).require();
        Files.delete(refusing);

        Await.until(() -> assertThat(pbs.job(array)).doesNotContainKey("Execution_Time"));
        awaitState(submit("bob"), "F");
        assertThat(pbs.job(array)).containsEntry("job_state", "H").containsEntry("Hold_Types", "sou");
    }

    @Test
    void manyRefusedArraysOfOneUserCostFewCycles() throws Exception {
        daemon.drop("refuser.py", REFUSER.formatted(refusing));
        for (int i = 0; i < 30; i++) {
            submit("alice", "-N", "refuse", "-J", "1-3");
        }
        String other = submit("bob");
        int before = pbs.log().length();

        pbs.qmgr("set server scheduling = true");

        awaitState(other, "F");
        assertThat(runRequestsSince(before)).isLessThan(25);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anArrayThatIsDeletedDuringACycleDoesNotStallTheScheduler(boolean history) throws Exception {
        long scheduler = pbs.pid("sched_priv/sched.lock");
        daemon.drop("pause.py", """
                # hook: event=runjob
                import os, signal
                if os.path.exists("%1$s"):
                    os.kill(%2$d, signal.SIGSTOP)
                    os.remove("%1$s")
                """.formatted(refusing, scheduler));
        pbs.qmgr("set server job_history_enable = " + history);
        submit("bob");
        String array = submit("alice", "-J", "1-3");
        String other = submit("bob");
        try {
            pbs.qmgr("set server scheduling = true");
            Await.until(() -> assertThat(refusing).doesNotExist());
            pbs.run("alice", "qdel", array).require();
        } finally {
            pbs.signal("CONT", scheduler);
        }

        Await.until(() -> assertThat(pbs.log()).contains(other + ";Job Run at request of Scheduler"));
        Await.until(() -> assertThat(daemon.log()).contains("stuck on array " + array));
        assertThat(pbs.run("root", "pbs_rstat").output()).isEmpty();
    }

    @Test
    void theSchedulerDoesNotSpinWhileTheDaemonIsDown() throws Exception {
        daemon.drop("refuser.py", REFUSER.formatted(refusing));
        String array = submit("alice", "-J", "1-3");
        daemon.kill();
        int before = pbs.log().length();
        try {
            pbs.qmgr("set server scheduling = true");
            Await.until(() -> assertThat(runRequestsSince(before)).isPositive());
            Thread.sleep(3000);

            assertThat(runRequestsSince(before)).isLessThan(10);
        } finally {
            daemon.start();
        }
        awaitState(array, "F");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            e.job.Output_Path = "nosuchhost.invalid:/x" | the server does not take Output_Path
            pbs.server().vnode("caf\\udce9")            | the server's look-up failed
            """)
    void whatTheServerDoesNotTakeIsAFailureOfThatHook(String code, String logged) throws Exception {
        daemon.drop(
                "lenient.py", "# hook: event=queuejob on_error=accept" + PRELUDE + "e.job.project = 'lost'\n" + code);

        String id = submit("alice");

        assertThat(pbs.job(id)).containsEntry("project", "_pbs_project_default");
        Await.until(() -> assertThat(pbs.pbshook("log", "--hook", "lenient", "--verdict", "failed", "--json")
                        .output())
                .contains(logged));
    }

    @Test
    void statusAndDoctorNameLogEventsThatSwitchTheCacheOff() throws Exception {
        daemon.drop("scan.py", "# hook: event=queuejob" + PRELUDE + "list(pbs.server().jobs())");

        pbs.qmgr("set server log_events = 255");

        Await.until(() -> assertThat(pbs.pbshook("status").status()).isEqualTo(4));
        assertThat(List.of(pbs.pbshook("status").output(), pbs.pbshook("doctor").output()))
                .allMatch(output -> output.contains("set server log_events = 511"));
        pbs.qmgr("set server log_events = 511");
        Await.until(() -> assertThat(pbs.pbshook("status").status()).isZero());
    }

    @Test
    void aCallOfAFrozenServerEndsAtTheCallersDeadline() throws Exception {
        pbs.signal("STOP");
        try {
            assertThatThrownBy(() -> Deadline.after(Duration.ofSeconds(1)).apply(() -> NativeHook.list(pbs.batch)))
                    .hasMessage("the PBS server has not answered for 1 s");
        } finally {
            pbs.signal("CONT");
        }
        assertThat(NativeHook.list(pbs.batch)).isNotEmpty();
    }

    @Test
    void aPeriodicHookSeesTheSubjobsThatANativeOneSees() throws Exception {
        daemon.drop("refuser.py", REFUSER.formatted(refusing));
        String array = submit("alice", "-N", "refuse", "-J", "1-9:2");
        String refused = array.replace("[]", "[5]");
        pbs.run("root", "qrun", "-H", "(" + pbs.name + ":ncpus=1)", refused);

        assertThat(new LiveCluster(pbs.batch, new LiveFacts(pbs.conf)).list(ObjectKind.JOB, ""))
                .map(PbsObject::name)
                .containsExactly(array, refused);
    }

    @Test
    void anIdleServerWithASuspendedJobIsLeftAlone() throws Exception {
        pbs.qmgr("set server job_history_enable = false");
        daemon.drop("scan.py", "# hook: event=queuejob" + PRELUDE + "list(pbs.server().jobs())");
        int start = pbs.log().length();
        String id = runJob("/bin/sleep", "600");
        Await.until(() -> pbs.run("root", "qsig", "-s", "suspend", id).require());
        pbs.run("root", "qdel", submit("alice")).require();
        submit("alice");

        Await.until(() -> {
            int before = pbs.log().length();
            Thread.sleep(20_000);
            assertThat(pbs.log().substring(before)).doesNotContain("Type 19 ");
        });
        assertThat(pbs.log().substring(start)).doesNotContain("code=15140", "code=15001", "could not find job");
    }

    @Test
    void hooksOnTheExecutionHostChangeNothingBehindTheCache() throws Exception {
        daemon.drop("look.py", "# hook: event=queuejob" + PRELUDE + """
                if name == "look":
                    server = pbs.server()
                    holds = [str(job.Hold_Types) for job in server.jobs()]
                    ncpus = [int(v.resources_available["ncpus"]) for v in server.vnodes() if v.name == "n1"]
                    e.reject(f"{holds} {ncpus}")
                """);
        String id = runJob("/bin/sleep", "600");
        Await.until(() -> assertThat(pbs.job(id)).containsEntry("substate", "42"));
        assertThat(pbs.run("bob", "qsub", "-N", "look").output()).contains("['n']");
        Path script = Files.writeString(directory.resolve("mom.py"), """
                import pbs
                e = pbs.event()
                for job in e.job_list.values():
                    job.Hold_Types = pbs.hold_types("o")
                e.vnode_list["n1"] = pbs.vnode("n1")
                e.vnode_list["n1"].resources_available["ncpus"] = 77
                """);
        pbs.addNativeHook("mom", "event=exechost_periodic,freq=2", script);
        try {
            Await.until(() -> {
                assertThat(pbs.job(id)).containsEntry("Hold_Types", "o");
                assertThat(pbs.run("root", "pbsnodes", "-v", "n1").output()).contains("ncpus = 77");
            });

            assertThat(pbs.run("bob", "qsub", "-N", "look").output()).isEqualTo("qsub: ['o'] [77]");
        } finally {
            pbs.qmgr("delete hook mom");
        }
    }
}
