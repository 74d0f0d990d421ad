package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.pbshook.format.Json;
import org.pbshook.model.EventType;
import org.pbshook.model.Variables;
import org.pbshook.testing.Await;
import org.pbshook.testing.LiveServer;

/** Hosted hooks against native ones, on a real server. */
class FidelityLiveTest extends LiveTest {
    /** What a status request hides, and what it shows that a native periodic hook does not get. */
    private static final String KNOWN_DIFFERENCES = "(?s).*\\.(?:hop_count|eligible_time|sample_starttime|exec_host2"
            + "|job_kill_delay|has_runjob_hook|license_info|topology_info): native .*|.*resv.*: native , .*"
            + "|.*vnode_list.*: native , .*";

    private static List<JsonNode> rows(Path file) throws IOException {
        try (var rows = Json.MAPPER.readerFor(JsonNode.class).<JsonNode>readValues(file.toFile())) {
            return rows.readAll();
        }
    }

    private static String[] words(String first, JsonNode others, UnaryOperator<String> filled) {
        return Stream.concat(
                        Stream.ofNullable(first),
                        others.valueStream().map(JsonNode::asText).map(filled))
                .toArray(String[]::new);
    }

    @TestFactory
    Stream<DynamicTest> recordedEvents() throws IOException {
        // An interactive job needs a terminal.
        return rows(RECORDED.resolve("events.jsonl")).stream()
                .filter(row -> !row.path("accident").asBoolean()
                        && !row.get("qsub").toString().contains("-I"))
                .map(row -> DynamicTest.dynamicTest(row.get("id").asText(), () -> replay(row)));
    }

    private void replay(JsonNode row) throws Exception {
        install(row);
        int logStart = pbs.log().length();
        String user = row.get("user").asText();
        LiveServer.Result result = row.get("qsub").isArray()
                ? pbs.run(user, words("qsub", row.get("qsub"), FidelityLiveTest::onThisServer))
                : null;
        String submitted = result == null ? "" : result.output();
        if (row.has("then")) {
            String[] command =
                    words(null, row.get("then"), word -> onThisServer(word).replace("JOB", submitted));
            result = pbs.run(command[0].equals("qrun") ? "root" : user, command);
        }
        JsonNode expected = row.get("expect");
        String id = submitted.isEmpty() ? result.output().split(" ")[0] : submitted;
        UnaryOperator<String> filled =
                text -> onThisServer(text.replace("JOB", id).replace("SEQ", id.split("\\.")[0]));
        assertThat(result.status() == 0 ? "" : result.output().replaceFirst("^\\w+: ", ""))
                .as(row.get("id").asText())
                .isEqualTo(filled.apply(expected.get("message").asText()));

        List<String> log = new ArrayList<>();
        expected.get("log").forEach(line -> log.add(filled.apply(line.asText())));
        // PBS's lazy loading gave an empty keys() here. Ours is always complete.
        if (row.get("id").asText().equals("postqueuejob-sees")) {
            log.set(1, log.get(2));
        }
        Await.until(() -> assertThat(pbs.log()
                        .substring(logStart)
                        .lines()
                        .filter(line -> line.contains(";0006;") && line.contains(";Hook;Server@"))
                        .map(line -> line.split(";", 6)[5])
                        .takeWhile(message -> !message.endsWith("failed: Traceback (most recent call last):")))
                .containsExactlyElementsOf(log));
        if (!expected.get("job").isEmpty()) {
            Await.until(() -> compare(expected.get("job"), status(id), filled));
        }
        pbs.deleteJobs();
    }

    /** The recorded server was named head. */
    private static String onThisServer(String recorded) {
        return recorded.replaceAll("\\bhead\\b", pbs.name);
    }

