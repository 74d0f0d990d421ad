package org.pbshook.daemon.spool;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.testing.Damage;

class SpoolReaderTest {
    @TempDir
    Path directory;

    /** Format version 1, which every later release must read. */
    private static String record(String key) {
        return """

                {"version":1,"event":{"type":"jobobit","requestor":"","requestor_host":"","objects":{"job":\
                {"kind":"job","name":"7.head","attributes":{"Exit_status":"0"}}},"key":"%s"}}
                """.formatted(key);
    }

    private void append(int segment, String text) throws IOException {
        Path file = directory.resolve("%012d.jsonl".formatted(segment));
        Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    private long backlog() {
        return new SpoolCounter(directory).count();
    }

    /** Runs one hook for each event. Returns the keys, with a mark on those that it may have seen before. */
    private static List<String> drain(SpoolReader spool, int maxEvents) throws IOException {
        List<String> keys = new ArrayList<>();
        for (Optional<SpoolReader.Entry> next = spool.peek();
                next.isPresent() && keys.size() < maxEvents;
                next = spool.peek()) {
            keys.add(next.get().event().key() + (spool.begin(next.get(), "h") ? "'" : ""));
            spool.advance();
        }
        return keys;
    }

    @Test
    void readsVersionOneWithItsCursor() throws IOException {
        append(3, record("a") + record("b"));
        Files.writeString(
                directory.resolve("cursor.json"), """
                {"version":1,"segment":"000000000003.jsonl","offset":%d,"key":"b","done":["x"],"running":"y","attempts":1}
                """.formatted(record("a").length()));
        SpoolReader spool = new SpoolReader(directory);
        SpoolReader.Entry entry = spool.peek().orElseThrow();
        assertThat(entry.event().objects().get("job").get("Exit_status")).contains("0");
        assertThat(backlog()).isEqualTo(1);
        assertThat(List.of(spool.isDone(entry, "x"), spool.isDone(entry, "y"))).containsExactly(true, false);
        assertThat(List.of(spool.begin(entry, "y"), spool.begin(entry, "z"))).containsExactly(true, false);
        SpoolReader next = new SpoolReader(directory);
        assertThat(next.isDone(next.peek().orElseThrow(), "y")).isTrue();
    }

    @Test
    void waitsForARecordThatIsStillBeingWritten() throws IOException {
        SpoolReader spool = new SpoolReader(directory);
        append(1, record("a").substring(0, 50));
        assertThat(spool.peek()).isEmpty();
        append(1, record("a").substring(50));
        assertThat(drain(spool, 9)).containsExactly("a");
        assertThat(directory.resolve("damaged")).doesNotExist();
    }

    @Test
    void leavesANewerFormatAlone() throws IOException {
        append(1, record("a").replace("\"version\":1", "\"version\":2"));
        assertThatThrownBy(new SpoolReader(directory)::peek).hasMessageContaining("newer forwarder");
        assertThat(backlog()).isEqualTo(1);
    }

    @Test
    void deliversEachWholeRecordOnceThroughTearsRotationsAndRestarts() throws IOException {
        Random random = new Random(7);
        List<String> written = new ArrayList<>();
        List<String> read = new ArrayList<>();
        SpoolReader spool = new SpoolReader(directory);
        int segment = 1;
        for (int step = 0; step < 400; step++) {
            switch (random.nextInt(8)) {
                case 0 -> append(segment, record("torn").substring(0, 2 + random.nextInt(100)));
                case 1 -> append(++segment, "");
                case 2 -> spool = new SpoolReader(directory);
                case 3, 4 -> read.addAll(drain(spool, random.nextInt(4)));
                default -> {
                    append(segment, record("k" + step));
                    written.add("k" + step);
                }
            }
        }
        read.addAll(drain(spool, Integer.MAX_VALUE));
        assertThat(read).isEqualTo(written);
        assertThat(directory.toFile().list())
                .containsExactlyInAnyOrder("cursor.json", "progress", "damaged", "%012d.jsonl".formatted(segment));
    }

    @Test
    void aPausedSpoolLeavesACursorThatIsExactOnAnyHostAndInVersionOne() throws IOException {
        append(1, record("a") + record("b") + record("c") + record("d") + record("e"));
        SpoolReader spool = new SpoolReader(directory);
        assertThat(drain(spool, 2)).containsExactly("a", "b");
        spool.pause();
        assertThat(directory.resolve("cursor.json"))
                .hasContent("""
                {"version":1,"segment":"000000000001.jsonl","offset":%d,"key":"","done":[],"running":"","attempts":0}""".formatted(2 * record("a").length()));
        assertThat(directory.resolve(SpoolProgress.FILE)).content().contains("\"claimed\":{", "\"doubted\":{");
        assertThat(drain(new SpoolReader(directory, () -> {}, "another boot"), 9))
                .containsExactly("c", "d", "e");
    }

    /** A power cut leaves the progress file as it was at any moment since it was last synced. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void everyRepeatIsMarkedThroughKillsAndPowerCuts(int seed) throws IOException {
        Random random = new Random(seed);
        List<String> keys = IntStream.range(0, 900).mapToObj(i -> "k" + i).toList();
        for (int i = 0; i < keys.size(); i += 300) {
            append(
                    1 + i / 300,
                    keys.subList(i, i + 300).stream()
                            .map(SpoolReaderTest::record)
                            .collect(joining()));
        }
        Path progress = directory.resolve(SpoolProgress.FILE);
        Set<String> seen = new LinkedHashSet<>();
        Set<String> finished = new HashSet<>();
        List<byte[]> sinceSync = new ArrayList<>();
        boolean everCut = false;
        int boot = 0;
        SpoolReader spool = new SpoolReader(directory, sinceSync::clear, "0");
        for (Optional<SpoolReader.Entry> next = spool.peek(); next.isPresent(); next = spool.peek()) {
            String key = next.get().event().key();
            boolean again = spool.begin(next.get(), "h");
            sinceSync.add(Files.readAllBytes(progress));
            boolean repeat = !seen.add(key);
            assertThat(again).as(key).isIn(repeat, repeat || everCut);
            assertThat(finished.contains(key) && !everCut).as(key).isFalse();
            int fate = random.nextInt(60);
            if (fate == 0 && seen.size() > 200) {
                Files.write(progress, sinceSync.get(random.nextInt(sinceSync.size())));
                everCut = true;
                boot++;
            } else if (fate > 1) {
                spool.advance();
                finished.add(key);
                continue;
            }
            spool = new SpoolReader(directory, sinceSync::clear, "" + boot);
        }
        assertThat(seen).containsExactlyElementsOf(keys);
        assertThat(finished).hasSameSizeAs(keys);
        assertThat(boot).isPositive();
    }

    static Stream<String> damagedCursors() {
        String cursor = """
                {"version":1,"segment":%s,"offset":%s,"key":"","done":%s,"running":"","attempts":0}""";
        String first = "\"000000000001.jsonl\"";
        return Stream.concat(
                Damage.ofAnyJson(),
                Stream.of(
                        cursor.formatted(first, -5, "[]"),
                        cursor.formatted(first, 77, "[]"),
                        cursor.formatted(first, 1L << 40, "[]"),
                        cursor.formatted(first, null, "[]"),
                        cursor.formatted(first, 0, null),
                        cursor.formatted(first, 0, "[null]"),
                        cursor.formatted(null, 0, "[]"),
                        cursor.formatted("\"../x\"", 0, "[]"),
                        cursor.formatted("\"000000000009.jsonl\"", 0, "[]")));
    }

    @ParameterizedTest
    @MethodSource("damagedCursors")
    void aDamagedCursorIsRebuiltFromTheProgressFile(String damage) throws IOException {
        append(1, record("a") + record("b"));
        SpoolReader spool = new SpoolReader(directory);
        drain(spool, 1);
        spool.pause();
        Damage.put(directory.resolve("cursor.json"), damage);
        assertThat(backlog()).isEqualTo(1);
        assertThat(drain(new SpoolReader(directory), 9)).containsExactly("b");
    }

    @ParameterizedTest
    @MethodSource("damagedCursors")
    void withoutThatFileTheSegmentIsDeliveredAgain(String damage) throws IOException {
        append(1, record("a") + record("b"));
        Damage.put(directory.resolve("cursor.json"), damage);
        assertThat(backlog()).isEqualTo(2);
        assertThat(drain(new SpoolReader(directory), 1)).containsExactly("a'");
        append(1, record("c"));
        assertThat(drain(new SpoolReader(directory), 9)).containsExactly("b'", "c");
    }

    @ParameterizedTest
    @MethodSource("org.pbshook.testing.Damage#ofAnyJson")
    void aDamagedProgressFileMarksWhatFollowsTheCursorAsRedelivered(String damage) throws IOException {
        append(1, record("a") + record("b"));
        SpoolReader spool = new SpoolReader(directory);
        drain(spool, 1);
        spool.pause();
        Damage.put(directory.resolve(SpoolProgress.FILE), damage);
        assertThat(drain(new SpoolReader(directory), 9)).containsExactly("b'");
    }

    @Test
    void aSpoolThatHasBeenEmptiedStartsAgain() throws IOException {
        append(4, record("a") + record("b"));
        SpoolReader spool = new SpoolReader(directory);
        drain(spool, 9);
        spool.pause();
        Files.delete(directory.resolve(SpoolSegments.name(4)));
        append(1, record("c"));
        assertThat(drain(spool, 9)).containsExactly("c");
    }

    @Test
    void theCountFollowsRecordsOfAnyLength() throws IOException {
        Random random = new Random(11);
        SpoolCounter counter = new SpoolCounter(directory);
        SpoolReader spool = new SpoolReader(directory);
        int left = 0;
        for (int step = 0; step < 200; step++) {
            if (random.nextInt(3) == 0) {
                left -= drain(spool, random.nextInt(4)).size();
            } else {
                String record = record("k".repeat(1 + random.nextInt(step % 50 == 0 ? 1_500_000 : 40)));
                int half = random.nextInt(record.length());
                append(1 + step / 70, record.substring(0, half));
                assertThat(counter.count()).isEqualTo(left);
                append(1 + step / 70, record.substring(half));
                left++;
            }
            assertThat(List.of(counter.count(), backlog())).containsOnly((long) left);
        }
    }
}
