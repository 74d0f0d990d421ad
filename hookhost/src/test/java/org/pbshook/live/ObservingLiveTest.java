package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.format.Json;
import org.pbshook.testing.Await;
import org.pbshook.testing.DaemonProcess;
import org.pbshook.testing.LiveServer;

/** Audit mode, the decision log and state on a real server, with the daemon's files on a small disk of their own. */
@Tag("live")
class ObservingLiveTest {
    private static final String PRELUDE = "\nimport os, pbs, pbshook\ne = pbs.event()\n";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path directory;

    private static LiveServer pbs;
    private static DaemonProcess daemon;
    private static Path disk;

    @BeforeAll
    static void start() throws Exception {
        pbs = new LiveServer();
        pbs.reset();
        disk = Files.createDirectories(pbs.conf.home().resolve("pbshook"));
        shell("root", "mount -t tmpfs -o size=192m,mode=700 tmpfs " + disk).require();
        daemon = pbs.serve(directory);
    }

    @AfterEach
    void clear() throws Exception {
        daemon.clear();
        pbs.deleteJobs();
    }

    @AfterAll
    static void stop() throws Exception {
        try {
            pbs.reset();
            daemon.close();
        } finally {
            shell("root", "umount -l " + disk).require();
        }
    }

    private static LiveServer.Result shell(String user, String script) throws Exception {
        String path = "PATH=$PATH:/usr/sbin:/sbin:" + pbs.conf.exec().resolve("bin") + "\n";
        return pbs.shell(user, Files.writeString(directory.resolve("script"), path + script));
    }

