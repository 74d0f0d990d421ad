package org.pbshook.daemon.answer;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.pbs.FakePbsClient;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;

class StuckCyclesTest {
    private static final String FAILURE = """
            01/05/2027 17:14:14;0080;pbs_sched;Job;JOB;Considering job to run
            01/05/2027 17:14:14;0040;pbs_sched;Job;JOB;Failed to run: Job has finished (15139)
            """;

    private FakePbsClient server;
    private StuckCycles cycles;
    private Path log;

    @BeforeEach
    void start(@TempDir Path home) throws IOException {
        server = new FakePbsClient(home);
        Path logs = Files.createDirectories(home.resolve("sched_logs"));
        log = Files.createFile(logs.resolve(DateTimeFormatter.BASIC_ISO_DATE.format(LocalDate.now())));
        cycles = new StuckCycles(
                logs, new Forwarder(server, server.conf), new LiveCluster(server, new LiveFacts(server.conf)));
        cycles.process(true);
    }

    @AfterEach
    void close() {
        cycles.close();
    }

    private List<String> requestsAfter(String lines) throws IOException {
        Files.writeString(log, lines, APPEND);
        cycles.process(true);
        return server.takeChanges();
    }

    @Test
    void aCycleThatIsStuckOnAnArrayIsEndedOnceAndAnotherIsStarted() throws IOException {
        String stuck = FAILURE.replace("JOB", "7[].head").repeat(1000);

        assertThat(requestsAfter(stuck))
                .containsExactly("RSUB Reserve_Name=pbshook-end-cycle", "SET SCHED default scheduling=True");
        assertThat(requestsAfter(stuck + "01/05/2027 17:14:15;0080;pbs_sched;Req;;Leaving Scheduling Cycle\n"))
                .isEmpty();
    }

    @Test
    void aCycleThatGoesOnFromJobToJobIsLeftAlone() throws IOException {
        StringBuilder lines = new StringBuilder();
        for (int job = 0; job < 1000; job++) {
            lines.append(FAILURE.replace("JOB", job + "[].head").repeat(3));
        }

        assertThat(requestsAfter(lines.toString())).isEmpty();
    }
}
