package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.accounting.EndConfirmation;
import org.pbshook.accounting.LoggedJob;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.testing.Await;
import org.pbshook.testing.LiveServer;

/** A real server confirms each end that it has logged, both at once and after the job is long gone. */
@Tag("live")
class ConfirmationLiveTest {
    private LiveServer server;
    private Path log;
    private int linesBefore;

    private List<AccountingRecord> ends() throws Exception {
        return Files.readAllLines(log, StandardCharsets.ISO_8859_1).stream()
                .skip(linesBefore)
                .filter(line -> line.matches(".{19};[ER];.*"))
                .map(AccountingRecord::parse)
                .toList();
    }

    private Optional<AccountingRecord> confirmed(AccountingRecord record) throws Exception {
        EndConfirmation confirmation = new EndConfirmation(
                new LiveCluster(server.batch, new LiveFacts(server.conf)),
                server.conf.home().resolve("server_logs"));
        return confirmation.confirm(record, log) instanceof EndConfirmation.Result.Confirmed(var own)
                ? Optional.of(own)
                : Optional.empty();
    }

    private void requireAllConfirmed(int count) throws Exception {
        Await.until(() ->
                assertThat(ends().stream().map(LoggedJob::keyOfEnd).distinct()).hasSize(count));
        for (AccountingRecord record : ends()) {
            AccountingRecord own = confirmed(record).orElseThrow(() -> new AssertionError("denied: " + record));
            assertThat(LoggedJob.keyOfEnd(own)).isEqualTo(LoggedJob.keyOfEnd(record));
            for (String key :
                    List.of("user", "queue", "Exit_status", "Resource_List.ncpus", "resources_used.walltime")) {
                assertThat(own.field(key)).as("%s of %s", key, record).isEqualTo(record.field(key));
            }
        }
    }

    private void run(String id) throws Exception {
        // After a restart of the server, the scheduler takes a while to connect.
        Await.until(() -> server.run("root", "qrun", id).require());
        Await.until(() -> assertThat(LiveServer.attributes(
                        server.run("root", "qstat", "-f", id).output()))
                .containsAllEntriesOf(Map.of("job_state", "R", "substate", "42")));
    }

    private static AccountingRecord madeUp(char type, String id) {
        return AccountingRecord.of(
                LocalDateTime.now(), type, id, "user=alice queue=workq ctime=5 start=6 end=9 run_count=1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void trueEndsAreConfirmedAndOthersAreNot(boolean history) throws Exception {
        server = new LiveServer();
        server.reset();
        server.qmgr("set server job_history_enable = " + history);
        String queued = server.qsub("alice", "-h", "-W", "run_count=3");
        log = server.conf
                .home()
                .resolve("server_priv/accounting")
                .resolve(DateTimeFormatter.BASIC_ISO_DATE.format(LocalDate.now()));
        linesBefore = Files.readAllLines(log, StandardCharsets.ISO_8859_1).size();

        String job = server.qsub("alice", "--", "/bin/sleep", "600");
        run(job);
        for (String id : List.of(queued, job, "9999999." + server.name)) {
            assertThat(confirmed(madeUp('E', id))).as(id).isEmpty();
            assertThat(confirmed(madeUp('R', id))).as(id).isEmpty();
        }
        server.run("root", "qrerun", job).require();
        requireAllConfirmed(1);
        run(job);
        server.run("root", "qrerun", "-W", "force", job).require();
        requireAllConfirmed(2);
        run(job);
        requireAllConfirmed(2);
        server.run("alice", "qdel", job).require();
        requireAllConfirmed(3);

        String array = server.qsub("bob", "-J", "1-2", "--", "/bin/sleep", "600");
        for (String subjob : List.of(array.replace("[]", "[1]"), array.replace("[]", "[2]"))) {
            int before =
                    (int) ends().stream().map(LoggedJob::keyOfEnd).distinct().count();
            run(subjob);
            assertThat(confirmed(madeUp('E', subjob))).isEmpty();
            assertThat(confirmed(madeUp('E', array))).isEmpty();
            server.run("root", "qrerun", subjob).require();
            requireAllConfirmed(before + 1);
            run(subjob);
            server.run("bob", "qsig", "-s", "KILL", subjob).require();
            requireAllConfirmed(subjob.contains("[1]") ? 5 : 8);
        }
        server.restart();
        requireAllConfirmed(8);
        server.reset();
        requireAllConfirmed(8);
    }
}
