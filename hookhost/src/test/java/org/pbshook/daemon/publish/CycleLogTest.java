package org.pbshook.daemon.publish;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CycleLogTest {
    private static final String CONSIDERING = "Considering job to run";

    @TempDir
    Path directory;

    /** Each entry is a message of the scheduler, or a job and a message. */
    private void log(String... entries) throws IOException {
        for (String entry : entries) {
            String type = entry.contains(CONSIDERING) || entry.contains("top job and") ? "0080" : "0040";
            String line = entry.contains(";")
                    ? type + ";pbs_sched;Job;" + entry
                    : "0080;pbs_sched;Req;;" + entry + " Scheduling Cycle";
            Files.writeString(
                    directory.resolve("20270105"),
                    "01/05/2027 10:00:00.123456;" + line + "\n",
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        }
    }

    @Test
    void theLastWholeCycleGivesTheOrderOfTheJobsThatStillWait() throws IOException {
        log(
                "Starting",
                "9.h;Queue not started",
                "1.h;" + CONSIDERING,
                "1.h;Job run",
                "5[].h;" + CONSIDERING,
                "5[1].h;Job run",
                "3.h;" + CONSIDERING,
                "3.h;Job is a top job and will run at noon",
                "3.h;Not enough free nodes available",
                "5[].h;" + CONSIDERING,
                "5[].h;Server job limit reached",
                "2.h;" + CONSIDERING,
                "2.h;Not enough total nodes available",
                "2.h;Job will never run with the resources",
                "4.h;Job would break strict sorted order",
                "Leaving",
                "Starting",
                "7.h;" + CONSIDERING);
        CycleLog log = new CycleLog(directory, ZoneOffset.UTC);
        log.poll();
        CycleLog.Cycle cycle = log.poll().orElseThrow();

        assertThat(cycle.time()).isEqualTo(Instant.parse("2027-01-05T10:00:00Z").getEpochSecond());
        assertThat(cycle.messages())
                .containsExactly(
                        Map.entry("3.h", "Not Running: Not enough free nodes available"),
                        Map.entry("5[].h", "Not Running: Server job limit reached"),
                        Map.entry("2.h", "Can Never Run: Not enough total nodes available"),
                        Map.entry("4.h", "Not Running: Job would break strict sorted order"));

        log("Leaving", "Starting", "8.h;Received qrun request", "8.h;" + CONSIDERING, "Leaving");
        assertThat(log.poll().orElseThrow().messages()).containsOnlyKeys("7.h");
    }
}
