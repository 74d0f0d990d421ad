package org.pbshook.offline.replay;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.cli.Main;
import org.pbshook.format.Json;

/** Every job of a log is counted once, and no bad value reaches a hook, whatever wrote or damaged the log. */
class JobCountsTest {
    private static final long START = 1_798_761_600;
    private static final int JOBS = 400;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("MM/dd/yyyy HH:mm:ss").withZone(ZoneOffset.UTC);

    private static final String READS_EVERYTHING = """
            // hook: event=queuejob,runjob,jobobit,modifyjob
            const e = pbs.event();
            for (const job of [e.job, ...pbs.server().jobs()]) {
              for (const name of ['nodect', 'ncpus', 'mem', 'walltime', 'select', 'licence']) {
                String(job.Resource_List[name]);
              }
              String([job.resources_used.cput, job.eligible_time]);
              for (const chunk of job.exec_vnode?.chunks ?? []) String(chunk.chunk_resources.ncpus);
              if (Number.isNaN(Number(job.Resource_List.nodect ?? 1))) e.reject('nodect is no number');
            }
            """;

    private static final List<String> DAMAGE = List.of(
            " Resource_List.nodect=1:ppn=4",
            " Resource_List.mem=lots",
            " Resource_List.select=1:ncpus=x",
            " resources_used.cput=12:xx",
            " eligible_time=soon",
            " exec_vnode=(n1:ncpus=many)",
            " end=never");

    @TempDir
    Path directory;

    private final List<Map.Entry<Long, String>> lines = new ArrayList<>();

    @BeforeEach
    void writeHook() throws IOException {
        Files.writeString(Files.createDirectory(directory.resolve("hooks")).resolve("reads.js"), READS_EVERYTHING);
    }

    @ParameterizedTest
    @CsvSource({"pbs, QSEDR, 1", "torque, QSEDR, 2", "anonymised, QSEDR, 3", "pbs, E, 4", "torque, SE, 5", "pbs, QD, 6"
    })
    void eachJobIsInOneCount(String style, String kept, long seed) throws IOException {
        Random random = new Random(seed);
        for (int number = 0; number < JOBS; number++) {
            addJob(style, number, random);
        }
        List<String> log = lines.stream()
                .filter(line -> line.getKey() >= START + 300 && line.getKey() < START + JOBS * 10)
                .sorted(Comparator.comparing(Map.Entry::getKey))
                .map(Map.Entry::getValue)
                .filter(line -> kept.contains(line.split(";")[1]))
                .map(line -> random.nextInt(15) == 0 ? line + DAMAGE.get(random.nextInt(DAMAGE.size())) : line)
                .toList();
        JsonNode summary = replay(log);
        assertThat(summary.get("by_message")).isEmpty();
        assertThat(counts(summary).stream().mapToLong(Long::longValue).sum())
                .isEqualTo(log.stream()
                        .map(line -> line.split(";")[2].replaceAll("\\[\\d+]", "[]"))
                        .distinct()
                        .count());
    }

    @Test
    void aJobWithABadValueIsLeftOutAndNamed() throws IOException {
        add(START + 70, 'E', "7.srv", "user=ann queue=batch ctime=%d Resource_List.nodect=1:ppn=4".formatted(START));
        JsonNode summary = replay(lines.stream().map(Map.Entry::getValue).toList());
        assertThat(counts(summary)).containsExactly(0L, 0L, 1L);
        assertThat(summary.get("by_message")).isEmpty();
        assertThat(summary.get("bad_values"))
                .hasToString("[{\"job\":\"7.srv\",\"field\":\"Resource_List.nodect\",\"value\":\"1:ppn=4\"}]");
    }

    @Test
    void aLogWhoseOnlyRecordIsDamagedStillHasItsJob() throws IOException {
        add(START, 'E', "7.srv", "user=ann queue=batch Resource_List.walltime=long");
        JsonNode summary = replay(lines.stream().map(Map.Entry::getValue).toList());
        assertThat(counts(summary)).containsExactly(0L, 0L, 1L);
        assertThat(summary.at("/unreadable_lines/0/job").asText()).isEqualTo("7.srv");
    }

    @Test
    void anArrayThatOnlyItsSubjobsShowIsOneSubmission() throws IOException {
        for (int index = 0; index < 3; index++) {
            String id = "5[%d].srv".formatted(index);
            add(START, 'Q', id, "queue=batch");
            add(START, 'E', id, "user=ann queue=batch ctime=%d end=%1$d Resource_List.nodect=1".formatted(START));
        }
        assertThat(counts(replay(lines.stream().map(Map.Entry::getValue).toList())))
                .containsExactly(1L, 0L, 0L);
    }

    private void addJob(String style, int number, Random random) {
        boolean torque = style.equals("torque");
        boolean array = !style.equals("anonymised") && random.nextInt(5) == 0;
        String id =
                style.equals("anonymised") ? Long.toHexString(random.nextLong()) : number + (array ? "[].srv" : ".srv");
        long created = START + number * 10L;
        String request =
                "user=u%d group=g queue=batch ctime=%d qtime=%2$d Resource_List.nodect=1 Resource_List.licence=%s"
                        .formatted(random.nextInt(9), created, number == JOBS / 2 ? "site" : number);
        add(created, 'Q', id, torque ? "queue=batch" : request);
        if (random.nextInt(6) == 0) {
            add(created + random.nextInt(600), 'D', id, "requestor=root@srv");
            return;
        }
        long ended = created;
        for (String run : array ? List.of(id.replace("[]", "[1]"), id.replace("[]", "[2]")) : List.of(id)) {
            if (torque && array) {
                add(created, 'Q', run, "queue=batch");
            }
            ended = addRuns(run, request, created + random.nextInt(300), random);
        }
        if (array && !torque) {
            add(ended + 600, 'E', id, request + " end=" + (ended + 600) + " run_count=0");
        }
    }

    /** Returns when the last run ended. */
    private long addRuns(String id, String request, long from, Random random) {
        long time = from;
        for (int left = random.nextInt(8) == 0 ? 1 : 0; left >= 0; left--) {
            String started = request + " start=" + time + " exec_vnode=(n1:ncpus=1)";
            add(time, 'S', id, started);
            time += 1 + random.nextInt(200);
            if (left == 0 && random.nextInt(8) == 0) {
                add(time, 'D', id, "requestor=root@srv");
            }
            add(time, left == 0 ? 'E' : 'R', id, started + " end=" + time + " run_count=1");
        }
        return time;
    }

    private void add(long time, char type, String id, String text) {
        lines.add(Map.entry(time, "%s;%s;%s;%s".formatted(TIME.format(Instant.ofEpochSecond(time)), type, id, text)));
    }

    private JsonNode replay(List<String> log) throws IOException {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String file = Files.write(directory.resolve("log"), log).toString();
        String[] arguments = {
            "replay", "--json", "--hooks", directory.resolve("hooks").toString(), file
        };
        assertThat(Main.run(new PrintWriter(out), new PrintWriter(err), arguments))
                .as("%s", err)
                .isZero();
        return Json.MAPPER.readTree(out.toString());
    }

    private static List<Long> counts(JsonNode summary) {
        return Stream.of("jobs", "earlier_jobs", "unknown_requests")
                .map(name -> summary.get(name).asLong())
                .toList();
    }
}
