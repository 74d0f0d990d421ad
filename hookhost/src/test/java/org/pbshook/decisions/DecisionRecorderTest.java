package org.pbshook.decisions;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.pbshook.decisions.Decisions.accepted;
import static org.pbshook.decisions.Decisions.event;
import static org.pbshook.decisions.Decisions.step;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.chain.DecisionSummary;
import org.pbshook.format.Json;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Verdict;
import org.pbshook.testing.Await;

class DecisionRecorderTest {
    private static final int LIMIT = 1 << 20;

    @TempDir
    Path directory;

    private Path path;
    private DecisionRecorder recorder;

    @BeforeEach
    void start() throws IOException {
        path = directory.resolve(DecisionFile.NAME);
        recorder = new DecisionRecorder(path, LIMIT, Files.createDirectory(directory.resolve("logs")));
    }

    @AfterEach
    void stop() {
        recorder.close();
    }

    private List<DecisionEntry> entries(DecisionQuery query) throws IOException {
        assertThat(path).isNotEmptyFile();
        try (DecisionFile file = new DecisionFile(path)) {
            return file.page(query, 0, file.lastId(), 10_000);
        }
    }

    private List<Long> ids(DecisionQuery query) throws IOException {
        return entries(query).stream().map(DecisionEntry::id).toList();
    }

