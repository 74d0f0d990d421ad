package org.pbshook.daemon.answer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.decisions.Decisions;
import org.pbshook.model.Change;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Verdict;
import org.pbshook.pbs.FakePbsClient;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;

class RefusedArraysTest {
    private static final String CYCLE = "SET SCHED default scheduling=True";

    private final Clock clock = mock(Clock.class);
    private Instant now = Instant.parse("2027-01-04T09:00:00Z");
    private FakePbsClient server;
    private RefusedArrays arrays;

    @BeforeEach
    void start(@TempDir Path home) throws IOException {
        when(clock.instant()).thenAnswer(_ -> now);
        when(clock.getZone()).thenReturn(ZoneOffset.UTC);
        server = new FakePbsClient(home);
        restart();
    }

    private void restart() throws IOException {
        arrays = new RefusedArrays(server, new LiveCluster(server, new LiveFacts(server.conf)), clock);
    }

    private void addArray(String id, String owner, String state, String comment) {
        server.addJob(id, "array=True", "Job_Owner=" + owner + "@head", "job_state=" + state, "comment=" + comment);
    }

    private void attempt(String array, String requestor, Verdict verdict, Change... changes) {
        String owner = "Job_Owner=" + server.job(array).get("Job_Owner");
        Event event =
                Decisions.event(EventType.RUNJOB, requestor, array.replace("[]", "[1]"), "array_id=" + array, owner);
        arrays.onDecision(Decisions.of(event, Decisions.step("h", verdict, false, changes)));
        arrays.process(false);
    }

    /** @return for how many seconds the array waits */
    private long refuse(String array) {
        attempt(array, "Scheduler", new Verdict.Rejected("no\nlicence"));
        return Long.parseLong(server.job(array).get("Execution_Time")) - now.getEpochSecond();
    }

    @Test
    void anArrayWaitsWithItsReasonAndGetsItsCommentBack() {
        addArray("1[].head", "alice", "B", "Job Array Began");

        assertThat(refuse("1[].head")).isEqualTo(10);
        assertThat(server.job("1[].head").get("comment"))
                .endsWith("at 09:00:10, since a hook refused a subjob: no\\nlicence");
        assertThat(server.takeChanges()).hasSize(2).endsWith(CYCLE);

        now = now.plusSeconds(12);
        arrays.process(false);

        assertThat(server.job("1[].head")).containsEntry("comment", "Job Array Began");
        assertThat(server.takeChanges()).hasSize(2).endsWith(CYCLE);
    }

    @Test
    void theWaitDoublesUntilASubjobRuns() {
        addArray("1[].head", "alice", "Q", "");
        List<Long> waits = new ArrayList<>();
        for (int i = 0; i < 7; i++) {
            waits.add(refuse("1[].head"));
            now = now.plusSeconds(waits.getLast() + 2);
        }
        attempt("1[].head", "Scheduler", new Verdict.Accepted());

        assertThat(waits).containsExactly(10L, 20L, 40L, 80L, 160L, 300L, 300L);
        assertThat(refuse("1[].head")).isEqualTo(10);
    }

    @Test
    void anArrayThatIsHeldOrWhoseSubjobTheHookHoldsOnlyGetsACycle() {
        addArray("1[].head", "alice", "H", "Job held by root");
        addArray("2[].head", "alice", "Q", "");
        Change hold = new Change(ObjectKind.JOB, "2[1].head", "Hold_Types", "n", "s");

        attempt("1[].head", "Scheduler", new Verdict.Rejected("no"));
        attempt("2[].head", "Scheduler", new Verdict.Rejected("no"), hold);
        attempt("2[].head", "root", new Verdict.Rejected("no"));

        assertThat(server.takeChanges()).containsExactly(CYCLE, CYCLE);
    }

    @Test
    void afterAStreakOfRefusalsOnlyThatUsersOtherArraysWait() {
        IntStream.rangeClosed(1, 6).forEach(i -> addArray(i + "[].head", "alice", "Q", ""));
        addArray("7[].head", "bob", "Q", "");

        IntStream.rangeClosed(1, 5).forEach(i -> refuse(i + "[].head"));

        assertThat(server.job("6[].head").get("comment")).contains("09:00:30", "its owner's other arrays");
        assertThat(server.job("7[].head")).doesNotContainKey("Execution_Time");
    }

    @Test
    void theNextDaemonStartsTheCycleAtTheEndOfAWait() throws IOException {
        addArray("1[].head", "alice", "Q", "");
        refuse("1[].head");
        restart();
        arrays.process(true);
        server.takeChanges();

        now = now.plusSeconds(12);
        arrays.process(true);

        assertThat(server.job("1[].head").getOrDefault("comment", "")).isEmpty();
        assertThat(server.takeChanges()).endsWith(CYCLE);
    }

    @Test
    void aRefusalWhileTheServerCannotBeAskedIsFollowedUpLater() {
        addArray("1[].head", "alice", "Q", "");
        server.down = true;
        assertThatThrownBy(() -> refuse("1[].head")).isInstanceOf(ClusterException.class);

        server.down = false;
        arrays.process(false);

        assertThat(server.job("1[].head")).containsKey("Execution_Time");
    }
}
