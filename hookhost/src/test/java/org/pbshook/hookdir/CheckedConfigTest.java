package org.pbshook.hookdir;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.functions.policy.MaxOutstanding;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.offline.cases.CaseResult;
import org.pbshook.offline.cases.Runs;
import org.pbshook.posix.NameService;
import org.pbshook.script.Library;

class CheckedConfigTest {
    @TempDir
    Path directory;

    /** What is said of a configuration; empty if it loads. */
    private String problem(String declared, String file, String content) throws IOException {
        Files.writeString(directory.resolve("h.py"), "# hook: event=queuejob config=\"" + declared + "\"");
        Files.writeString(directory.resolve(file), content.replace("\\n", "\r\n"));
        return HookDirectory.read(directory, Library.NONE, _ -> Optional.empty()).problems().stream()
                .map(problem -> problem.toString().replace(directory + "/", ""))
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "prime_qlist | tags:\\n  A:\\n    nonprime: n1 | h.yaml:3: tags.A.nonprime: unknown key: expected always,",
                "prime_qlist | tags:\\n  A:\\n    prime: n[3-1] | h.yaml:3: tags.A.prime: invalid nodes",
                "prime_qlist | tags:\\n  A: {}\\n  A: {} | h.yaml:3: tags.A: the key is given twice",
                "prime_qlist | tags:\\n  a,b: {} | h.yaml:2: tags.a,b: a tag cannot hold",
                "prime_qlist | tags:\\n  A: &a {}\\n  B: *a | h.yaml:3: tags.B: aliases",
                "memory_tiers | \\nmem_per_cpu: 4 | h.yaml:2: mem_per_cpu: expected a size with a unit",
                "memory_tiers | tiers:\\n  a: {}\\n  b: {} | h.yaml:3: tiers.b: list tiers from the smallest",
                "memory_tiers | queues: {q: {tier: x}} | h.yaml:1: queues.q.tier: there is no tier",
                "guaranteed_share | share: groups\\ngroups: {a: 60, b: 50} | h.yaml:2: groups: the percentages add up",
                "guaranteed_share | share: fixed\\namounts: {mem: 32} | h.yaml:2: amounts.mem: expected a size",
                "max_outstanding | cpu_hours: -1 | h.yaml:1: cpu_hours: expected a number",
                "max_outstanding | [1 | h.yaml:1: ",
                "{limit: count, users?: {ANY: count}} | limit: 1\\nusers: {a: x} | h.yaml:2: users.a: expected a whole",
                "{routes: [{queue: name}]} | routes:\\n- queue: a\\n- {} | h.yaml:3: routes[1]: the key queue is missing",
                "{limit: cont} | limit: 1 | h.py:1: invalid config: limit: expected one of",
                "memory | a: 1 | h.py:1: invalid config: expected one of"
            })
    void namesTheFileLineAndKey(String declared, String yaml, String message) throws IOException {
        assertThat(problem(declared, "h.yaml", yaml)).startsWith(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {a: count, b: count, c: count} | json | {"a": "1000", "b": 1e3, "c": 2.0}     | {"a":1000,"b":1000,"c":2}
            {ANY: number}                  | json | {"a": 1.5E+00, "b": "2", "c": 0.33333333} | {"a":1.5,"b":2,"c":0.33333333}
            {a: count, b: [flag]}          | yaml | a: 010\\nb: ["true", FALSE]          | {"a":10,"b":[true,false]}
            {a: [text], b: name}           | yaml | a: [1.10, 007, 1e3, no]\\nb: true    | {"a":["1.10","007","1e3","no"],"b":"true"}
            {a: [duration], b: size}       | yaml | a: [3600, 1:30:00, 6e1]\\nb: 4gb     | {"a":["01:00:00","01:30:00","00:01:00"],"b":"4gb"}
            {a?: {ANY: count}}             | yaml | a:                                    | {"a":{}}
            max_outstanding                | json | {"cpu_hours": "6e2"}                  | {"cpu_hours":600}
            """)
    void theHookGetsTheCheckedValues(String declared, String ending, String content, String json) throws IOException {
        assertThat(problem(declared, "h." + ending, content)).isEmpty();
        assertThat(hook().script().config().json()).isEqualTo(json);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.5", "1e-3", "-1", "1e13", "1e999999999", "NaN", "true"})
    void aCountIsAWholeNumberInRange(String value) throws IOException {
        assertThat(problem("{a: count}", "h.json", "{\"a\": " + value + "}"))
                .startsWith("h.json:1: a: expected a whole");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            h.json | [NaN, -Infinity, "NaN", 1.5E+00]
            h.yaml | [.nan, -.inf, "NaN", 1.5E+00]
            """)
    void numbersThatAreNotFiniteAreNumbersInBothLanguages(String file, String content) throws IOException {
        Files.writeString(directory.resolve(file), content);
        Files.writeString(directory.resolve(file.replace("h.", "j.")), content);
        Files.writeString(directory.resolve("h.py"), """
                # hook: event=queuejob
                import pbs, pbshook
                pbs.event().reject(repr(pbshook.config()))
                """);
        Files.writeString(directory.resolve("j.js"), """
                // hook: event=queuejob
                pbs.event().reject(pbshook.config().map((value) => `${typeof value} ${value}`).join());
                """);
        Files.writeString(directory.resolve("h.cases"), "qsub => reject \"[nan, -inf, 'NaN', 1.5]\"");
        Files.writeString(
                directory.resolve("j.cases"), "qsub => reject 'number NaN,number -Infinity,string NaN,number 1.5'");
        assertThat(Runs.of(directory).results())
                .hasSize(2)
                .allMatch(result -> result.status() == CaseResult.Status.PASSED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            h.yaml | a: [1, 0x10, 1.50, true, ~, '', '.inf', 1:30:00] | {"a":[1,16,1.5,true,null,"",".inf","1:30:00"]}
            h.yaml | a: !!binary aGk=                                 | {"a":"aGk="}
            h.yaml | a: &x 1\\nb: *x                                  |
            h.yaml | a: 1\\n---\\nb: 2                                |
            h.yaml | \\n                                              | null
            h.json | {"a": 1, "b": 123456789012345678901, "a": {}}    | {"a":{},"b":123456789012345678901}
            h.CF   | a = 1                                            |
            """)
    void withoutACheckTheHookGetsTheFormatsOwnValuesOrNone(String file, String content, String json) throws Exception {
        assertThat(ConfigLoader.toJson(new HookFiles.File(Path.of(file), content.replace("\\n", "\n"))))
                .isEqualTo(Optional.ofNullable(json));
    }

    private Hook hook() throws IOException {
        return HookDirectory.read(directory, Library.NONE, _ -> Optional.empty())
                .hooks()
                .getFirst();
    }

    @Test
    void jsonIsCheckedToo() throws IOException {
        assertThat(problem("max_outstanding", "h.json", "{\n\"cpu_hour\": 1}"))
                .startsWith("h.json:2: cpu_hour: unknown");
        assertThat(problem("max_outstanding", "h.json", "\uFEFF{\"cpu_hours\": 1}"))
                .isEmpty();
    }

    @Test
    void aMissingFileIsNamedUnlessEverythingIsOptional() throws IOException {
        assertThat(problem("max_outstanding", "other.txt", "")).startsWith("h.py: needs h.yaml beside it");
        assertThat(problem("memory_tiers", "other.txt", "")).isEmpty();
    }

    @Test
    void theLastGoodConfigurationStaysInForceAcrossARestart(@TempDir Path state) throws IOException {
        OwnershipCheck ownership = new OwnershipCheck(new NameService().effectiveUser());
        problem("max_outstanding", "h.yaml", "cpu_hours: 600");
        new HookRevisions(directory, state, ownership, _ -> Optional.empty()).sync();
        problem("max_outstanding", "h.yaml", "cpu_huors: 1");
        HookSet hooks = new HookRevisions(directory, state, ownership, _ -> Optional.empty()).sync();
        assertThat(MaxOutstanding.SCHEMA.parsedFor(hooks.hooks().getFirst()).cpuHours())
                .isEqualTo("600");
        assertThat(hooks.problems()).singleElement().asString().contains("h.yaml:1: cpu_huors", "last good version");
    }
}
