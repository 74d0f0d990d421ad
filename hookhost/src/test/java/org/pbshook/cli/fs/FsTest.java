package org.pbshook.cli.fs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.cli.Main;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.format.Json;
import org.pbshook.testing.DaemonProcess;

/** {@code fs} on a copy of a scheduler's directory, for which OpenPBS 23.06's {@code pbsfs} was recorded. */
class FsTest {
    private static final Path RECORDED = Path.of("src/test/resources/fairshare");

    @TempDir
    Path directory;

    private record Result(int exit, String stdout, String stderr) {}

    @BeforeEach
    void copy() throws IOException {
        for (String file : List.of("sched_config", "resource_group", "usage")) {
            Files.copy(RECORDED.resolve(file), directory.resolve(file));
        }
    }

    private Result fs(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] all = Stream.concat(Stream.of("fs", "--sched-priv", directory.toString()), Stream.of(arguments))
                .toArray(String[]::new);
        return new Result(Main.run(new PrintWriter(out), new PrintWriter(err), all), out.toString(), err.toString());
    }

    private String ok(String... arguments) {
        Result result = fs(arguments);
        assertThat(result.exit).as(result.stderr).isZero();
        return result.stdout;
    }

    private double usage(String entity) throws IOException {
        return Json.MAPPER.readTree(ok("--json", "-g", entity)).get("usage").doubleValue();
    }

    @Test
    void printsWhatPbsfsPrinted() throws IOException {
        List<String> cases = Files.readAllLines(RECORDED.resolve("pbsfs-output.jsonl"));
        assertThat(cases).isNotEmpty();
        for (String line : cases) {
            JsonNode recorded = Json.MAPPER.readTree(line);
            assertThat(fs(recorded.get("args")
                            .valueStream()
                            .map(JsonNode::asText)
                            .toArray(String[]::new)))
                    .isEqualTo(new Result(
                            recorded.get("exit").asInt(),
                            recorded.get("stdout").asText(),
                            recorded.get("stderr").asText()));
        }
        assertThat(directory.resolve("pbshook")).doesNotExist();
    }

    @Test
    void readsOptionsAsPbsfsDoes() {
        assertThat(ok("alice", "-tpg")).isEqualTo(ok("-Idefault", "-g", "--", "alice"));
    }

    @Test
    void addsFractionsAndNegativesAndKeepsAHistory() throws IOException {
        ok("-s", "bob", "10.5");
        ok("-a", "bob", "-.25", "--why", "ticket\n7", "--key", "t7");
        assertThat(fs("-a", "bob", "-.25", "--key=t7").stderr).contains("not made again");
        assertThat(usage("bob")).isEqualTo(10.25);
        assertThat(directory.resolve("usage.touch")).exists();
        assertThat(ok("--history", "bob").lines())
                .hasSize(3)
                .last()
                .asString()
                .matches(".* add +bob +-0.25 +10.25 +landed +ticket\\\\n7");
        assertThat(Json.MAPPER
                        .readTree(ok("--history", "--limit", "1", "--json"))
                        .get("why")
                        .asText())
                .isEqualTo("ticket\n7");
    }

    @Test
    void decaysAndTrims() throws IOException {
        ok("-d");
        assertThat(usage("dave")).isEqualTo(10);
        Path group = directory.resolve("resource_group");
        Files.writeString(group, Files.readString(group).replace("dave", "#"));
        assertThat(ok("-t")).contains("dave(-1)");
        ok("-e");
        assertThat(ok("-t")).doesNotContain("dave");
    }

    @Test
    void jsonKeepsNonAsciiTextAsItIs() {
        ok("-a", "bob", "1", "--why", "caf\u00e9");
        assertThat(ok("--history", "--json")).contains("\"why\":\"caf\u00e9\"");
    }

    @Test
    void aDryRunWritesNothing() {
        assertThat(ok("--dry-run", "-a", "dave", "-50")).isEqualTo("dave: 20 -> 1\n");
        assertThat(directory.toFile().list()).hasSize(3);
        assertThat(directory.resolve("usage")).hasSameBinaryContentAs(RECORDED.resolve("usage"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "-s alice abc;\"abc\"",
                "-s alice -5;negative",
                "-s alice 1e999;finite",
                "-a alice NaN;\"NaN\"",
                "-s software 5;software is a group",
                "-a nobody 1;nobody does not exist",
                "-x;unknown option -x",
                "-d alice;Usage",
                "--why;needs a value",
                "--restore --dry-run;--dry-run goes with"
            })
    void failsLoudlyAndChangesNothing(String arguments, String message) {
        Result result = fs(arguments.split(" "));
        assertThat(result.exit).isOne();
        assertThat(result.stderr).contains(message);
        assertThat(directory.resolve("usage")).hasSameBinaryContentAs(RECORDED.resolve("usage"));
    }

    @Test
    void aDamagedFileIsLeftAloneUntilItIsRestored() throws IOException {
        ok("-s", "bob", "77");
        Files.write(directory.resolve("usage"), new byte[0]);
        assertThat(fs("-a", "bob", "1"))
                .matches(result -> result.exit == 1 && result.stderr.contains("usage is damaged"));
        assertThat(directory.resolve("usage")).isEmptyFile();
        ok("--restore");
        assertThat(usage("bob")).isEqualTo(77);
    }

    @Test
    void historyThatAWholeFileHasLostCanBeRestored() throws IOException {
        ok("-s", "bob", "77");
        Files.write(
                directory.resolve("usage"), UsageFile.of(0, Map.of("erin", 5.0)).encode());
        ok("--sync");
        String advice = fs("--restore").stderr.strip();
        assertThat(advice).contains("is not damaged");
        ok("--restore", advice.substring(advice.lastIndexOf(' ') + 1));
        assertThat(List.of(usage("bob"), usage("erin"))).containsExactly(77.0, 5.0);
    }

    @Test
    void processesMayAddAtOnce() throws Exception {
        List<Process> callers = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            callers.add(DaemonProcess.pbshook(
                            directory.resolve("no.conf"),
                            "fs",
                            "--sched-priv",
                            directory.toString(),
                            "-a",
                            "dave",
                            "1.5")
                    .start());
        }
        IntStream.range(0, 20)
                .parallel()
                .forEach(_ -> assertThat(FsMain.run(
                                List.of("--sched-priv", directory.toString(), "-a", "dave", "1"),
                                Map.of(),
                                new PrintWriter(Writer.nullWriter()),
                                new PrintWriter(System.err)))
                        .isZero());
        for (Process caller : callers) {
            assertThat(caller.waitFor())
                    .as(new String(caller.getInputStream().readAllBytes(), UTF_8))
                    .isZero();
        }
        assertThat(new SchedPriv(directory).read().usage().byEntity()).containsEntry("dave", 46.0);
    }

    @Test
    void theViewHasTargetBesideActual() {
        assertThat(ok("--view").lines())
                .anyMatch(line -> line.matches("hardware +70 +61728416 +70.0% +█{14}·{6} +100.0% +█{20} +0.372"));
    }
}
