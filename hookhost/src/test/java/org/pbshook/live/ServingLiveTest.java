package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.pbshook.testing.Await;
import org.pbshook.testing.LiveServer;

/** The daemon beside a real server, in good times and bad. */
class ServingLiveTest extends LiveTest {
    private static final String REWRITE = """
            # hook: event=queuejob
            import pbs
            e = pbs.event()
            largest = max(v.resources_available["ncpus"] for v in pbs.server().vnodes())
            e.job.Resource_List["select"] = pbs.select("1:ncpus=1:mpiprocs=%d" % largest)
            pbs.logmsg(pbs.LOG_DEBUG, "rewrote a job of " + e.requestor)
            """;

    private static Map<String, String> vnode(String name) throws Exception {
        return LiveServer.attributes(pbs.run("root", "pbsnodes", "-v", name).require());
    }

    @Test
    void pythonRewritesAJobAndJavaScriptAddedLaterRefusesTheNext() throws Exception {
        daemon.drop("rewrite.py", REWRITE);
        assertThat(pbs.job(pbs.qsub("alice"))).containsEntry("Resource_List.select", "1:ncpus=1:mpiprocs=32");
        assertThat(pbs.log()).contains(";Hook;Server@" + pbs.name + ";rewrote a job of alice\n");
        daemon.drop("stop.js", "// hook: event=queuejob\npbs.event().reject(`not ${pbs.event().requestor} ✗`)");
        assertThat(pbs.run("bob", "qsub").output()).isEqualTo("qsub: not bob ✗");
    }

    @Test
    void theEnvironmentCrossesUnchanged() throws Exception {
        Path submit = Files.writeString(
                directory.resolve("submit.sh"), """
                export A=005 B=.123 C=x,y D="it's \\"so\\"" E='é\\n' F=$'line\\nbreak' G=$'caf\\xe9'
                greet() { echo "$1"; }; export -f greet
                %1$s/qstat -fw "$(%1$s/qsub -f -V -N 123 -- /bin/true)" | grep -a -e Job_Name -e Variable_List | cat -v
                """.formatted(pbs.conf.exec().resolve("bin")));
        String withoutHooks = pbs.shell("alice", submit).require();
        daemon.drop("copy.py", """
                # hook: event=queuejob
                import pbs
                variables = pbs.event().job.Variable_List
                variables["COPY"] = variables.get("G", "") + variables.get("C", "")
                """);
        pbs.qsub("alice");
        // PBS 20's qstat takes the byte for a control character.
        String odd = withoutHooks.contains("G=caf^)") ? "caf^)" : "cafM-i";
        assertThat(withoutHooks).contains("Job_Name = 123", "A=005", "G=" + odd);
        assertThat(pbs.shell("alice", submit).require().replace(",COPY=" + odd + "x\\,y", "+"))
                .containsOnlyOnce("+")
                .satisfies(seen -> assertThat(seen.replace("+", "")).isEqualTo(withoutHooks));
    }

    @Test
    void periodicHooksChangeVnodesAndSubmitJobs() throws Exception {
        Path submitted = directory.resolve("submitted");
        daemon.drop("rewrite.py", REWRITE);
        daemon.drop("submit.py", """
                # hook: event=periodic freq=1
                import os, subprocess, pbs
                if not os.path.exists("%1$s"):
                    qsub = pbs.pbs_conf["PBS_EXEC"] + "/bin/qsub"
                    job = subprocess.check_output([qsub, "-f", "--", "/bin/true"], user="bob", group="bob", cwd="/", text=True)
                    open("%1$s", "w").write(job.strip())
                """.formatted(submitted));
        daemon.drop("tag.js", """
                // hook: event=periodic freq=1
                const n3 = pbs.event().vnode_list.n3;
                n3.comment = 'tagged; "by" a hook';
                n3.state = pbs.ND_OFFLINE;
                n3.resources_available.ssd = true;
                n3.resources_available.qlist = null;
                """);
        Await.until(() -> assertThat(vnode("n3"))
                .containsEntry("comment", "tagged; \"by\" a hook")
                .containsEntry("resources_available.ssd", "True")
                .hasEntrySatisfying("state", state -> assertThat(state).contains("offline"))
                .doesNotContainKey("resources_available.qlist"));
        Await.until(() -> assertThat(Files.readString(submitted)).isNotEmpty());
        assertThat(pbs.job(Files.readString(submitted)))
                .containsEntry("euser", "bob")
                .containsEntry("Resource_List.mpiprocs", "32");
        daemon.clear();
        pbs.qmgrAll("""
                set node n3 state -= offline
                set node n3 comment = "large memory"
                set node n3 resources_available.qlist = p_queue
                unset node n3 resources_available.ssd
                """);
    }

