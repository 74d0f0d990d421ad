package org.pbshook.decisions;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.model.EventType;

/** The lines are as OpenPBS 23.06 writes them. */
class SubmissionIdsTest {
    @TempDir
    Path logs;

    private final Map<Integer, String> found = new HashMap<>();
    private SubmissionIds submissions;
    private int day = 20270101;

    @BeforeEach
    void start() {
        submissions = new SubmissionIds(logs);
    }

    private void log(String record) throws IOException {
        Files.writeString(
                logs.resolve("" + day), "01/02/2027 11:19:31;0100;Server@head;" + record + "\n", CREATE, APPEND);
    }

    private void request(int type, String user, int socket) throws IOException {
        log("Req;;Type %d request received from %s@head, sock=%d".formatted(type, user, socket));
    }

    private void queued(String id) throws IOException {
        log("Job;" + id + ";enqueuing into workq, state Q hop 1");
        log("Job;" + id + ";Job Queued at request of alice@head, owner = alice@head, job name = n, queue = workq");
    }

    private void expect(int submission, SubmissionIds.Mark mark, EventType event) throws IOException {
        submissions.expect(mark, event, "alice", id -> found.put(submission, id));
    }

    /** One user submits like jobs over several connections at once, and the server refuses some after the hooks. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void eachSubmissionGetsItsOwnId(int seed) throws IOException {
        Random random = new Random(seed);
        Map<Integer, String> truth = new HashMap<>();
        Map<Integer, Integer> sendingScript = new HashMap<>();
        List<Map.Entry<Integer, SubmissionIds.Mark>> batch = new ArrayList<>();
        for (int step = 0; step < 600; step++) {
            int socket = 18 + random.nextInt(4);
            if (step % 200 == 199) {
                log("Svr;Log;Log closed");
                day++;
                log("Svr;Log;Log opened");
                Files.setLastModifiedTime(logs, FileTime.fromMillis(day));
            }
            Integer open = sendingScript.remove(socket);
            if (open != null && random.nextInt(5) > 0) {
                request(3, "alice", socket);
                request(5, "alice", socket);
                queued(open + ".head");
                truth.put(open, open + ".head");
            } else {
                request(1, "alice", socket);
                log("Hook;Server@head;a native hook says " + "x".repeat(random.nextInt(3000)));
                boolean seen = random.nextInt(6) > 0;
                if (seen) {
                    batch.add(Map.entry(step, submissions.mark()));
                }
                switch (random.nextInt(3)) {
                    case 0 -> log("Req;req_reject;Reject reply code=15036, aux=0, type=1, from alice@head");
                    case 1 -> sendingScript.put(socket, seen ? step : -1);
                    default -> {
                        queued(step + ".head");
                        truth.put(seen ? step : -1, step + ".head");
                    }
                }
            }
            if (random.nextInt(15) == 0 || step == 599) {
                SubmissionIds.Mark end = submissions.mark();
                for (Map.Entry<Integer, SubmissionIds.Mark> each : batch) {
                    expect(each.getKey(), each.getValue(), EventType.QUEUEJOB);
                }
                batch.clear();
                submissions.catchUp(end);
            }
        }
        truth.remove(-1);
        assertThat(found).hasSizeGreaterThan(150).isEqualTo(truth);
    }

    @Test
    void aReservationIsKnownByItsQueue() throws IOException {
        request(70, "alice", 18);
        expect(1, submissions.mark(), EventType.RESVSUB);
        log("Que;R4;created at request of pbs_server@head");
        submissions.catchUp(submissions.mark());
        assertThat(found).isEqualTo(Map.of(1, "R4"));
    }

    @Test
    void withoutTheRequestsInTheLogNothingIsGuessed() throws IOException {
        expect(0, submissions.mark(), EventType.QUEUEJOB);
        request(1, "alice", 18);
        queued("1.head");
        expect(1, submissions.mark(), EventType.QUEUEJOB);
        queued("2.head");
        request(1, "bob", 18);
        expect(2, submissions.mark(), EventType.QUEUEJOB);
        queued("3.head");
        submissions.catchUp(submissions.mark());
        assertThat(found).isEmpty();
    }
}
