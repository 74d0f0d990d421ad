package org.pbshook.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.format.Json;
import org.pbshook.testing.PlainSums;

class ReportCommandsTest {
    private static final long JANUARY =
            LocalDate.of(2027, 1, 1).atStartOfDay(ZoneId.systemDefault()).toEpochSecond();
    private static final long HOUR = 3600;

    @TempDir
    Path directory;

    /** Times count from the start of 2027. */
    private static String run(char type, String id, long start, long end, String fields) {
        String time = DateTimeFormatter.ofPattern("MM/dd/yyyy HH:mm:ss")
                .format(Instant.ofEpochSecond(JANUARY + end).atZone(ZoneId.systemDefault()));
        return "%s;%c;%s.head;%s start=%d exec_host=n/0 end=%d"
                .formatted(
                        time,
                        type,
                        id,
                        (fields.contains("user=") ? "" : "user=u ")
                                + (fields.contains("queue=") ? "" : "queue=q ")
                                + fields,
                        JANUARY + start,
                        JANUARY + end);
    }

    private Path log(String... lines) throws IOException {
        return Files.write(directory.resolve("log"), List.of(lines));
    }

    private static JsonNode json(String line) throws IOException {
        Console console = Console.of(line + " --json");
        assertThat(console.status()).as(console.err()).isZero();
        return Json.MAPPER.readTree(console.out());
    }

    @Test
    void aRealLogWithRerunsAnArrayAndPreemptionGivesThePlainSums() throws IOException {
        JsonNode report = json("report --by project " + PlainSums.RECORDING);
        Map<String, Double> sums = PlainSums.cpuSeconds(Files.readAllLines(PlainSums.RECORDING), "project");

        assertThat(report.at("/total/jobs").asInt()).isEqualTo(10);
        assertThat(report.at("/total/requeued").asInt()).isEqualTo(2);
        assertThat(report.path("rows"))
                .hasSize(2)
                .allSatisfy(row -> assertThat(row.path("cpu_hours").asDouble() * HOUR)
                        .isCloseTo(sums.get(row.path("project").asText()), within(1e-6)));
    }

    @Test
    void aRunIsCutAtThePeriodsEdgeAndAtEachMonth() throws IOException {
        Path log = log(run(
                'E',
                "1",
                -10 * HOUR,
                5 * HOUR,
                "user=a etime=%d Resource_List.ncpus=4 Resource_List.ngpus=2 resources_used.cput=30:00:00"
                        .formatted(JANUARY - 11 * HOUR)));

        assertThat(Console.of("report --by month --csv " + log).out().lines())
                .containsExactly(
                        "month,jobs,requeued,cpu_hours,gpu_hours,efficiency,mean_wait_seconds,max_wait_seconds",
                        "2026-12,1,0,40,20,0.5,3600,3600",
                        "2027-01,0,0,20,10,0.5,,");
        assertThat(json("report --since 2027-01-01 --until 2027-01-01T02:00 " + log)
                        .at("/total/cpu_hours")
                        .asDouble())
                .isEqualTo(8);
    }

    @Test
    void adjacentPeriodsAndAnyGroupingAddUpToTheWhole() throws IOException {
        Random random = new Random(1);
        Path log = log(IntStream.range(0, 300)
                .mapToObj(i -> run(
                        random.nextInt(9) == 0 ? 'R' : 'E',
                        "" + i,
                        i * 8 * HOUR - random.nextLong(900 * HOUR),
                        i * 8 * HOUR,
                        "user=u%d queue=q%d Resource_List.ncpus=%d"
                                .formatted(random.nextInt(5), random.nextInt(3), random.nextInt(64))))
                .toArray(String[]::new));
        double whole = PlainSums.cpuSeconds(Files.readAllLines(log), "user").values().stream()
                        .mapToDouble(each -> each)
                        .sum()
                / HOUR;

        for (String by : List.of("user", "month", "queue,month,user")) {
            String edge = LocalDateTime.of(2027, 1, 1, 0, 0)
                    .plusMinutes(random.nextInt(100_000))
                    .toString();
            double sum = 0;
            for (String side : List.of("--since ", "--until ")) {
                for (JsonNode row : json("report --by " + by + " " + side + edge + " " + log)
                        .path("rows")) {
                    sum += row.path("cpu_hours").asDouble();
                }
            }
            assertThat(sum).isCloseTo(whole, within(1e-4));
        }
    }

    @Test
    void unreadableLinesAreNamedAndNamesStayText() throws IOException {
        Path log = log(
                "garbage",
                run('E', "1", 0, HOUR, "project==cmd()"),
                run('E', "2", 0, HOUR, "project=007"),
                run('E', "3", 0, HOUR, "project=</script><b>"));
        Path page = directory.resolve("page.html");
        Console console = Console.of("report --by project --csv --html %s %s".formatted(page, log));

        assertThat(console.out()).contains("'=cmd()", "'007");
        assertThat(console.err()).contains("could not be read, and are not counted: 1", log + ":1");
        assertThat(page).content().contains("<canvas").doesNotContain("</script><b>", "<script src");
        assertThat(Console.of("report --html %1$s %1$s".formatted(log)).status())
                .isEqualTo(2);
        assertThat(log).content().startsWith("garbage");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "report --by projekt | invalid --by \"projekt\"",
                "report --since 2027-02-01 --until 2027-01-01 | --since must be earlier",
                "report --only climate | invalid --only",
                "whatif --sched-priv nowhere | nowhere is not a directory"
            })
    void aTypoIsNamed(String line, String message) {
        Console console = Console.of(line + " " + PlainSums.RECORDING);

        assertThat(console.status()).isEqualTo(2);
        assertThat(console.err()).contains(message);
    }

    @Test
    void aShorterHalfLifeForgivesOldUse() throws IOException {
        String used = " Resource_List.ncpus=%d resources_used.ncpus=%<d resources_used.walltime=01:00:00";
        Path log = log(
                run('E', "1", 0, HOUR, "user=old" + used.formatted(100)),
                run('E', "2", 240 * HOUR, 241 * HOUR, "user=new" + used.formatted(10)));
        Files.writeString(directory.resolve("resource_group"), "old 1 root 1\nnew 2 root 1\n");
        List<String> first = new ArrayList<>();
        for (String halfLife : List.of("2400:00:00", "24:00:00")) {
            Files.writeString(
                    directory.resolve("sched_config"),
                    "fair_share: true\nfairshare_usage_res: ncpus*walltime\nfairshare_decay_time: " + halfLife);
            JsonNode answer = json("whatif --sched-priv %1$s --today %1$s %2$s".formatted(directory, log));
            first.add(answer.at("/rows/0/entity").asText());
            assertThat(answer.at("/notes/0").asText()).contains("replays past jobs as they ran");
        }

        assertThat(first).containsExactly("new", "old");
    }
}