    @Test
    void jobsThatEndWhileTheDaemonIsAwayAreDelivered() throws Exception {
        daemon.drop("rewrite.py", REWRITE);
        daemon.drop("ended.py", """
                # hook: event=jobobit
                import pbs
                job = pbs.event().job
                pbs.logjobmsg(job.id, "ended with %d in a queue of %s" % (job.Exit_status, job.queue.resources_max["walltime"]))
                """);
        String first = runJob("/bin/false");
        Await.until(() -> assertThat(pbs.log()).contains(";Job;" + first + ";ended with 1 in a queue of 48:00:00\n"));
        List<String> running = List.of(runJob("/bin/sleep", "600"), runJob("/bin/sleep", "600"));

        daemon.signal("STOP");
        assertThat(pbs.run("alice", "qsub").output()).contains("try again");
        daemon.kill();
        assertThat(pbs.run("alice", "qsub").output()).contains("try again");
        for (String id : running) {
            pbs.run("alice", "qdel", id).require();
            Await.until(() -> assertThat(pbs.job(id)).containsEntry("job_state", "F"));
        }
        daemon.start();
        Await.until(() -> assertThat(pbs.log())
                .contains(running.stream().map(id -> id + ";ended with").toList()));
        pbs.qsub("alice");
    }

    @Test
    void aHookThatCallsTheWaitingServerCostsOneEvent() throws Exception {
        daemon.drop("stuck.py", """
                # hook: event=queuejob alarm=2
                import os, pbs
                if pbs.event().requestor == "bob":
                    os.system(pbs.pbs_conf["PBS_EXEC"] + "/bin/qstat")
                """);
        assertThat(pbs.run("bob", "qsub").output())
                .isEqualTo("qsub: request rejected as filter hook 'stuck' got an alarm call. Please inform Admin");
        assertThat(pbs.qsub("alice")).endsWith("." + pbs.name);
    }

    @Test
    void aResourceDefinedMeanwhileIsKnownAtOnce() throws Exception {
        daemon.drop("seats.py", """
                # hook: event=queuejob
                import pbs
                resources = pbs.event().job.Resource_List
                pbs.event().reject(repr(resources["seats"] + 1) if "seats" in resources else "undefined")
                """);
        assertThat(pbs.run("alice", "qsub").output()).endsWith("undefined");
        pbs.qmgr("create resource seats type=long");
        assertThat(pbs.run("alice", "qsub", "-l", "seats=4").output()).endsWith("5");
        pbs.qmgr("delete resource seats");
        assertThat(pbs.run("alice", "qsub").output()).endsWith("undefined");
    }

    @Test
    void installingTwiceAndUninstallingLeavesTheServerAsItWas() throws Exception {
        pbs.pbshook("uninstall").require();
        String before = pbs.qmgr("print server")
                + pbs.run("root", "qmgr", "-c", "print hook").output();
        daemon.drop("rewrite.py", REWRITE);
        assertThat(daemon.status().forwarder()).startsWith("not installed");
        assertThat(pbs.pbshook("install").require()).contains("for queuejob.");
        String installed = pbs.qmgr("print hook");
        pbs.pbshook("install").require();
        assertThat(pbs.qmgr("print hook")).isEqualTo(installed);
        pbs.pbshook("uninstall").require();
        assertThat(pbs.qmgr("print server")
                        + pbs.run("root", "qmgr", "-c", "print hook").output())
                .isEqualTo(before);
        pbs.pbshook("install").require();
    }

    @Test
    void importedHooksSwapOverAndBack() throws Exception {
        Path script = Files.writeString(directory.resolve("native.py"), """
                import json, pbs, sys
                with open(pbs.hook_config_filename) as file:
                    pbs.event().job.Account_Name = json.load(file)["account"] + "-" + sys.implementation.name
                """);
        pbs.addNativeHook("account", "event=queuejob,order=4", script);
        pbs.qmgr("import hook account application/x-config default "
                + Files.writeString(directory.resolve("native.json"), "{\"account\": \"a1\"}"));
        pbs.addNativeHook("mom", "event=execjob_begin,enabled=false", script);
        String hooks = directory.resolve("hooks").toString();
        assertThat(pbs.pbshook("import", "--hooks", hooks).require())
                .contains("account: will run", "mom: stays native", "execjob_begin");
        Await.until(() -> assertThat(daemon.hook("account").enabled()).isFalse());
        assertThat(pbs.job(pbs.qsub("alice"))).containsEntry("Account_Name", "a1-cpython");

        assertThat(pbs.pbshook("swap", "hosted", "--hooks", hooks).require()).isEqualTo("Now hosted: account");
        assertThat(pbs.job(pbs.qsub("alice"))).containsEntry("Account_Name", "a1-graalpy");
        assertThat(pbs.pbshook("swap", "native", "--hooks", hooks).require()).isEqualTo("Now native: account");
        assertThat(pbs.job(pbs.qsub("alice"))).containsEntry("Account_Name", "a1-cpython");
        assertThat(daemon.hook("account").runs()).isEqualTo(1);
        pbs.qmgrAll("delete hook account\ndelete hook mom\n");
    }
}