    private static void install(JsonNode row) throws Exception {
        daemon.clear();
        List<String> names = new ArrayList<>();
        for (JsonNode hook : row.get("hooks")) {
            Path stem = directory.resolve("hooks").resolve(hook.get("name").asText());
            if (hook.has("config")) {
                Files.writeString(Path.of(stem + ".CF"), hook.get("config").asText());
            }
            Files.writeString(
                    Path.of(stem + ".py"),
                    "# hook: event=%s order=%s\n%s"
                            .formatted(
                                    row.get("event").asText(),
                                    hook.get("order"),
                                    onThisServer(hook.get("source").asText())));
            names.add(hook.get("name").asText());
        }
        Await.until(() -> assertThat(daemon.status().hooks()).hasSameSizeAs(names));
        String event = row.get("event").asText();
        List<String> registered = event.equals("runjob") ? List.of("resvsub", event) : List.of(event);
        Await.until(() -> assertThat(daemon.status().events()).containsExactlyElementsOf(registered));
    }

    private static Map<String, String> status(String id) throws Exception {
        Map<String, String> status = id.startsWith("R")
                ? LiveServer.attributes(pbs.run("root", "pbs_rstat", "-f", id).require())
                : pbs.job(id);
        Variables.parse(status.getOrDefault("Variable_List", ""))
                .forEach((name, value) -> status.put("Variable_List." + name, value));
        return status;
    }

    private static void compare(JsonNode expected, Map<String, String> status, UnaryOperator<String> filled) {
        expected.forEachEntry((key, value) -> {
            if (value.asText().startsWith("Job held by")) {
                // The server names the only hook that it knows.
                assertThat(status.get(key)).startsWith("Job held by 'pbshook' hook on ");
            } else {
                assertThat(status.get(key)).as(key).isEqualTo(value.isNull() ? null : filled.apply(value.asText()));
            }
        });
    }

    @Test
    void everyEventLooksTheSameToAHostedHookAsToANativeOne() throws Exception {
        Path script = Path.of("src/test/resources/live/describe.py").toAbsolutePath();
        Path byNative = directory.resolve("native.jsonl");
        Path byHosted = directory.resolve("hosted.jsonl");
        String events = Arrays.stream(EventType.values())
                .filter(event -> event != EventType.PERIODIC)
                .map(Object::toString)
                .collect(Collectors.joining(","));
        Path config = Files.writeString(directory.resolve("native.json"), "{\"file\": \"" + byNative + "\"}");
        Files.writeString(directory.resolve("hooks/describe.json"), "{\"file\": \"" + byHosted + "\"}");
        daemon.drop("describe.py", "# hook: event=" + events + "\n" + Files.readString(script));
        pbs.addNativeHook("describe", "order=2", script);
        pbs.qmgr("import hook describe application/x-config default " + config);
        pbs.qmgr("set hook describe event='" + events + "'");
        Await.until(() -> assertThat(daemon.status().backlog()).isZero());
        Files.writeString(byNative, "");
        Files.writeString(byHosted, "");

        raiseEveryEvent();
        pbs.qmgr("set server scheduling = false");
        Await.until(() -> assertThat(daemon.status().backlog()).isZero());
        Map<String, List<JsonNode>> expected = byEvent(byNative);
        assertThat(expected).hasSize(EventType.values().length - 1);
        Map<String, List<JsonNode>> actual = byEvent(byHosted);
        expected.forEach((event, seen) -> assertThat(
                        differences(event, Json.MAPPER.valueToTree(seen), Json.MAPPER.valueToTree(actual.get(event))))
                .isEmpty());

        // Periodic hooks read the server through libpbs. Nothing changes meanwhile.
        daemon.drop("describe.py", "# hook: event=periodic freq=1\n" + Files.readString(script));
        pbs.qmgr("set hook describe event=periodic");
        pbs.qmgr("set hook describe freq=1");
        Await.until(() -> assertThat(byEvent(byNative)).containsKey("HOOK_EVENT_PERIODIC"));
        Await.until(() -> assertThat(byEvent(byHosted)).containsKey("HOOK_EVENT_PERIODIC"));
        pbs.qmgr("delete hook describe");
        assertThat(differences(
                        "periodic",
                        byEvent(byNative).get("HOOK_EVENT_PERIODIC").getLast(),
                        byEvent(byHosted).get("HOOK_EVENT_PERIODIC").getLast()))
                .filteredOn(difference -> !difference.matches(KNOWN_DIFFERENCES))
                .isEmpty();
    }

