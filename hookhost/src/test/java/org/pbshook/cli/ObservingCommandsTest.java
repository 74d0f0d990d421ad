package org.pbshook.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.pbshook.decisions.Decisions.event;
import static org.pbshook.decisions.Decisions.step;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.chain.Decision;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.decisions.DecisionFile;
import org.pbshook.decisions.DecisionRecorder;
import org.pbshook.decisions.Decisions;
import org.pbshook.format.Json;
import org.pbshook.functions.state.StateFile;
import org.pbshook.model.EventType;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.DaemonStatus;
import org.pbshook.testing.Await;
import org.pbshook.testing.DaemonProcess;

/** {@code log} and {@code state} on files that no daemon holds, and the rules of {@code status} and {@code serve}. */
class ObservingCommandsTest {
    @TempDir
    Path home;

    private Path conf;
    private Path files;

    @BeforeEach
    void site() throws IOException {
        conf = Files.writeString(
                home.resolve("pbs.conf"), "PBS_SERVER=head\nPBS_EXEC=%1$s\nPBS_HOME=%1$s\n".formatted(home));
        files = Files.createDirectory(home.resolve("pbshook"));
    }

    private String run(int status, String... arguments) throws Exception {
        Process process = DaemonProcess.pbshook(conf, arguments).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(status);
        return output;
    }

    private static Decision refusal(String user, String message) {
        return Decisions.of(event(EventType.QUEUEJOB, user, ""), step("h", new Verdict.Rejected(message), false));
    }

    @Test
    void statusTellsADaemonThatIsStartingFromNone() throws IOException {
        StateDirectory state = new StateDirectory(files);
        assertThatThrownBy(() -> StatusClient.ask(state)).hasMessageContaining("start one with");
        Process starting = new ProcessBuilder("sh", "-c", "read line", "serve", "--hooks").start();
        try {
            Files.writeString(state.lock(), starting.pid() + "\n1\n/hooks\n");
            assertThatThrownBy(() -> StatusClient.ask(state)).hasMessageContaining("one is starting");
        } finally {
            starting.destroy();
        }
    }

    @Test
    void logFindsAUserWhoseNameHasAnAtAndShowsTheSchedulersTime() throws Exception {
        Files.writeString(home.resolve("pbs_environment"), "TZ=GMT+5\n");
        try (DecisionRecorder recorder = new DecisionRecorder(files.resolve(DecisionFile.NAME), 1 << 20, home)) {
            recorder.record(refusal("ann@corp", "submitted"));
            for (String owner : List.of("ann@corp@login", "ann@login")) {
                recorder.record(Decisions.of(
                        event(EventType.RUNJOB, "Scheduler", "1.head", "Job_Owner=" + owner),
                        step("h", new Verdict.Rejected("run for " + owner), false)));
            }
            Await.until(() -> assertThat(run(0, "log", "--all")).contains("run for ann@login"));
        }
        String time = Json.MAPPER
                .readTree(run(0, "log", "--user", "ann", "--json"))
                .get("time")
                .asText();
        ProcessBuilder log = DaemonProcess.pbshook(conf, "log", "--all", "--user", "ann");
        log.environment().remove("TZ");
        assertThat(new String(log.start().getInputStream().readAllBytes(), UTF_8))
                .contains("%tT".formatted(OffsetDateTime.parse(time).withOffsetSameInstant(ZoneOffset.ofHours(-5))));
        assertThat(run(0, "log", "--all", "--user", "ann@corp"))
                .contains("submitted", "run for ann@corp@login")
                .doesNotContain("run for ann@login");
    }

    @Test
    void primeFollowsAPosixRuleInPbsEnvironment() throws Exception {
        Files.writeString(home.resolve("pbs_environment"), "TZ=CET-1CEST,M3.5.0,M10.5.0/3\n");
        Files.writeString(
                Files.createDirectory(home.resolve("sched_priv")).resolve("holidays"),
                "YEAR 9999\nweekday 0600 1730\nsaturday none all\nsunday none all\n");
        ProcessBuilder prime = DaemonProcess.pbshook(conf, "prime", "--at", "2027-07-08T15:00Z");
        prime.environment().remove("TZ");
        assertThat(new String(prime.start().getInputStream().readAllBytes(), UTF_8))
                .contains("Thu 2027-07-08 17:00 CEST is prime time", "until Thu 2027-07-08 17:30 CEST");
    }

