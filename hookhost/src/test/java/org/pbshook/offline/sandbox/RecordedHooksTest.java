package org.pbshook.offline.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.format.ShellWords;
import org.pbshook.interpreter.ScriptFixture;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.site.QmgrOutput;

/** Real hooks in the sandbox, against what the same hooks did in a real server. */
class RecordedHooksTest {
    private static final String PROBED_JOB = "qsub -N probe -A acct1 -P proj1 -q workq"
            + " -l select=2:ncpus=4:mem=8gb+1:ncpus=1:ngpus=1 -l walltime=01:30:00 -l place=scatter:excl"
            + " -l weight=1.5,app=solver,pmem=512MB,nice=5 -v \"FOO=bar,NUM=42,LIST='a,b'\" -p 10 -j oe -m ae"
            + " -M alice@example.org -W group_list=alice";
    private static final String PROBE = """
            # hook: event=queuejob
            import json
            import pbs
            e = pbs.event()
            with open("%s") as file:
                code = json.load(file)
            names = {"pbs": pbs, "e": e, "j": e.job}
            try:
                exec(code, names)
                result = {"value": names.get("r")}
            except BaseException as raised:
                result = {"raises": type(raised).__name__}
            pbs.logmsg(pbs.LOG_DEBUG, json.dumps(result))
            """;
    /** PBS's lazy loading gave an empty {@code keys()} in this case's second line. Ours is always complete. */
    private static final String LAZY_KEYS = "postqueuejob-sees";

    private static final ZonedDateTime NOW = ZonedDateTime.parse("2027-01-04T12:00:00Z");
    private static final ObjectMapper JSON = new ObjectMapper();

    @TempDir
    private static Path directory;

    private static OfflineHooks hooks;

    /** Only one interpreter in a process can load the modules that are written in C, so the tests share that one. */
    @BeforeAll
    static void openHooks() throws IOException {
        hooks = new OfflineHooks(directory, ScriptFixture.RUNNER);
    }

    @TestFactory
    Stream<DynamicTest> events() {
        return rows("events.jsonl")
                .map(row -> DynamicTest.dynamicTest(row.get("id").asText(), () -> checkEvent(row)));
    }

    @TestFactory
    Stream<DynamicTest> expressions(@TempDir Path scratch) throws IOException {
        Path codeFile = scratch.resolve("code.json");
        install(Map.of("probe.py", PROBE.formatted(codeFile)));
        return Stream.concat(rows("expressions.jsonl"), rows("more-expressions.jsonl"))
                .map(row -> DynamicTest.dynamicTest(row.get("id").asText(), () -> checkExpression(row, codeFile)));
    }

    private static Stream<JsonNode> rows(String file) {
        return Recording.readLines(Recording.DIRECTORY.resolve(file)).stream()
                .filter(row -> !row.path("accident").asBoolean());
    }

    private static void checkExpression(JsonNode row, Path codeFile) throws IOException {
        String code = row.get("code").asText();
        Files.writeString(codeFile, JSON.writeValueAsString(code));
        CommandResult answer = run(sandbox(), "alice", ShellWords.ofShell(PROBED_JOB));
        assertThat(JSON.readTree(answer.log().getLast()))
                .as("%s: %s", row.get("id"), code)
                .isEqualTo(row.get("result"));
    }

    private static void checkEvent(JsonNode row) throws IOException {
        Map<String, String> files = new HashMap<>();
        for (JsonNode hook : row.get("hooks")) {
            String name = hook.get("name").asText();
            files.put(
                    name + ".py",
                    "# hook: event=%s order=%s\n%s"
                            .formatted(
                                    row.get("event").asText(),
                                    hook.get("order"),
                                    hook.get("source").asText()));
            if (hook.has("config")) {
                files.put(name + ".CF", hook.get("config").asText());
            }
        }
        install(files);
        List<List<String>> commands = new ArrayList<>();
        if (row.get("qsub").isArray()) {
            commands.add(CommandFile.qsub(Recording.strings(row.get("qsub"))));
        }
        if (row.has("then")) {
            commands.add(Recording.strings(row.get("then")));
        }
        if ("jobobit".equals(row.get("event").asText())) {
            commands.add(List.of("end", "JOB", "--exit", "1"));
        }
        Sandbox sandbox = sandbox();
        List<CommandResult> answers = commands.stream()
                .map(command -> run(sandbox, row.get("user").asText(), command))
                .toList();
        CommandResult last = answers.getLast();

        JsonNode expected = row.get("expect");
        String id = row.get("id").asText();
        UnaryOperator<String> filled = text -> text.replace("JOB", last.id())
                .replace("SEQ", TextParts.before(last.id(), '.'))
                .replace("DATE", "Mon Jan  4 12:00:00 2027");
        assertThat(last.message())
                .as(id)
                .isEqualTo(filled.apply(expected.get("message").asText()));
        assertThat(last.accepted() ? "accept" : "reject")
                .as(id)
                .isEqualTo(expected.get("verdict").asText());
        expected.get("job")
                .forEachEntry((key, value) -> assertThat(last.status().get(key))
                        .as("%s: %s", id, key)
                        .isEqualTo(value.isNull() ? null : filled.apply(value.asText())));
        List<String> log = new ArrayList<>(Recording.strings(expected.get("log")));
        if (LAZY_KEYS.equals(id)) {
            log.set(1, log.get(2));
        }
        assertThat(answers.stream().flatMap(answer -> answer.log().stream()))
                .as(id)
                .containsExactlyElementsOf(log);
    }

    private static Sandbox sandbox() {
        Sandbox sandbox = new Sandbox(
                new QmgrOutput().add(Recording.DIRECTORY.resolve("site.qmgr")).toSite(), hooks);
        sandbox.setTime(NOW);
        return sandbox;
    }

    private static CommandResult run(Sandbox sandbox, String user, List<String> command) {
        return sandbox.run(sandbox.user(Sandbox.isAdministrative(command.getFirst()) ? Caller.ROOT : user), command);
    }

    private static void install(Map<String, String> files) throws IOException {
        try (Stream<Path> old = Files.list(directory)) {
            for (Path file : old.toList()) {
                Files.delete(file);
            }
        }
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(directory.resolve(file.getKey()), file.getValue());
        }
        hooks.reload();
        assertThat(hooks.problems()).isEmpty();
    }
}