    private static List<JsonNode> log(String... filters) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("log", "--all", "--json"));
        arguments.addAll(List.of(filters));
        List<JsonNode> entries = new ArrayList<>();
        for (String line :
                pbs.pbshook(arguments.toArray(String[]::new)).output().lines().toList()) {
            if (line.startsWith("{")) {
                entries.add(Json.MAPPER.readTree(line));
            }
        }
        return entries;
    }

    /** Long scripts make submissions overlap. Some are refused after our hooks, with and without using up an id. */
    @Test
    void everyJobIsTiedToItsOwnSubmission() throws Exception {
        daemon.drop("ties.js", "// hook: event=queuejob,resvsub\n");
        Path later = Files.writeString(
                directory.resolve("later.py"),
                "import pbs\ne = pbs.event()\nif str(e.job.Job_Name).endswith('3'): e.reject('no')\n");
        pbs.addNativeHook("later", "event=queuejob,order=9", later);
        Map<String, String> names = shell("alice", """
                        for k in a b c d; do
                          for i in $(seq 25); do
                            bad=$([ $((i % 7)) = 0 ] && echo -q nowhere)
                            id=$(yes '# padding' | head -n $((i % 2 * 40000 + 1)) | qsub -f -h $bad -N $k$i 2>/dev/null) && echo $id $k$i
                          done &
                        done
                        wait
                        """)
                .require()
                .lines()
                .collect(Collectors.toMap(line -> line.split(" ")[0], line -> line.split(" ")[1]));
        pbs.qmgr("delete hook later");
        assertThat(names).hasSize(76);
        Await.until(() -> {
            List<JsonNode> entries = log("--hook", "ties");
            Map<String, String> tied = new HashMap<>();
            entries.forEach(entry -> tied.put(
                    entry.get("job").asText(),
                    entry.at("/input/objects/job/attributes/Job_Name").asText()));
            tied.remove("");
            assertThat(entries).hasSize(100);
            assertThat(tied).isEqualTo(names);
        });
        String reservation = pbs.run("alice", "pbs_rsub", "-R", "203701010000", "-D", "60")
                .output()
                .split(" ")[0];
        Await.until(() -> assertThat(log("--job", reservation)).hasSize(1));
    }

    @Test
    void aDecisionHoldsNoSecretAndPassesAsACase() throws Exception {
        daemon.drop("leaky.py", "# hook: event=queuejob" + PRELUDE + """
                pbs.logmsg(pbs.LOG_DEBUG, str(e.job.Variable_List))
                e.job.Variable_List["MADE"] = "hush-made"
                e.job.project = "p"
                """);
        String id = shell("alice", "OUTER=hush-outer qsub -f -hV -v 'A=\"hush-one,hush-two\"' -- /bin/echo hush-outer")
                .require();
        Await.until(() -> assertThat(log("--job", id)).hasSize(1));
        assertThat(log("--job", id).toString())
                .contains("OUTER=***", "HOME=***")
                .doesNotContain("hush");
        Path hooks = Files.createDirectory(directory.resolve("tested"));
        Files.copy(directory.resolve("hooks/leaky.py"), hooks.resolve("leaky.py"));
        Files.writeString(
                hooks.resolve("past.cases"),
                pbs.pbshook("log", "--job", id, "--case").require());
        assertThat(hooks.resolve("past.cases")).content().contains("project=p");
        pbs.pbshook("test", hooks.toString()).require();
    }

    @Test
    void anAuditedHookChangesNothingInAnyKindOfEvent() throws Exception {
        daemon.drop("trial.py", "# hook: event=queuejob,runjob,jobobit,periodic mode=audit wake=load" + PRELUDE + """
                pbs.logmsg(pbs.LOG_ERROR, "only a rehearsal")
                pbshook.state.add("runs")
                pbshook.fairshare.add("rehearser", 1000)
                if e.type == pbs.PERIODIC:
                    for vnode in e.vnode_list.values():
                        vnode.comment = "rehearsed"
                    e.accept()
                if e.type != pbs.JOBOBIT:
                    e.job.project = "rehearsed"
                if e.type != pbs.QUEUEJOB:
                    e.reject("would refuse")
                """);
        String id = pbs.qsub("alice", "-o", "/dev/null", "-e", "/dev/null");
        pbs.run("root", "qrun", "-H", "(" + pbs.name + ":ncpus=1)", id).require();
        Await.until(() -> assertThat(log("--hook", "trial"))
                .map(entry -> entry.at("/input/type").asText() + " "
                        + entry.at("/hooks/0/verdict").asText())
                .contains("queuejob changed", "runjob rejected", "jobobit rejected", "periodic changed"));
        assertThat(log("--hook", "trial").toString()).contains("usage of rehearser += 1000");
        assertThat(pbs.job(id)).containsEntry("Exit_status", "0").containsEntry("project", "_pbs_project_default");
        assertThat(pbs.run("root", "pbsnodes", "-av").output()).doesNotContain("rehearsed");
        assertThat(pbs.pbshook("fs").output()).doesNotContain("rehearser");
        assertThat(pbs.pbshook("state", "trial").output()).isEqualTo("Hook trial keeps nothing.");
        assertThat(pbs.log()).doesNotContain("only a rehearsal");

        daemon.signal("STOP");
        try {
            pbs.qsub("alice");
        } finally {
            daemon.signal("CONT");
        }
    }

    @Test
    void aJobsEndCountsOnceThoughItsWorkerDies() throws Exception {
        daemon.drop("ends.py", "# hook: event=jobobit" + PRELUDE + """
                pbshook.state.add("ended")
                if not pbshook.is_redelivery():
                    os._exit(1)
                pbshook.state.set("done", True)
                """);
        String id = pbs.qsub("alice", "-o", "/dev/null", "-e", "/dev/null");
        pbs.run("root", "qrun", "-H", "(" + pbs.name + ":ncpus=1)", id).require();
        Await.until(() ->
                assertThat(pbs.pbshook("state", "ends").output()).isEqualTo("KEY    VALUE\ndone   true\nended  1"));
    }

    @Test
    void aFullDiskCostsOnlyTheRecords() throws Exception {
        daemon.drop("full.js", "// hook: event=queuejob\npbs.event().job.project = 'decided';");
        Path filler = disk.resolve("filler");
        assertThat(shell("root", "cat /dev/zero > " + filler).output()).contains("No space left");
        Await.until(() -> {
            assertThat(pbs.job(pbs.qsub("alice"))).containsEntry("project", "decided");
            assertThat(daemon.status().problems().toString()).contains("decisions are not being recorded");
        });
        assertThat(pbs.job(pbs.qsub("alice"))).containsEntry("project", "decided");
        assertThat(pbs.pbshook("log", "--user", "nobody").output()).isEqualTo("No decision matches.");

        Files.delete(filler);
        String id = pbs.qsub("alice");
        Await.until(() -> assertThat(log("--job", id)).hasSize(1));
        assertThat(daemon.status().problems().toString()).doesNotContain("decisions");
    }
}