    @Test
    void logShowsTheNewestMatchesAndFollowsAcrossANewFile() throws Exception {
        Path seen = home.resolve("seen");
        Path path = files.resolve(DecisionFile.NAME);
        Process follower = DaemonProcess.pbshook(conf, "log", "-f", "--all", "--user", "alice", "--json")
                .redirectOutput(seen.toFile())
                .start();
        try (DecisionRecorder recorder = new DecisionRecorder(path, 1 << 20, home)) {
            for (int i = 1; i <= 450; i++) {
                recorder.record(refusal(i % 2 == 0 ? "alice" : "bob", "no é " + i));
            }
            Await.until(() -> assertThat(Files.readAllLines(seen)).hasSize(225));
            assertThat(Json.MAPPER
                            .readTree(Files.readAllLines(seen).getLast())
                            .get("message")
                            .asText())
                    .isEqualTo("no é 450");
            assertThat(run(0, "log", "-n", "2", "--user", "bob", "--hook", "h", "--verdict", "reject", "--since", "1d"))
                    .contains("h: rejected: no é 447", "h: rejected: no é 449", "--all shows the rest")
                    .doesNotContain("445", "448");

            Files.delete(path);
            Await.until(() -> {
                recorder.record(refusal("alice", "afresh"));
                assertThat(seen).content().contains("afresh");
            });
        } finally {
            follower.destroy();
        }
    }

    @Test
    void stateListsAndClears() throws Exception {
        try (StateFile state = new StateFile(files.resolve(StateFile.NAME))) {
            state.put("h", "a\u001b", Optional.of("[1]"));
            state.put("h", "b", Optional.of("2"));
            assertThat(run(0, "state", "h", "b", "--clear")).isEqualTo("Cleared 1 key.\n");
            assertThat(run(0, "state", "h", "--json")).isEqualTo("{\"key\":\"a\\u001B\",\"value\":[1]}\n");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            log --verdict refused | one of [accepted, changed, rejected, failed]
            log --job alice       | expected an id such as 12
            log --since tuesday   | invalid --since "tuesday"
            log --event execjob   | invalid --event
            state --clear         | needs the name of a hook
            """)
    void aBadOptionIsNamed(String line, String message) {
        var errors = new StringWriter();
        var writer = new PrintWriter(errors);
        assertThat(Main.run(writer, writer, line.split(" "))).isEqualTo(2);
        assertThat(errors.toString()).contains(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"9715", ":9715", "[::1]:9715"})
    void metricsAreOnLoopbackUnlessAHostIsNamed(String text) {
        InetSocketAddress address = MonitoringOptions.address(text);
        assertThat(List.of(address.getAddress().isLoopbackAddress(), address.getPort()))
                .isEqualTo(List.of(true, 9715));
        assertThatThrownBy(() -> MonitoringOptions.address(text + "0")).hasMessageContaining("expected a port");
    }

    @ParameterizedTest
    @CsvSource({
        "installed,queuejob,true",
        "not_installed,queuejob,false",
        "disabled,jobobit,false",
        "other_version,queuejob,false",
        "unchecked,queuejob,false",
        "not_installed,periodic,true",
        "unknown,queuejob,true"
    })
    void servingTakesAForwarderIfAHookNeedsOne(String forwarder, String event, boolean serving) throws IOException {
        String status = "{\"forwarder_state\": \"%s\", \"hooks\": [{\"enabled\": true, \"events\": [\"%s\"]}]}";
        assertThat(Json.MAPPER
                        .readValue(status.formatted(forwarder, event), DaemonStatus.class)
                        .isServing())
                .isEqualTo(serving);
    }
}