    private static void raiseEveryEvent() throws Exception {
        String queued =
                pbs.qsub("alice", "-h", "-q", "router", "-l", "select=1:ncpus=1:ssd=true,weight=2", "-v", "A='x,y'");
        String array = pbs.qsub("bob", "-J", "1-3", "-o", "/dev/null", "-e", "/dev/null", "--", "/bin/true");
        pbs.run("root", "qrun", "-H", "(" + pbs.name + ":ncpus=1)", array.replace("[]", "[2]"))
                .require();
        Await.until(() -> assertThat(pbs.job(array.replace("[]", "[2]"))).containsEntry("job_state", "X"));
        pbs.run("bob", "qhold", array).require();
        String ended = runJob("/bin/false");
        Await.until(() -> assertThat(pbs.job(ended)).containsEntry("job_state", "F"));
        pbs.run("alice", "qmove", "workq", queued).require();
        pbs.run("alice", "qmove", "workq", "999999");
        pbs.qmgr("set node n2 state = offline");
        pbs.qmgr("set node n2 state -= offline");
        pbs.run("root", "qmgr", "-c", "set queue nosuch resources_max.ncpus = 1");

        pbs.qmgr("set server scheduling = true");
        DateTimeFormatter form = DateTimeFormatter.ofPattern("yyyyMMddHHmm.ss");
        String later = pbs.run("alice", "pbs_rsub", "-R", "203501011200", "-D", "1:00:00", "-I", "30")
                .require()
                .split(" ")[0];
        pbs.run("alice", "pbs_ralter", "-N", "renamed", later).require();
        String soon = pbs.run(
                        "alice",
                        "pbs_rsub",
                        "-R",
                        form.format(LocalDateTime.now().plusSeconds(5)),
                        "-D",
                        "3",
                        "-I",
                        "30")
                .require()
                .split(" ")[0];
        Await.until(() -> assertThat(pbs.run("root", "pbs_rstat").output()).doesNotContain(soon.split("\\.")[0] + "."));
        pbs.qsub("alice", "-q", later.split("\\.")[0], "-W", "depend=afterok:" + queued);
        pbs.run("alice", "qalter", "-l", "walltime=5:00", "-N", "other", queued).require();
    }

    private static Map<String, List<JsonNode>> byEvent(Path file) throws IOException {
        Map<String, List<JsonNode>> events = new TreeMap<>();
        // For an array, PBS runs only the first postqueuejob hook, which here is the forwarder.
        rows(file).stream()
                .filter(row -> !(row.get("event").asText().endsWith("POSTQUEUEJOB")
                        && row.at("/seen/job/id").asText().contains("[]")))
                .forEach(row -> events.computeIfAbsent(row.get("event").asText(), _ -> new ArrayList<>())
                        .add(row.get("seen")));
        return events;
    }

    private static List<String> differences(String path, JsonNode expected, JsonNode actual) {
        if (expected.isArray() && actual.isArray() && expected.size() == actual.size()) {
            return Stream.iterate(0, i -> i < expected.size(), i -> i + 1)
                    .flatMap(i -> differences(path + "[" + i + "]", expected.get(i), actual.get(i)).stream())
                    .toList();
        }
        if (expected.isObject() && actual.isObject()) {
            return Stream.concat(expected.propertyStream(), actual.propertyStream())
                    .map(Map.Entry::getKey)
                    .distinct()
                    .flatMap(name -> differences(path + "." + name, expected.path(name), actual.path(name)).stream())
                    .toList();
        }
        return expected.equals(actual)
                ? List.of()
                : List.of("%s: native %.80s, hosted %.80s\n".formatted(path, expected, actual));
    }
}
