package org.pbshook.daemon.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.decisions.Decisions;
import org.pbshook.functions.state.StateFile;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.DaemonStatus;
import org.pbshook.protocol.EncodedEvent;
import org.pbshook.protocol.Message;
import org.pbshook.testing.Await;
import org.pbshook.testing.DaemonProcess;
import org.pbshook.testing.FakeServer;

/** The daemon, its workers and the forwarder, each in its own process, with no PBS. */
class DaemonTest extends DaemonWithoutPbs {
    private static final String PRELUDE = "\nimport os, pbs, pbshook\ne = pbs.event()\nname = str(e.job.Job_Name)\n";

    @BeforeAll
    static void start() throws Exception {
        daemon.start();
    }

    @AfterEach
    void clear() throws Exception {
        daemon.clear();
    }

    private static void python(String name, String header, String body) throws Exception {
        daemon.drop(name + ".py", "# hook: " + header + PRELUDE + body);
    }

    @Test
    void hooksInBothLanguagesChangeAndRefuseAJob() throws Exception {
        python("a", "event=queuejob", """
                e.job.Resource_List["select"] = pbs.select("2:ncpus=" + pbs.server().queue("workq").resources_max["ncpus"])
                e.job.Resource_List["licences"] = 3
                e.job.queue = list(pbs.server().queues())[1]
                e.job.Variable_List["COPY"] = e.job.Variable_List["ODD"]
                pbs.logmsg(pbs.LOG_DEBUG, "one\\ntwo \\x1b")
                """);
        daemon.drop("b.js", """
                // hook: event=queuejob
                const job = pbs.event().job;
                if (job.Job_Name === "bad") pbs.event().reject(`no ✗ ${job.queue}`);
                job.Account_Name = job.Resource_List.select;
                """);
        JsonNode job = server.submit("123");
        assertThat(List.of("select", "Account_Name", "licences", "queue", "Job_Name", "COPY"))
                .map(name -> job.get(name).textValue())
                .containsExactly("2:ncpus=8", "2:ncpus=8", "3", "gpu", "123", "005 \udcff é\\,x");
        assertThat(job.get("log")).map(JsonNode::textValue).containsExactly("one", "two \\x1b");
        Await.until(() -> assertThat(daemon.log()).contains("a [queuejob alice]: two \\x1b"));

        server.restartInterpreter();
        JsonNode refused = server.submit("bad");
        assertThat(refused.get("refusal").textValue()).isEqualTo("no ✗ gpu");
        assertThat(refused.get("select").textValue()).isEqualTo("1:ncpus=1");
        assertThat(daemon.hook("b").rejected()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 / 0                                                | 30 | encountered an exception | ZeroDivisionError
            os.system("sleep 600")                               | 2  | got an alarm call        | after its alarm of 2 s
            os.system("kill -STOP " + str(os.getpid())); e.job.x | 1  | got an alarm call        | after its alarm of 1 s
            os._exit(0)                                          | 30 | encountered an exception | ended its interpreter
            [bytearray(1 << 20) for _ in range(1 << 20)]         | 60 | encountered an exception | ran out of memory
            """)
    void aBadHookCostsOnlyItsOwnEvent(String code, int alarm, String message, String logged) throws Exception {
        python("bad", "event=queuejob alarm=" + alarm, "if name == 'trigger': " + code);
        assertThat(server.refusal("trigger"))
                .isEqualTo("request rejected as filter hook 'bad' " + message + ". Please inform Admin");
        assertThat(daemon.hook("bad").lastFailure()).contains(logged);
        Await.until(() -> assertThat(server.refusal("next")).isNull());
    }

    @ParameterizedTest
    @ValueSource(strings = {"list(pbs.server().jobs())", "pbshook.state.add('n')"})
    void whatAHookWaitsForEndsAtItsAlarmAndCostsNoWorker(String call) throws Exception {
        python("slow", "event=queuejob alarm=2", """
                if name == "create": pbshook.state.set("n", 1)
                try:
                    if name == "wait": %s
                except RuntimeError: e.accept()
                e.reject(str(os.getpid()))
                """.formatted(call));
        Await.until(() -> assertThat(server.refusal("create")).containsOnlyDigits());
        String worker = server.refusal("a");

        try (StateFile state = new StateFile(home.resolve("pbshook/" + StateFile.NAME))) {
            assertThat(state.atomically(() -> server.refusal("wait"))).contains("'slow' got an alarm call");
        }

        assertThat(server.refusal("b")).isEqualTo(worker);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            é      | 4000000  | 1      | ran
            é      | 20000000 | 1      | The request is larger than the limit of 32 MB
            \udce9 | 2000000  | 1      | ran
            \udce9 | 8000000  | 1      | The request is larger than the limit of 32 MB
            x      | 17000000 | 1      | The environment is larger than the limit of 16 MB
            x      | 1        | 100001 | more than 100,000 variables
            """)
    void noRequestIsTooLargeOrTooOddForALenientHook(String text, int length, int variables, String refusal)
            throws Exception {
        python("guard", "event=queuejob on_error=accept", "e.reject('ran')");

        JsonNode job =
                server.raise("queuejob", "", "x", Map.of("text", text, "length", length, "variables", variables));

        assertThat(job.get("refusal").textValue()).contains(refusal);
    }

    @Test
    void aLargeRequestOnWhichALenientHookOverrunsIsRefused() throws Exception {
        python("guard", "event=queuejob on_error=accept alarm=1", "while True: pass");

        JsonNode large = server.raise("queuejob", "", "x", Map.of("text", "x", "length", 2 << 20, "variables", 1));

        assertThat(large.get("refusal").textValue()).contains("too large for the site's hooks to check");
        assertThat(server.refusal("small")).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            e.job.Output_Path = "nosuchhost:/x"  | the server does not take Output_Path = nosuchhost:/x
            pbs.server().vnode("caf\\udce9")     | the server's look-up failed: UnicodeEncodeError
            e.job.Variable_List["A"] = "\\ud800" | the server does not take Variable_List.A
            e.job.project = "p"                  | the server does not take project = p (AttributeError
            """)
    void whatTheServerDoesNotTakeIsAFailureOfThatHook(String code, String logged) throws Exception {
        python("lenient", "event=queuejob on_error=accept", "e.job.Account_Name = 'lost'\n" + code);
        python("next", "event=queuejob order=2", "e.job.Job_Name = 'saw_' + str(e.job.Account_Name)");

        JsonNode job = server.submit("x");

        assertThat(job.get("refusal").textValue()).isNull();
        assertThat(job.get("Job_Name").textValue()).isEqualTo("saw_None");
        assertThat(job.get("log").toString()).contains("hook 'lenient' failed");
        assertThat(daemon.hook("lenient").lastFailure()).contains(logged);
    }

    @Test
    void anEventThatIsSentAgainRepeatsNoWrite() throws Exception {
        python("count", "event=queuejob", "e.reject(f'{pbshook.state.add(name)} {pbshook.event_key()!r}')");
        Event event = Decisions.event(EventType.QUEUEJOB, "alice", "", "Job_Name=resent");
        List<String> answers = new ArrayList<>();

        for (String key : List.of("first", "first", "second")) {
            try (Connection connection = Connection.to(home.resolve("pbshook/socket"))) {
                connection.send(new Message.Hello(Message.PROTOCOL, Map.of()));
                connection.send(
                        new Message.EventRequest(event.type(), key, false, System.nanoTime(), List.of()),
                        new EncodedEvent(event).json());
                Message message = connection.receive();
                while (message instanceof Message.Heartbeat) {
                    message = connection.receive();
                }
                answers.add(((Message.Answer) message).refusal());
            }
        }
        server.restartInterpreter();

        assertThat(answers).containsExactly("1 ''", "1 ''", "2 ''");
    }

    @Test
    void aChangeThatFailsOnlyAsItIsAssignedIsRefusedInItsHooksName() throws Exception {
        python("late", "event=queuejob", "e.job.Execution_Time = 4102444800");

        assertThat(server.refusal("x")).contains("'late' encountered an exception");
        assertThat(daemon.hook("late").lastFailure()).contains("Execution_Time", "not in the future");
    }

    @ParameterizedTest
    @CsvSource({"1[2].head, Scheduler, true", "1.head, Scheduler, false", "1[2].head, root, false"})
    void aRefusedSubjobEndsTheSchedulersCycle(String id, String requestor, boolean ended) throws Exception {
        python("no", "event=runjob", "e.reject('no')");

        JsonNode job = server.raise("runjob", id, "x", Map.of("requestor", requestor));

        assertThat(job.get("log").toString().contains("cycle ended")).isEqualTo(ended);
    }

    @Test
    void statusExitsWithFourWhileAHookFailsOnMostEvents() throws Exception {
        python("flaky", "event=queuejob on_error=accept", "if name == 'bad': 1 / 0");
        server.submit("bad");
        server.submit("bad");
        Process status = DaemonProcess.pbshook(server.conf, "status").start();
        assertThat(status.inputReader().lines().toList())
                .anyMatch(line -> line.endsWith("with problems"))
                .anyMatch(line -> line.matches("Last failure of flaky, at [-0-9]+ [:0-9]+:"))
                .anyMatch(line -> line.contains("failed on 2 of its last 2 queuejob events"));
        assertThat(status.waitFor()).isEqualTo(4);
        DaemonStatus anyones = StatusClient.askAsAnyone(new StateDirectory(home.resolve("pbshook")));
        assertThat(anyones.exitStatus()).isEqualTo(4);
        assertThat(anyones.toString()).doesNotContain("flaky", "ZeroDivisionError");

        python("flaky", "event=queuejob", "pass");

        assertThat(daemon.status().exitStatus()).isZero();
        assertThat(daemon.hook("flaky").lastFailure()).isEmpty();
    }

    @Test
    void aHookThatKeepsOverrunningForOneUserIsPausedUntilItIsEdited() throws Exception {
        python("stuck", "event=queuejob alarm=1", "while True: pass");
        Await.until(() -> {
            assertThat(server.refusal("x")).contains("'stuck'");
            assertThat(daemon.status().problems().toString()).contains("paused for the queuejob events of user alice");
        });
        python("stuck", "event=queuejob", "pass");
        assertThat(server.refusal("mended")).isNull();
        assertThat(daemon.status().problems()).isEmpty();
    }

    @Test
    void aWorkerInWhichAThreadKeepsComputingIsReplaced() throws Exception {
        python("spin", "event=queuejob", """
                import threading
                def spin():
                    while True: pass
                if name == "trigger": threading.Thread(target=spin).start()
                e.reject(str(os.getpid()))
                """);
        String cluttered = server.refusal("trigger");
        Await.until(
                () -> assertThat(server.refusal("next")).containsOnlyDigits().isNotEqualTo(cluttered));
        assertThat(daemon.log()).contains("threads that keep computing");
    }

    @Test
    void eachHookOfAChainKeepsItsOwnAlarmModeAndPause() throws Exception {
        String mark =
                "import time\ne.job.Account_Name = str(e.job.Account_Name or '') + e.hook_name\npbs.logmsg(4, 'ran ' + e.hook_name)\n";
        python("a", "event=queuejob order=1", mark + "time.sleep(1.2 if name == 'slow' else 0)");
        python("b", "event=queuejob order=2 alarm=1", mark);
        python("c", "event=queuejob order=3 mode=audit", mark + "e.reject('audited')");
        python("d", "event=queuejob order=4 alarm=1 on_error=accept", mark + "time.sleep(9 if name == 'hang' else 0)");
        python("e", "event=queuejob order=5", mark);

        assertThat(server.submit("slow").get("Account_Name").textValue()).isEqualTo("abde");
        for (int i = 0; i < 3; i++) {
            JsonNode job = server.submit("hang");
            assertThat(job.get("Account_Name").textValue()).isEqualTo("abe");
            assertThat(job.get("log").toString()).containsOnlyOnce("ran e").contains("after its alarm of 1 s");
        }
        JsonNode paused = server.submit("x");
        assertThat(paused.get("Account_Name").textValue()).isEqualTo("abe");
        assertThat(paused.get("log").toString()).contains("paused").doesNotContain("ran d");
        assertThat(daemon.hook("c").rejected()).isEqualTo(5);
    }

    @Test
    void theChainGoesOnAfterALenientHookTakesItsWorkerDown() throws Exception {
        python("first", "event=queuejob order=1", "e.job.Account_Name = 'kept'");
        python("lenient", "event=queuejob order=2 on_error=accept", "e.job.Account_Name = 'lost'\nos._exit(1)");
        python("rehearsed", "event=queuejob order=3 mode=audit", "e.job.Account_Name = 'lost'\ne.reject('no')");
        python("last", "event=queuejob order=4", "e.job.Job_Name = e.job.Account_Name");
        JsonNode job = server.submit("x");
        assertThat(job.get("refusal").textValue()).isNull();
        assertThat(job.get("Job_Name").textValue()).isEqualTo("kept");
    }

    @Test
    void hostFunctionsAreCalledInTheDaemon() throws Exception {
        python("h", "event=queuejob", "try: pbshook._call('nosuch', 1)\nexcept ValueError as x: e.reject(str(x))");
        assertThat(server.refusal("x")).isEqualTo("nosuch is not available here");
    }

    @Test
    void aHookMayTakeLongerThanTheForwarderWaitsInSilence() throws Exception {
        python("slow", "event=queuejob", "import time\ntime.sleep(2)\ne.reject('slept')");
        assertThat(server.refusal("x")).isEqualTo("slept");
    }

    @Test
    void aBrokenEditLeavesTheLastGoodVersionRunning() throws Exception {
        python("h", "event=queuejob", "e.reject('first')");
        Files.writeString(hooks.resolve("h.py"), "# hook: event=queuejob\n\nif x\n");
        Await.until(() -> assertThat(daemon.status().problems())
                .singleElement()
                .asString()
                .startsWith(hooks.resolve("h.py") + ":3: SyntaxError")
                .endsWith("(the last good version is running)"));
        assertThat(server.refusal("x")).isEqualTo("first");
        python("h", "event=queuejob", "e.reject('second')");
        assertThat(server.refusal("x")).isEqualTo("second");
        assertThat(daemon.status().problems()).isEmpty();
    }

    @Test
    void aFrozenDaemonIsWaitedForOnce() throws Exception {
        Path ran = home.resolve("ran");
        python("strict", "event=queuejob", "open('%s', 'a').write(name + '\\n')".formatted(ran));
        python("lenient", "event=runjob on_error=accept", "e.reject('ran')");
        assertThat(server.refusal("before")).isNull();
        daemon.signal("STOP");
        try {
            JsonNode first = server.submit("frozen");
            assertThat(first.get("refusal").textValue()).contains("try again");
            assertThat(first.get("log").toString()).contains("silent");
            server.restartInterpreter();
            JsonNode second = server.submit("frozen");
            assertThat(second.get("refusal").textValue()).contains("try again");
            assertThat(second.get("log")).as("it did not wait again").isEmpty();
            assertThat(server.raise("runjob", "1.head", "x").get("refusal").textValue())
                    .isNull();
        } finally {
            daemon.signal("CONT");
        }
        Await.until(() -> assertThat(server.refusal("after")).isNull());
        assertThat(Files.readAllLines(ran)).containsExactly("before", "after");
    }

    @Test
    void jobEndsSurviveTheDaemonsDeath() throws Exception {
        Path seen = home.resolve("seen");
        String note = """
                with open("%s", "a") as file:
                    print(e.hook_name, e.job.id, pbshook.is_redelivery(), pbshook.event_key(), file=file)
                """.formatted(seen);
        python("strict", "event=queuejob", "pass");
        python("a", "event=jobobit", note + "pbs.logjobmsg(e.job.id, 'noted')");
        python(
                "b",
                "event=jobobit",
                note + "if name == 'hang' and not pbshook.is_redelivery(): os.system('sleep 600')");
        server.raise("jobobit", "0.head", "hang");
        Await.until(() -> assertThat(Files.readAllLines(seen)).hasSize(2));
        List<ProcessHandle> workers = daemon.workers();
        daemon.kill();
        Await.until(() ->
                assertThat(workers).noneMatch(worker -> worker.info().command().isPresent()));

        assertThat(server.refusal("x")).contains("try again");
        for (int id = 1; id <= 20; id++) {
            server.raise("jobobit", id + ".head", "x");
        }
        Files.writeString(hooks.resolve("strict.py"), "broken while the daemon was away");
        daemon.start();
        Await.until(() -> assertThat(daemon.status().backlog()).isZero());

        List<String> lines = Files.readAllLines(seen);
        String key = lines.getFirst().split(" ")[3];
        assertThat(lines.subList(0, 3))
                .containsExactly("a 0.head False " + key, "b 0.head False " + key, "b 0.head True " + key);
        assertThat(lines.subList(3, lines.size()))
                .map(line -> line.substring(0, line.lastIndexOf(' ')))
                .isEqualTo(IntStream.range(2, 42)
                        .mapToObj(i -> (i % 2 == 0 ? "a " : "b ") + i / 2 + ".head False")
                        .toList());
        try (var logs = Files.list(home.resolve("server_logs"))) {
            assertThat(logs.toList())
                    .anySatisfy(log -> assertThat(log).content().contains(";Job;20.head;noted\n"));
        }
        assertThat(server.refusal("x")).isNull();
        assertThat(daemon.hook("strict").runs()).isEqualTo(1);
    }

    @Test
    void aSlowPeriodicHookDelaysNoSubmission() throws Exception {
        Path started = home.resolve("periodic");
        python("quick", "event=queuejob", "pass");
        daemon.drop("slow.py", """
                # hook: event=periodic freq=1 alarm=600
                import os, pbs, sqlite3, time
                with open("%1$s", "a") as file:
                    print(sqlite3.connect(":memory:").execute("select 41 + ?", [pbs.event().freq]).fetchone(), file=file)
                while os.path.exists("%1$s"):
                    time.sleep(0.05)
                """.formatted(started));
        Await.until(() -> assertThat(started).content().isEqualTo("(42,)\n"));
        assertThat(server.refusal("x")).isNull();
        assertThat(daemon.hook("slow").runs()).isZero();
        daemon.clear();
        Files.delete(started);
    }

    @Test
    void othersCannotReachTheSocketOrStartASecondDaemon() throws Exception {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(home.resolve("pbshook"))))
                .isEqualTo("rwx------");
        Process second = DaemonProcess.pbshook(server.conf, "serve", "--hooks", hooks.toString())
                .start();
        assertThat(second.inputReader().lines().toList())
                .singleElement()
                .asString()
                .contains("already serving");
        assertThat(second.waitFor()).isEqualTo(2);
    }

    @Test
    void statusExitsZeroOnlyWhenServing(@TempDir Path elsewhere) throws Exception {
        python("shown", "event=queuejob,jobobit order=7", "pass");
        Process serving = DaemonProcess.pbshook(server.conf, "status").start();
        assertThat(serving.inputReader().lines().toList())
                .anyMatch(line -> line.matches("shown +queuejob,jobobit +7 +enforce +0 .*"));
        assertThat(serving.waitFor()).isZero();
        try (FakeServer other = new FakeServer(elsewhere)) {
            Process absent =
                    DaemonProcess.pbshook(other.conf, "status", "--json").start();
            assertThat(absent.inputReader().readLine()).startsWith("{\"serving\":false,");
            assertThat(absent.waitFor()).isEqualTo(1);
            assertThat(other.refusal("x")).as("with no word on on_error").contains("try again");
            assertThat(other.raise("runjob", "1[2].head", "x", Map.of("requestor", "Scheduler"))
                            .get("log")
                            .toString())
                    .contains("cycle ended");
        }
    }
}
