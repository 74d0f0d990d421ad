package org.pbshook.daemon.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.fairshare.Ledger;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.functions.state.StateFile;
import org.pbshook.model.Problem;
import org.pbshook.testing.Await;
import org.pbshook.testing.DaemonProcess;
import org.pbshook.testing.FakeServer;

/** A real daemon, with no PBS, whose own files have been damaged. */
class DamagedFilesTest {
    private static final String GARBAGE = "not what was here before\n".repeat(400);

    @TempDir
    Path home;

    private void hook(String name, String header, String body) throws Exception {
        Files.writeString(
                Files.createDirectories(home.resolve("hooks")).resolve(name + ".py"),
                "# hook: %s\nimport pbs, pbshook\njob = pbs.event().job\n%s\n".formatted(header, body));
    }

    private Path damage(String name) throws Exception {
        Files.createDirectories(home.resolve(name).getParent());
        return Files.writeString(home.resolve(name), GARBAGE);
    }

    private static List<String> problems(DaemonProcess daemon) throws Exception {
        return daemon.status().problems().stream().map(Problem::toString).toList();
    }

    @Test
    void eachTroublesOnlyItsUsersUntilItIsMended() throws Exception {
        List<Path> databases = List.of(
                damage("pbshook/state.db"), damage("pbshook/decisions.db"), damage("sched_priv/pbshook/ledger.db"));
        for (String name : List.of("timers.json", "spool/cursor.json", "accounting/cursor.json")) {
            damage("pbshook/" + name);
        }
        Files.writeString(home.resolve("sched_priv/resource_group"), "alice 1 root 10\n");
        Files.createFile(home.resolve("sched_priv/pbshook/pending"));
        hook("guard", "event=queuejob", "pbshook.fairshare.usage('alice')");
        hook("count", "event=jobobit", "pbshook.state.add('ends')");
        hook("charge", "event=jobobit", "pbshook.fairshare.add('alice', 5, scheduler='default')");
        hook("note", "event=jobobit order=2", "with open('%s/ends', 'a') as f: print(job.id, file=f)".formatted(home));
        try (FakeServer server = new FakeServer(home);
                DaemonProcess daemon = new DaemonProcess(server.conf, home.resolve("hooks"), home.resolve("log"))) {
            daemon.start();
            List<String> ids = IntStream.range(0, 3).mapToObj(i -> i + ".head").toList();
            for (String id : ids) {
                server.raise("jobobit", id, "j");
            }
            assertThat(server.refusal("j")).isNull();
            Await.until(
                    () -> assertThat(Files.readAllLines(home.resolve("ends"))).isEqualTo(ids));
            Await.until(() -> assertThat(problems(daemon))
                    .anyMatch(text -> text.matches(".*hook count .* 3 events waiting.*Move state.db away.*"))
                    .anyMatch(text -> text.matches(".*hook charge .* 3 events waiting.*Move ledger.db away.*"))
                    .anyMatch(text -> text.matches("fairshare: .*Move ledger.db away.*"))
                    .anyMatch(text -> text.contains("Move decisions.db away")));

            for (Path database : databases) {
                Files.delete(database);
            }
            Await.until(() -> assertThat(daemon.status().backlog()).isZero());
            Await.until(() -> assertThat(problems(daemon)).isEmpty());
        }
        try (StateFile state = new StateFile(databases.getFirst());
                Ledger ledger = new Ledger(new SchedPriv(home.resolve("sched_priv")))) {
            assertThat(state.entries("count")).isEqualTo(Map.of("ends", "3"));
            assertThat(ledger.treeWithPending().findOrNew("alice").usage()).isEqualTo(16);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"state", "log", "fs", "fs --sched-priv HOME"})
    void noCommandOpensADatabaseOnTheStandby(String command) throws Exception {
        Path conf = Files.writeString(home.resolve("pbs.conf"), """
                PBS_SERVER=one
                PBS_EXEC=%1$s
                PBS_HOME=%1$s
                PBS_PRIMARY=one.example
                PBS_SECONDARY=two.example
                PBS_LEAF_NAME=two
                """.formatted(home));
        Process process = DaemonProcess.pbshook(
                        conf, command.replace("HOME", home.toString()).split(" "))
                .start();
        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                .contains("this host is the standby", "run this command on one.example");
        assertThat(process.waitFor()).isPositive();
    }
}
