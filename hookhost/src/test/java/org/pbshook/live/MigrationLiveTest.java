package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.pbshook.format.Json;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.pbs.NativeHook;
import org.pbshook.testing.Await;
import org.pbshook.testing.LiveServer;

/** {@code import}, {@code compare}, {@code swap} and {@code rollback} on a real server. */
class MigrationLiveTest extends LiveTest {
    private static final String START = "import pbs, sys\ne = pbs.event()\nside = sys.implementation.name\n";

    private static void addNative(String name, String settings, String code) throws Exception {
        pbs.addNativeHook(name, settings, Files.writeString(directory.resolve(name + ".py"), START + code));
    }

    private static String pbshook(String... arguments) throws Exception {
        return pbs.pbshook(arguments).require();
    }

    /** Returns the ids of the jobs that were submitted meanwhile. */
    private static List<String> whileSubmitting(Await.Assertion action) throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        try (var thread = Executors.newSingleThreadExecutor()) {
            Future<List<String>> ids = thread.submit(() -> {
                List<String> accepted = new ArrayList<>();
                while (!done.get()) {
                    LiveServer.Result result = pbs.run("alice", "qsub", "-N", "j");
                    if (result.status() == 0) {
                        accepted.add(result.output());
                    }
                    pbs.qmgr("set server comment = c" + accepted.size());
                }
                return accepted;
            });
            try {
                action.check();
            } finally {
                done.set(true);
            }
            return ids.get();
        }
    }

    @AfterEach
    void deleteNativeHooks() throws Exception {
        for (NativeHook hook : NativeHook.list(pbs.batch)) {
            if (!hook.name().equals(Forwarder.NAME)) {
                pbs.qmgr("delete hook " + hook.name());
            }
        }
    }

    @Test
    void eachEventMeetsEachHookOnceAndInOrder() throws Exception {
        Path seen = directory.resolve("seen");
        for (String name : List.of("z", "y")) {
            addNative(name, "event=queuejob", "e.job.Job_Name = '%s' + str(e.job.Job_Name)".formatted(name));
        }
        addNative(
                "x",
                "event='queuejob,execjob_begin',order=5",
                "e.job.Job_Name = 'x' + str(e.job.Job_Name)\ne.job.Account_Name = side");
        addNative("audit", "event=management", """
                if e.management.objtype == pbs.MGR_OBJ_SERVER:
                    with open("%s", "a") as file:
                        print(e.management.attribs[0].value, file=file)
                """.formatted(seen));
        pbshook("import");

        List<String> ids = whileSubmitting(() -> {
            for (int round = 0; round < 2; round++) {
                pbshook("swap", "hosted", "--no-trial");
                pbshook("swap", "native");
            }
        });

        String jobs = pbs.run("root", "qstat", "-f").require();
        assertThat(jobs.lines().filter(line -> line.contains("Job_Name = ")))
                .hasSameSizeAs(ids)
                .containsOnly("    Job_Name = xyzj");
        assertThat(jobs).contains("Account_Name = cpython", "Account_Name = graalpy");
        assertThat(Files.readAllLines(seen)).hasSameSizeAs(ids).doesNotHaveDuplicates();
    }

    @Test
    void aMixedHookRunsOnBothSidesAndIsRestoredExactly() throws Exception {
        Path seen = directory.resolve("events");
        addNative(
                "mixed",
                "event='queuejob,periodic,execjob_begin',freq=1,alarm=20,fail_action=offline_vnodes",
                """
                with open("%s", "a") as file:
                    print({pbs.QUEUEJOB: "queuejob", pbs.PERIODIC: "periodic"}.get(e.type, "begin"), side, file=file)
                if e.type == pbs.QUEUEJOB:
                    e.job.Job_Name = "first"
                """.formatted(seen));
        addNative("second", "event=queuejob", "e.job.Job_Name = str(e.job.Job_Name) + '-second'");
        String before = pbs.qmgr("print hook mixed");
        assertThat(pbshook("import")).contains("mixed: will run\n    it stays native for execjob_begin");

        assertThat(pbshook("swap", "hosted", "mixed"))
                .isEqualTo("Now hosted: mixed\nmixed stays native for execjob_begin");
        Files.writeString(seen, "");
        runJob("/bin/true");
        Await.until(() -> assertThat(Files.readAllLines(seen))
                .containsOnly("queuejob graalpy", "periodic graalpy", "begin cpython"));

        pbshook("swap", "native");
        Files.writeString(seen, "");
        assertThat(pbs.qmgr("print hook mixed")).isEqualTo(before);
        assertThat(pbs.job(runJob("/bin/true"))).containsEntry("Job_Name", "first-second");
        Await.until(() -> assertThat(Files.readAllLines(seen))
                .containsOnly("queuejob cpython", "periodic cpython", "begin cpython"));
    }

    @Test
    void swapPutsAFailingHookBackAndSaysSo() throws Exception {
        addNative("fragile", "event=queuejob", "e.job.Account_Name = {'cpython': 'a'}[side]");
        pbshook("import");

        whileSubmitting(() -> {
            LiveServer.Result result = pbs.pbshook("swap", "hosted");
            assertThat(result.status()).isOne();
            assertThat(result.output()).contains("fragile is native again", "KeyError: 'graalpy'");
        });

        assertThat(pbs.job(pbs.qsub("alice"))).containsEntry("Account_Name", "a");
        assertThat(pbs.pbshook("status").output()).contains("the native hook is back in force");
    }

    @Test
    void aComparisonFindsOnlyTheRealDifferences() throws Exception {
        addNative("early", "event='queuejob,modifyjob'", """
                if str(e.job.Job_Name) == "refuse" or (str(e.job.Job_Name) == "differ" and side == "graalpy"):
                    e.reject("not today")
                1 / (str(e.job.Job_Name) != "crash")
                e.job.Resource_List["walltime"] = pbs.duration(90)
                e.job.Resource_List["select"] = pbs.select("1:ncpus=%d" % len(list(pbs.server().queues())))
                e.job.Resource_List["pmem"] = pbs.size("1024mb")
                e.job.Resource_List["cput"] = None
                e.job.Hold_Types = pbs.hold_types("u")
                e.job.Rerunable = False
                e.job.Priority = 7
                e.job.Execution_Time = 4000000000
                e.job.Variable_List["LIST"] = "a\\,b"
                e.job.Variable_List["NUMBER"] = 5
                if e.type == pbs.QUEUEJOB:
                    e.job.queue = pbs.server().queue("workq")
                    e.job.Variable_List["GONE"] = None
                """);
        addNative("late", "event='queuejob,runjob',order=9", """
                if e.type == pbs.RUNJOB:
                    e.job.project = "p"
                    e.reject("")
                try:
                    e.job.Account_Name = side if str(e.job.Job_Name) == "account" else "same"
                    e.accept()
                except SystemExit:
                    pass
                """);
        pbshook("import");
        assertThat(pbshook("compare", "start")).startsWith("Comparing: early, late");

        assertThat(pbs.run("alice", "qsub", "-N", "refuse").output()).isEqualTo("qsub: not today");
        assertThat(pbs.run("alice", "qsub", "-N", "crash").output()).contains("encountered an exception");
        String id = pbs.qsub("alice", "-l", "cput=5", "-v", "GONE=1");
        pbs.qsub("alice", "-N", "differ");
        assertThat(pbs.job(pbs.qsub("alice", "-N", "account"))).containsEntry("Account_Name", "cpython");
        pbs.run("alice", "qalter", "-N", "other", id).require();
        assertThat(pbs.run("root", "qrun", "-H", "(" + pbs.name + ":ncpus=1)", id)
                        .status())
                .isNotZero();

        Await.until(() -> {
            JsonNode hooks = Json.MAPPER
                    .readTree(pbs.pbshook("compare", "--json").output())
                    .get("hooks");
            assertThat(hooks.findValues("differences"))
                    .as(hooks.toString())
                    .map(JsonNode::toString)
                    .containsExactly(
                            "[{\"what\":\"verdict\",\"native_value\":\"accepted\",\"hosted_value\":\"rejected: not today\"}]",
                            "[{\"what\":\"Account_Name\",\"native_value\":\"cpython\",\"hosted_value\":\"graalpy\"}]");
            assertThat(hooks.findValuesAsText("requests")).containsExactly("6", "4");
        });
        assertThat(pbshook("compare", "stop")).isEqualTo("Stopped comparing: early, late");
        Await.until(() -> assertThat(daemon.status().events()).isEmpty());
        assertThat(pbs.pbshook("compare").output()).containsPattern("early .* 5 of 6 +3 of 3");
    }

    @Test
    void aRollbackIsInForceWhenTheCommandReturns() throws Exception {
        daemon.drop("name.py", "# hook: event=queuejob\nimport pbs\npbs.event().job.Job_Name = 'good'");
        long good = daemon.status().revision();
        daemon.drop("name.py", "# hook: event=queuejob\nimport pbs\npbs.event().reject('bad')");

        pbshook("rollback");

        assertThat(pbs.job(pbs.qsub("alice"))).containsEntry("Job_Name", "good");
        assertThat(pbshook("status")).contains("a rollback to revision " + good);
        assertThat(pbshook("revisions").lines().skip(1).findFirst().orElseThrow())
                .endsWith("rollback to " + good + "; changed name.py");
    }
}