    @Test
    void decisionsAreFoundByEachCondition() throws Exception {
        Change project = new Change(ObjectKind.JOB, "", "project", null, "p");
        Verdict yes = new Verdict.Accepted();
        Verdict no = new Verdict.Rejected("no");
        Verdict failure = new Verdict.Failed(Verdict.Cause.ALARM, "slow");
        recorder.record(
                Decisions.of(event(EventType.QUEUEJOB, "alice", ""), step("a", yes, false), step("b", no, false)));
        recorder.record(Decisions.of(
                event(EventType.QUEUEJOB, "o'b", ""), step("b", no, true), step("a", yes, false, project)));
        recorder.record(accepted(Event.periodic()));
        recorder.record(Decisions.of(
                event(EventType.RUNJOB, "Scheduler", "7[1].head", "Job_Owner=alice@x"), step("ab", failure, false)));
        recorder.record(accepted(event(EventType.JOBOBIT, "", "7[12].head")));
        recorder.record(accepted(event(EventType.JOBOBIT, "", "7[].head")));
        recorder.record(accepted(event(EventType.JOBOBIT, "", "70.head")));
        Await.until(() -> assertThat(ids(new DecisionQuery())).hasSize(6));

        assertThat(ids(new DecisionQuery().user("alice"))).containsExactly(1L, 3L);
        assertThat(ids(new DecisionQuery().user("o'b"))).containsExactly(2L);
        assertThat(ids(new DecisionQuery().verdict(DecisionSummary.REJECTED))).containsExactly(1L);
        assertThat(ids(new DecisionQuery().verdict(DecisionSummary.CHANGED))).containsExactly(2L);
        assertThat(ids(new DecisionQuery().verdict(DecisionSummary.FAILED))).containsExactly(3L);
        assertThat(ids(new DecisionQuery().hook("b", List.of(DecisionSummary.values()))))
                .containsExactly(1L, 2L);
        assertThat(ids(new DecisionQuery().hook("a", List.of(DecisionSummary.ACCEPTED))))
                .containsExactly(1L);
        assertThat(ids(new DecisionQuery().job("7.other.example"))).containsExactly(3L, 4L, 5L);
        assertThat(ids(new DecisionQuery().job("7[1]"))).containsExactly(3L, 5L);
        assertThat(ids(new DecisionQuery().event(EventType.RUNJOB).since(Instant.EPOCH)))
                .containsExactly(3L);
        assertThat(ids(new DecisionQuery().until(Instant.EPOCH))).isEmpty();
        assertThat(Files.getPosixFilePermissions(path)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aJobThatIsKeptWaitingIsRecordedOnlyWhenTheReasonChanges() throws Exception {
        for (String each : List.of("1:over by 10", "2:over by 10", "1:over by 9", "1:closed", "1:", "1:closed", "3:")) {
            Event start = event(EventType.RUNJOB, "Scheduler", each.charAt(0) + ".head");
            String why = each.substring(2);
            recorder.record(
                    why.isEmpty() ? accepted(start) : Decisions.of(start, step("h", new Verdict.Rejected(why), false)));
        }
        Await.until(() -> assertThat(ids(new DecisionQuery().job("3"))).hasSize(1));
        assertThat(entries(new DecisionQuery().job("1")))
                .map(DecisionEntry::message)
                .containsExactly("over by 10", "closed", null, "closed");
        assertThat(ids(new DecisionQuery().job("2"))).hasSize(1);
    }

    @Test
    void aSubmissionIsNamedEvenAfterItHasBeenWritten() throws Exception {
        String start = "01/02/2027 11:19:31;0100;Server@head;";
        Path log = Files.writeString(
                directory.resolve("logs/20270102"), start + "Req;;Type 1 request received from alice@head, sock=18\n");
        recorder.record(accepted(event(EventType.QUEUEJOB, "alice", "")));
        Await.until(() ->
                assertThat(entries(new DecisionQuery())).map(DecisionEntry::job).containsExactly(""));
        Files.writeString(log, start + "Job;5.head;Job Queued at request of alice@head\n", APPEND);
        Await.until(() -> assertThat(entries(new DecisionQuery().job("5")))
                .map(DecisionEntry::job)
                .containsExactly("5.head"));
    }

    @Test
    void theOldestGoWhenTheFileIsAtItsLimit() throws Exception {
        for (int i = 1; i <= 1500; i++) {
            recorder.record(accepted(event(EventType.JOBOBIT, "", i + ".head", "comment=" + "c".repeat(2000))));
        }
        Await.until(() -> assertThat(ids(new DecisionQuery().job("1500"))).containsExactly(1500L));
        recorder.close();
        Await.until(() -> assertThat(Files.size(path)).isBetween(LIMIT * 9L / 10, (long) LIMIT));
        List<Long> kept = ids(new DecisionQuery());
        assertThat(kept).hasSize(1501 - kept.getFirst().intValue());
    }

    @Test
    void aFileThatCannotBeWrittenIsReportedUntilItCan() throws Exception {
        Files.writeString(path, "This is no database, and is left as it is.".repeat(10));
        recorder.record(accepted(event(EventType.JOBOBIT, "", "1.head")));
        Await.until(() -> assertThat(recorder.lostCount()).isEqualTo(1));
        Await.until(() -> assertThat(recorder.failure().orElse("")).contains("not a database"));
        Files.delete(path);
        recorder.record(accepted(event(EventType.JOBOBIT, "", "2.head")));
        Await.until(() -> assertThat(recorder.failure()).isEmpty());
        assertThat(entries(new DecisionQuery())).map(DecisionEntry::job).containsExactly("2.head");
    }

    /** Never change this record: every later release must read it. */
    @Test
    void format1IsReadWholeAndUsersTextStaysText() throws IOException {
        String stored = """
                {"id":3,"time":"2027-01-08T17:30:00.25Z","user":"alice","job":"5.head","verdict":"changed","message":null,\
                "changes":[{"kind":"job","object":"","key":"queue","before":"","after":"gpu"}],\
                "hooks":[{"name":"route","version":"0123456789ab","lib":null,"audit":false,"verdict":"changed",\
                "message":null,"ms":0.25,"changes":[{"kind":"job","object":"","key":"queue","before":"","after":"gpu"}],\
                "effects":["state n set"],"log":["a\\nb"],"omitted":0}],\
                "input":{"type":"queuejob","requestor":"alice","requestor_host":"login","objects":{"job":{"kind":"job",\
                "name":"","attributes":{"Job_Name":"\\u001B[2J\\nx","Variable_List.A":"***"}}},"management":null,"key":""}}""";
        DecisionEntry entry = Json.MAPPER.readValue(stored, DecisionEntry.class);
        assertThat(Json.MAPPER.valueToTree(entry).toString()).isEqualTo(stored);
        assertThat(DecisionText.brief(entry, ZoneOffset.ofHours(1))).isEqualTo("""
                3  2027-01-08 18:30:00  queuejob  changed  alice  5.head (\\x1b[2J\\nx)
                    route: queue = gpu
                    route: state n set""");
        assertThat(DecisionText.full(entry, ZoneOffset.UTC))
                .contains("hook route: changed in 0.25 ms, version 0123456789ab", "Variable_List has A", "log: b")
                .doesNotContain("\u001b");
    }
}
