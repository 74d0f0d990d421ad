package org.pbshook.fairshare.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.dispatch.LocalHooks;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.hooks.Hook;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.Verdict;
import org.pbshook.sandbox.Answer;
import org.pbshook.sandbox.Sandbox;
import org.pbshook.sandbox.site.Site;
import org.pbshook.script.HostCalls;
import org.pbshook.testing.Hooks;

/** The samples and the hooks' functions, against the sandbox and its scheduler, which charges every ten minutes. */
class FairshareHooksTest {
    @TempDir
    static Path directory;

    private static LocalHooks hooks;
    private SandboxFairshare fairshare;
    private Sandbox sandbox;

    @BeforeAll
    static void start() throws IOException {
        hooks = LocalHooks.open(directory);
    }

    @AfterAll
    static void stop() {
        hooks.close();
    }

    @BeforeEach
    void clear() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        sandbox = new Sandbox(Site.builtIn(), hooks);
        sandbox.setTime(ZonedDateTime.parse("2027-01-04T12:00Z"));
        site("fairshare_usage_res: ncpus*walltime", "lab 1 root 1\nalice 2 lab 3\nbob 3 lab 1", Map.of("alice", 100.0));
    }

    private void site(String config, String group, Map<String, Double> usage) {
        fairshare = new SandboxFairshare(
                new ShareTree(FairshareSettings.parse(config), ResourceGroup.parse(group), UsageFile.of(0, usage)));
        fairshare.addTo(hooks.extensions());
    }

    private void write(String file, String content) throws IOException {
        Files.writeString(directory.resolve(file), content);
        hooks.reload();
        assertThat(hooks.problems()).isEmpty();
    }

    private void enable(String sample) throws IOException {
        write(sample + ".py", Samples.enabled(sample));
    }

    private Answer run(String user, String command) {
        Answer answer = sandbox.run(sandbox.user(user), command);
        assertThat(answer.decisions().stream().flatMap(decision -> decision.steps().stream()))
                .noneMatch(step -> step.outcome().verdict() instanceof Verdict.Failed);
        return answer;
    }

    private List<String> logged(String user, String command) {
        return run(user, command).decisions().stream()
                .flatMap(decision -> decision.steps().stream())
                .flatMap(step -> step.outcome().log().stream())
                .map(LogLine::message)
                .toList();
    }

    private void runFor(long seconds, String job) {
        assertThat(run("root", "qrun " + job).accepted()).isTrue();
        sandbox.setTime(sandbox.time().plusSeconds(seconds));
    }

    private double usage(String entity) {
        return fairshare.tree(sandbox.cluster()).findOrNew(entity).usage();
    }

    @Test
    void refundsWhatEachRunWasChargedAndNoMore() throws IOException {
        enable("refund_at_end");
        run("alice", "qsub -l ncpus=2");
        runFor(700, "JOB");
        assertThat(usage("alice")).isEqualTo(1300);
        assertThat(logged("root", "qrerun JOB")).containsExactly("gave 1200 back to alice, who has 100");
        runFor(30, "JOB");
        assertThat(logged("root", "end JOB")).isEmpty();
        assertThat(usage("alice")).isEqualTo(100);
    }

    @Test
    void chargesTailsShortJobsAndSubjobsByTheirQueuesWeight() throws IOException {
        write("charge_in_full.yaml", "weights: {debug: 0, p_queue: 2.5}");
        enable("charge_in_full");
        run("alice", "qsub -l ncpus=2 -J 1-2");
        for (String subjob : List.of("JOB[1]", "JOB[2]")) {
            runFor(610, subjob);
            run("root", "end " + subjob);
        }
        assertThat(usage("alice")).isEqualTo(100 + 2 * 1220);
        for (String queue : List.of("debug", "p_queue")) {
            run("bob", "qsub -l ncpus=1 -l walltime=15:00 -q " + queue);
            runFor(700, "JOB");
            run("root", "end JOB");
        }
        assertThat(usage("bob")).isEqualTo(1 + 2.5 * 700);
    }

    @Test
    void usageFollowsTheCpusThatAreRunning() throws IOException {
        site("fairshare_usage_res: nodect", "alice 1 root 1", Map.of("alice", 100.0));
        enable("usage_is_running_cpus");
        run("bob", "qsub -l ncpus=4");
        runFor(5, "JOB");
        run("root", "periodic");
        assertThat(List.of(usage("alice"), usage("bob"))).containsExactly(1.0, 5.0);
        run("root", "end JOB");
        assertThat(usage("bob")).isOne();
    }

    @Test
    void eachUserChargesOnlyTheirOwnEntryOfADeclaredAccount() throws IOException {
        site("fairshare_entity: Account_Name", "physics 1 root 1\nchem 2 root 1", Map.of("physics", 500.0));
        enable("share_within_account");
        run("root", "periodic");
        assertThat(run("alice", "qsub -A made-up").status()).containsEntry("Account_Name", "made-up");
        assertThat(run("alice", "qsub -A physics:bob").message()).contains("not alice's to charge");
        assertThat(run("alice", "qsub -A physics").status()).containsEntry("Account_Name", "physics:alice");
        assertThat(run("alice", "qalter -A physics:.past JOB").accepted()).isFalse();
        assertThat(run("root", "qalter -A chem JOB").status()).containsEntry("Account_Name", "chem:alice");
        assertThat(usage("physics:.past")).isEqualTo(500);
        assertThat(fairshare.files().find("made-up")).isEmpty();
    }

    @Test
    void turnsCountEachUsersQueuedJobs() throws IOException {
        run("root", "qmgr -c 'create resource turn type=long'");
        enable("turns_within_account");
        assertThat(Stream.of("alice", "alice", "bob")
                        .map(user ->
                                run(user, "qsub -A physics -l turn=0").status().get("Resource_List.turn")))
                .containsExactly("1", "2", "1");
        assertThat(run("bob", "qalter -l turn=0 JOB").accepted()).isFalse();
    }

    @Test
    void bothLanguagesReadAndChangeUsage() throws IOException {
        write("a.py", """
                # hook: event=queuejob
                import pbs, pbshook.fairshare as fs
                done = [fs.add("alice", -0.5, key="k"), fs.add("alice", -0.5, key="k"), fs.set("new", 3)]
                pbs.logmsg(pbs.LOG_DEBUG, f"{done} {fs.usage('alice')} {fs.share('alice')} {fs.factor('new')}")
                """);
        write("b.js", """
                // hook: event=queuejob
                const fs = pbshook.fairshare;
                console.log(fs.add("alice", 1, { key: "k" }), fs.set_all({ bob: 1, new: 4 }), fs.usage("lab"), fs.charge(pbs.event().job));
                """);
        assertThat(logged("alice", "qsub")).containsExactly("[True, False, True] 99.5 0.75 0.0", "true 1 101.5 null");
    }

    @Test
    void aHookInAuditModeChangesNothing() throws IOException {
        write(
                "a.js",
                "// hook: event=queuejob mode=audit\nconsole.log(pbshook.fairshare.set('alice', 5), pbshook.fairshare.set_all({alice: 6}))");
        assertThat(logged("alice", "qsub")).containsExactly("true 1");
        assertThat(usage("alice")).isEqualTo(100);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "add('x@y', 1);x@y",
                "add('lab', 1);lab is a group",
                "add('bob', '1');must be a number",
                "set('bob', -1);negative",
                "add('bob', NaN);must be a number",
                "usage('bob', {scheduler: 'gpu'});not gpu",
                "running('ncpus');periodic and jobobit",
                "share_accounts();fairshare_entity: Account_Name"
            })
    void mistakesAreNamed(String call, String message) throws IOException {
        write(
                "a.js",
                "// hook: event=queuejob\ntry { pbshook.fairshare.%s } catch (e) { console.log(e.message) }"
                        .formatted(call));
        assertThat(logged("alice", "qsub")).singleElement().asString().contains(message);
    }

    @Test
    void aRedeliveredEventRepeatsNoChange() throws IOException {
        Hook hook = Hooks.with("h", "event=jobobit");
        Event event = new Event(EventType.JOBOBIT, "", "", Map.of(), null, "key");
        for (int delivery = 0; delivery < 2; delivery++) {
            HostCalls calls = hooks.extensions().forRun(hook, event, List.of(), sandbox.cluster(), new ArrayList<>());
            calls.call("fairshare.add", "[\"alice\", 1]");
            calls.call("fairshare.add", "[\"alice\", 1]");
        }
        assertThat(usage("alice")).isEqualTo(102);
    }
}
