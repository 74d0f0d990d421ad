package org.pbshook.offline.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.chain.Decider;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.offline.cases.Runs;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.script.HostCalls;
import org.pbshook.testing.Hooks;

/** The hooks' functions for fairshare and the calendar, against the sandbox. */
class FairshareHooksTest {
    private static final Map<String, String> FILES = Map.of(
            "a.py", """
                # hook: event=queuejob
                import pbs, pbshook, pbshook.fairshare as fs
                done = [fs.add("alice", -0.5, key="k"), fs.add("alice", -0.5, key="k"), fs.set("new", 3)]
                pbs.logmsg(pbs.LOG_DEBUG, f"{done} {fs.usage('alice')} {fs.share('alice')} {fs.factor('new')}")
                change = pbshook.next_prime_change()
                pbs.logmsg(pbs.LOG_DEBUG, f"{pbshook.is_prime()} {change:%H:%M} {pbshook.is_prime(change)}")
                """,
            "b.js", """
                // hook: event=queuejob
                const fs = pbshook.fairshare;
                console.log(fs.add("alice", 1, { key: "k" }), fs.set_all({ bob: 1, new: 4 }), fs.usage("lab"), fs.charge(pbs.event().job));
                const change = pbshook.next_prime_change();
                console.log(pbshook.is_prime(), `${change.getHours()}:${change.getMinutes()}`, pbshook.is_prime(change));
                """,
            "audited.js", """
                // hook: event=periodic mode=audit config=prime_qlist
                const fs = pbshook.fairshare;
                console.log(fs.set("alice", 5), fs.set_all({ alice: 6 }), pbshook.reconcile_tags().changed);
                """,
            "audited.yaml", "tags: {appA: {always: 'node[1-16]'}}",
            "call.js", """
                // hook: event=queuejob enabled=false
                eval("pbshook.fairshare." + pbs.event().job.Account_Name);
                """,
            "functions.cases", """
                sched_config unknown_shares: 0
                resource_group lab 1 root 1
                resource_group alice 2 lab 3
                resource_group bob 3 lab 1
                usage alice=100

                case both languages read and change usage, and read the calendar
                  qsub => log="[True, False, True] 99.5 0.75 0.0" log="true 1 101.5 null"
                       => log="True 17:30 False" log="true 17:30 false"

                case a hook in audit mode changes nothing
                  periodic => log="true 1 16" usage/alice=100 vnode/node1/qlist=workq,np_queue

                hooks call
                -A "add('x@y', 1)"                     => crash "x@y"
                -A "add('lab', 1)"                     => crash "lab is a group"
                -A "add('bob', '1')"                   => crash "must be a number"
                -A "set('bob', -1)"                    => crash "negative"
                -A "add('bob', NaN)"                   => crash "must be a number"
                -A "usage('bob', {scheduler: 'gpu'})"  => crash "not gpu"
                -A "running('ncpus')"                  => crash "periodic and jobobit"
                -A "share_accounts()"                  => crash "fairshare_entity: Account_Name"
                """);

    @TestFactory
    Stream<DynamicTest> hooksCallThem(@TempDir Path directory) throws IOException {
        for (Map.Entry<String, String> file : FILES.entrySet()) {
            Files.writeString(directory.resolve(file.getKey()), file.getValue());
        }
        return Runs.of(directory).asTests();
    }

    @Test
    void aRedeliveredEventRepeatsNoChange() throws IOException {
        SandboxFairshare fairshare = new SandboxFairshare();
        HostFunctions hostFunctions = fairshare.addTo(new HostFunctions());
        Cluster cluster = new Sandbox(Site.builtIn(), Decider.NONE).cluster();
        Hook hook = Hooks.with("h", "event=jobobit");
        Event event = Event.of(EventType.JOBOBIT, "", "", Map.of());
        for (int delivery = 0; delivery < 2; delivery++) {
            HostCalls calls = hostFunctions.forRun(hook, event, "key", List.of(), cluster, new ArrayList<>());
            calls.call("fairshare.add", "[\"alice\", 1]");
            calls.call("fairshare.add", "[\"alice\", 1]");
            calls.call("fairshare.set_all", "[{\"bob\": 10}]");
            calls.call("fairshare.add", "[\"bob\", 1]");
        }
        assertThat(fairshare.tree(cluster).findOrNew("bob").usage()).isEqualTo(11);
        assertThat(fairshare.tree(cluster).findOrNew("alice").usage()).isEqualTo(3);
    }
}
