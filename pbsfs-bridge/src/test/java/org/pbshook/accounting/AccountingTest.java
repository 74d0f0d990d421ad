package org.pbshook.accounting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccountingTest {
    private static final long EPOCH = 1_800_000_000;
    private static final DateTimeFormatter STAMP = DateTimeFormatter.ofPattern("MM/dd/yyyy HH:mm:ss");

    @TempDir
    Path directory;

    private final List<UnreadableLine> unreadableLines = new ArrayList<>();

    private static String line(long time, char type, String id, String text) {
        // The server is two hours ahead of UTC.
        return "%s;%s;%s;%s"
                .formatted(STAMP.format(LocalDateTime.ofEpochSecond(time, 0, ZoneOffset.ofHours(2))), type, id, text);
    }

    /** Jobs that wait, run once or twice, and end, with no two records in one second. */
    private static List<String> history(Random random, int jobs) {
        List<String> lines = new ArrayList<>();
        for (int job = 0; job < jobs; job++) {
            String id = job + ".head";
            long time = EPOCH + job + (long) jobs * random.nextInt(2000);
            String request =
                    "user=u%d group=g jobname=j queue=workq ctime=%d qtime=%2$d %%sResource_List.select=%d:ncpus=1 "
                            .formatted(job % 7, time, 1 + job);
            lines.add(line(time, 'Q', id, request.formatted("")));
            for (int runs = 1 + random.nextInt(2), run = 1; run <= runs; run++) {
                time += (long) jobs * (1 + random.nextInt(500));
                String started = request.formatted("start=" + time + " ");
                lines.add(line(time, 'S', id, started));
                time += (long) jobs * (1 + random.nextInt(500));
                lines.add(line(time, run == runs ? 'E' : 'R', id, started + "end=" + time + " run_count=" + run));
            }
        }
        lines.sort(Comparator.comparing(text -> AccountingRecord.parse(text).time()));
        return lines;
    }

    private static byte[] bytes(List<String> lines, String ending) {
        return lines.stream()
                .map(text -> text + ending)
                .collect(Collectors.joining())
                .getBytes(UTF_8);
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        return packed.toByteArray();
    }

    private static List<AccountingRecord> parsed(List<String> lines) {
        return lines.stream().map(AccountingRecord::parse).toList();
    }

    private List<AccountingRecord> read(List<Path> paths) throws IOException {
        List<AccountingRecord> records = new ArrayList<>();
        try (MergedLogs logs = new MergedLogs(paths)) {
            logs.read(
                    records::add,
                    unreadableLines::add,
                    share -> assertThat(share).isBetween(0.0, 1.0));
        }
        return records;
    }

    private List<AccountingRecord> read(byte[] content) throws IOException {
        unreadableLines.clear();
        return read(List.of(Files.write(directory.resolve("log"), content)));
    }

    /** What each record tells of its job's request and progress. */
    private List<String> story(List<String> lines) throws IOException {
        List<String> story = new ArrayList<>();
        try (MergedLogs logs = new MergedLogs(List.of(Files.write(directory.resolve("log"), lines)));
                GapFilledLogs timeline = new GapFilledLogs(logs)) {
            timeline.findGaps(_ -> {}, unreadableLines::add, _ -> {});
            timeline.readFilled(
                    record -> {
                        if (record.hasRequest()) {
                            Map<String, String> job = LoggedJob.attributes(record);
                            story.add("%s %s %s %s %s %s"
                                    .formatted(
                                            record.time(),
                                            record.type(),
                                            record.id(),
                                            job.get("Resource_List.select"),
                                            job.get("stime"),
                                            job.get("obittime")));
                        }
                    },
                    _ -> {});
        }
        return story;
    }

    private static String word(Random random, String alphabet) {
        return random.ints(1 + random.nextInt(12), 0, alphabet.length())
                .mapToObj(at -> alphabet.substring(at, at + 1))
                .collect(Collectors.joining());
    }

    @Test
    void valuesQuotedAsPbsQuotesThemComeBack() {
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            Map<String, String> fields = new LinkedHashMap<>(Map.of("user", "alice", "queue", "workq", "project", "p"));
            fields.put("account", word(random, "ab \"'=;é"));
            StringBuilder text = new StringBuilder(
                    "user=alice account=\"%s\" project=p queue=workq ".formatted(fields.get("account")));
            for (int resource = 0; resource < 3; resource++) {
                String value = "x" + word(random, random.nextBoolean() ? "ab \";:é" : "ab '=;:");
                String quote = !value.contains(" ") ? "" : value.contains("\"") ? "'" : "\"";
                fields.put("Resource_List.r" + resource, value);
                text.append("Resource_List.r%d=%s ".formatted(resource, quote + value + quote));
            }
            assertThat(AccountingRecord.parse(line(EPOCH, 'Q', "1.head", text.toString()))
                            .fields())
                    .as("%s", text)
                    .isEqualTo(fields);
        }
    }

    @Test
    void usersCannotRewriteTheFieldsAroundTheirOwnText() {
        String text = "user=alice account=\"x\" project=p user=bob queue=free y=\"\" project=q queue=workq"
                + " Resource_List.a=\"open Resource_List.b=\"b c\" resources_used.j={\"a\": 1, \"b\": 2} run_count=1";
        assertThat(AccountingRecord.parse(line(EPOCH, 'E', "1.head", text)).fields())
                .contains(
                        entry("user", "alice"),
                        entry("queue", "workq"),
                        entry("Resource_List.a", "\"open"),
                        entry("Resource_List.b", "b c"),
                        entry("resources_used.j", "{\"a\": 1, \"b\": 2}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            hello                                                                         | expected a record
            31/01/2027 00:00:00;Q;1.h;queue=q                                             | invalid time "31/01/2027 00:00:00"
            01/31/2027 00:00:00;Q;1.h;nonsense                                            | expected key=value
            01/31/2027 00:00:00;E;1.h;queue=q                                             | the E record names no user
            01/31/2027 00:00:00;Q;1.h;user=a queue=q ctime=soon                           | invalid ctime "soon"
            01/31/2027 00:00:00;Q;1.h;user=a queue=q Resource_List.mem=lots               | invalid Resource_List.mem "lots"
            01/31/2027 00:00:00;Q;1.h;user=a queue=wo01/31/2027 00:00:09;Q;2.h;queue=q    | a record breaks off
            """)
    void damageIsNamed(String text, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> AccountingRecord.parse(text))
                .withMessageContaining(cause);
    }

    @Test
    void randomDamageCostsOnlyItsOwnLines() throws IOException {
        Random random = new Random(2);
        List<String> lines = history(random, 10);
        for (int i = 0; i < 300; i++) {
            List<String> damaged = new ArrayList<>(lines);
            int victim = random.nextInt(lines.size());
            byte[] text = lines.get(victim).getBytes(UTF_8);
            for (int flips = random.nextInt(4); flips >= 0; flips--) {
                text[random.nextInt(text.length)] = (byte) (random.nextBoolean() ? random.nextInt(256) : '"');
            }
            damaged.set(victim, new String(text, 0, random.nextInt(text.length) + 1, ISO_8859_1));
            List<String> others = new ArrayList<>(lines);
            others.remove(victim);
            assertThat(read((String.join("\n", damaged) + "\n").getBytes(ISO_8859_1)))
                    .containsSubsequence(parsed(others));
            assertThat(unreadableLines)
                    .allSatisfy(line -> assertThat(line.line()).isGreaterThan(victim));
            story(damaged);
        }
    }

    @Test
    void filesInAnyOrderAndFormAreOneLog() throws IOException {
        Random random = new Random(3);
        for (int i = 0; i < 20; i++) {
            List<String> lines = history(random, 30);
            Path folder = Files.createDirectories(directory.resolve("logs" + i));
            List<Path> files = new ArrayList<>();
            for (int from = 0; from < lines.size(); from += 20) {
                // Neighbours may overlap.
                List<String> part = lines.subList(from, Math.min(from + 20 + random.nextInt(3), lines.size()));
                byte[] content = bytes(part, random.nextBoolean() ? "\n" : "\r\n");
                files.add(Files.write(
                        folder.resolve("f" + random.nextLong()), random.nextBoolean() ? content : gzip(content)));
            }
            files.add(files.getFirst());
            files.add(Files.copy(files.get(1), folder.resolve("copy")));
            Collections.shuffle(files, random);
            assertThat(read(files)).isEqualTo(parsed(lines));
            assertThat(read(List.of(folder))).isEqualTo(parsed(lines));
        }
        assertThat(unreadableLines).isEmpty();
    }

    @Test
    void aFileCutAnywhereGivesItsWholeRecordsAndSaysSo() throws IOException {
        Random random = new Random(4);
        List<String> lines = history(random, 20);
        byte[] plain = bytes(lines, "\n");
        byte[] packed = gzip(plain);
        for (int i = 0; i < 100; i++) {
            int cut = 1 + random.nextInt(plain.length - 1);
            int whole = (int) new String(plain, 0, cut + 1, UTF_8)
                    .chars()
                    .filter(next -> next == '\n')
                    .count();
            List<AccountingRecord> records = read(Arrays.copyOf(plain, cut));
            assertThat(records.size() + unreadableLines.size()).isBetween(whole, whole + 1);
            assertThat(records).isEqualTo(parsed(lines.subList(0, records.size())));

            records = read(Arrays.copyOf(packed, 2 + random.nextInt(packed.length - 2)));
            assertThat(records).isEqualTo(parsed(lines.subList(0, records.size())));
            assertThat(unreadableLines).singleElement().asString().contains("gzip file is cut short");
        }
    }

    @Test
    void aGrowingLogIsResumedWithoutLossOrRepeat() throws IOException {
        Random random = new Random(5);
        List<String> lines = history(random, 30);
        byte[] content = bytes(lines, "\n");
        List<AccountingRecord> records = new ArrayList<>();
        long offset = 0;
        for (int size = 0; offset < content.length; size = Math.min(content.length, size + random.nextInt(400))) {
            Path file = Files.write(directory.resolve("log"), Arrays.copyOf(content, size));
            try (AccountingLogFile log = AccountingLogFile.resume(file, offset, unreadableLines::add)) {
                for (Optional<AccountingRecord> next = log.next(); next.isPresent(); next = log.next()) {
                    records.add(next.get());
                }
                offset = log.offset();
            }
        }
        assertThat(records).isEqualTo(parsed(lines));
        assertThat(unreadableLines).isEmpty();
    }

    @Test
    void oddBytesAndLineBreaksInValuesAreRead() throws IOException {
        String record =
                line(EPOCH, 'Q', "1.head", "user=a account=\"caf\u00e9\n\nb\" queue=q Resource_List.select=1 \n");
        String endless = "x".repeat(LineReader.MAX_LINE_BYTES + 1) + "\n";
        assertThat(read(("\u00ef\u00bb\u00bf" + record + "stray\n" + endless + "\0\0" + record).getBytes(ISO_8859_1)))
                .extracting(each -> each.field("account"))
                .containsExactly("caf\ufffd\n\nb", "caf\ufffd\n\nb");
        assertThat(unreadableLines).extracting(UnreadableLine::line).containsExactly(4L, 5L);
        assertThat(unreadableLines.getLast().cause()).isEqualTo("the line is longer than 16 MB");
    }

    @Test
    void oldAndFilteredLogsTellTheSameStory() throws IOException {
        Random random = new Random(6);
        List<UnaryOperator<String>> losses = List.of(
                text -> text.replaceFirst("(;Q;[^;]*;).*", "$1queue=workq"),
                text -> text.contains(";S;") ? "" : text,
                text -> text.contains(";Q;") ? "" : text,
                text -> text.contains(";Q;") || text.contains(";S;") ? "" : text);
        for (int i = 0; i < 5; i++) {
            List<String> lines = history(random, 40);
            List<String> whole = story(lines);
            assertThat(whole).hasSameSizeAs(lines);
            for (UnaryOperator<String> loss : losses) {
                assertThat(story(lines.stream().map(loss).toList())).isEqualTo(whole);
            }
        }
        assertThat(unreadableLines).isEmpty();
    }

    @Test
    void recordsOutOfOrderKeepEachJobsOwnOrder() throws IOException {
        List<String> byJob = history(new Random(7), 40).stream()
                .sorted(Comparator.comparing(
                        text -> AccountingRecord.parse(text).id()))
                .toList();
        assertThat(story(byJob.stream().filter(text -> !text.contains(";S;")).toList()))
                .isEqualTo(story(byJob));
    }
}
