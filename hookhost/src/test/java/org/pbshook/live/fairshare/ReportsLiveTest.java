package org.pbshook.live.fairshare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.pbshook.serverlog.DailyLogs;
import org.pbshook.testing.Await;
import org.pbshook.testing.LiveUser;
import org.pbshook.testing.PlainSums;

/** {@code report}, {@code whatif} and {@code share} beside a real scheduler. {@code -Drecord=true} saves the log. */
class ReportsLiveTest extends FairshareFixture {
    private static final List<String> USERS = List.of("alice", "bob", "carol");

    /** The lines that the server's accounting logs have gained since they had so many. */
    private List<String> accounting(int skipped) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Path log : new DailyLogs(pbs.conf.home().resolve("server_priv/accounting"))
                .byDay()
                .values()) {
            lines.addAll(Files.readAllLines(log, ISO_8859_1));
        }
        return lines.subList(skipped, lines.size());
    }

    private JsonNode json(String... arguments) throws Exception {
        return new LiveUser(pbs, "root").json(arguments);
    }

    @Test
    void aReportAgreesWithTheJobsOwnRecordOfTheirRuns() throws Exception {
        int before = accounting(0).size();
        Thread.sleep(1100);
        String since = LocalDateTime.now().truncatedTo(ChronoUnit.SECONDS).toString();
        setCpus(6);
        pbs.qmgrAll("create queue express queue_type = e, enabled = true, started = true, priority = 200\n"
                + "set sched preempt_order = R\nset server scheduling = true\n");
        Path witness = Files.createTempFile("pbshook", ".runs");
        Files.setPosixFilePermissions(witness, PosixFilePermissions.fromString("rw-rw-rw-"));
        String script = "echo $USER >> %s; sleep ".formatted(witness);
        try {
            String preempted = submit("alice", script + 12, "-P a -l ncpus=6");
            Await.until(() -> assertThat(Files.readAllLines(witness)).hasSize(1));
            Thread.sleep(3000);
            submit("bob", script + 4, "-P a -q express -l ncpus=2");
            String rerun = submit("carol", script + 8, "-P b -l ncpus=3");
            Await.until(() -> assertThat(Files.readAllLines(witness)).contains("carol"));
            Thread.sleep(2000);
            pbs.run("root", "qrerun", rerun).require();
            submit("bob", script + 3, "-P b -l ncpus=2 -J 1-5");
            pbs.run("alice", "qdel", submit("alice", script + 1, "-h")).require();
            Await.until(() -> assertThat(select()).isEmpty());
            assertThat(pbs.job(preempted)).containsEntry("run_count", "2");

            List<String> log = accounting(before);
            Map<String, Long> runs = Files.readAllLines(witness).stream()
                    .collect(Collectors.groupingBy(user -> user, Collectors.counting()));
            assertThat(runs).isEqualTo(Map.of("alice", 2L, "bob", 6L, "carol", 2L));
            JsonNode rows = json("report", "--by", "user", "--since", since).path("rows");
            assertThat(rows).hasSize(3).allSatisfy(row -> {
                String user = row.path("user").asText();
                assertThat(row.path("jobs").asLong()).isEqualTo(runs.get(user));
                assertThat(row.path("cpu_hours").asDouble() * 3600)
                        .isCloseTo(PlainSums.cpuSeconds(log, "user").get(user), within(1e-6));
            });
            if (Boolean.getBoolean("record")) {
                Files.write(PlainSums.RECORDING, log, ISO_8859_1);
            }
        } finally {
            pbs.deleteJobs();
            pbs.qmgrAll("delete queue express\nunset sched preempt_order\n");
            Files.delete(witness);
        }
    }

    private String submit(String user, String script, String options) throws Exception {
        List<String> words =
                new ArrayList<>(List.of(("-o /dev/null -e /dev/null " + options + " -- /bin/sh -c").split(" ")));
        words.add(script);
        return pbs.qsub(user, words.toArray(String[]::new));
    }

    /** Prints how far the figures are apart, which the docs quote. */
    @Test
    void whatifWithUnchangedSettingsRanksAsTheSchedulerDoes() throws Exception {
        int before = accounting(0).size();
        setCpus(100);
        pbs.qmgr("set server scheduler_iteration = 2");
        List<String> accounts = List.of("a", "b", "c", "d", "e", "f");
        configure(
                "fairshare_entity: Account_Name\nfairshare_usage_res: ncpus*walltime\nfairshare_decay_time: 00:00:40",
                "one 1 root 3\ntwo 2 root 1\na 11 one 1\nb 12 one 4\nc 13 one 1\nd 14 two 2\ne 15 two 1\nf 16 two 1\n",
                Map.of());
        for (int i = 0; i < 12; i++) {
            sleep(USERS.get(i % 3), 60 + 3 * i, "-l ncpus=%d -A %s".formatted(1 + i % 6 * 2, accounts.get(i % 6)));
        }
        Await.until(() -> assertThat(select()).hasSizeLessThan(6));
        Await.until(() -> assertThat(select()).isEmpty());
        pbs.qmgr("set server scheduling = false");

        Path log = Files.write(scratch.resolve("accounting"), accounting(before), ISO_8859_1);
        JsonNode rows =
                json("whatif", "--sched-priv", priv.toString(), log.toString()).path("rows");
        assertThat(rows).hasSize(6).allSatisfy(row -> {
            System.out.println("whatif: " + row);
            assertThat(row.path("rank")).isEqualTo(row.path("today_rank"));
            assertThat(row.path("factor").asDouble())
                    .isCloseTo(row.path("today_factor").asDouble(), within(0.05));
        });
    }

    @Test
    void aUserSeesTheFiguresOfPbsfsAndThenOnlyTheirOwn() throws Exception {
        LiveUser alice = new LiveUser(pbs, "alice");
        daemon();
        Await.until(() -> assertThat(alice.pbshook("share").output()).contains("Fairshare is off"));
        configure(
                "fairshare_entity: Account_Name\nfairshare_decay_time: 01:00:00",
                "science 1 root 1\nphysics 11 science 1\nbiology 12 science 1\narts 2 root 1\n",
                Map.of("physics", 8000.0, "biology", 100.0, "arts", 2000.0));
        Await.until(() -> assertThat(alice.pbshook("share").output()).contains("no job of yours has been charged"));
        sleep("alice", 0, "-A physics");
        Await.until(() -> assertThat(alice.pbshook("share").require())
                .containsPattern("physics +science +1 +8,000 +25.0% +79.2% +0\\.\\d+ +3\n")
                .contains("\nscience ", "The factor of physics is back at 0.5 at "));
        JsonNode physics = alice.json("share").at("/schedulers/0/entities/0");
        assertThat(pbs.run("root", "../sbin/pbsfs", "-g", "physics").require())
                .contains(String.format(
                        Locale.ROOT, "%.6f", -Math.log(physics.path("factor").asDouble()) / Math.log(2) * 0.25));
        assertThat(alice.pbshook("share", "arts").require()).contains("arts is within its share");
        assertThat(alice.pbshook("share", "phisics").output()).contains("phisics is not in the share tree");

        daemon().restart("--", "--hooks", scratch.resolve("hooks").toString(), "--warm-up", "0", "--private-usage");
        Await.until(() -> assertThat(alice.pbshook("share", "arts").output()).contains("keeps others' usage private"));
        assertThat(alice.pbshook("share").require()).contains("8,000").doesNotContain("\nscience");
        assertThat(new LiveUser(pbs, "bob").pbshook("share", "alice").output()).contains("keeps others' usage private");
        assertThat(pbs.conf.home().resolve("pbshook.public/shares.jsonl"))
                .content()
                .doesNotContain("physics", "arts", "alice");
    }
}
