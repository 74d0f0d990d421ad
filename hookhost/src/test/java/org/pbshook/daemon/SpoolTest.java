package org.pbshook.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolTest {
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

    private static List<String> drain(Spool spool, int most) throws IOException {
        List<String> keys = new ArrayList<>();
        for (Optional<Spool.Entry> next = spool.peek(); next.isPresent() && keys.size() < most; next = spool.peek()) {
            keys.add(next.get().event().key());
            spool.finish(next.get());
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
        Spool spool = new Spool(directory);
        Spool.Entry entry = spool.peek().orElseThrow();
        assertThat(entry.event().objects().get("job").get("Exit_status")).contains("0");
        assertThat(spool.backlog()).isEqualTo(1);
        assertThat(List.of(spool.isDone(entry, "x"), spool.isDone(entry, "y"))).containsExactly(true, false);
        assertThat(List.of(spool.begin(entry, "y"), spool.begin(entry, "z"))).containsExactly(1, 0);
        assertThat(new Spool(directory).isDone(entry, "y")).isTrue();
    }

    @Test
    void waitsForARecordThatIsStillBeingWritten() throws IOException {
        Spool spool = new Spool(directory);
        append(1, record("a").substring(0, 50));
        assertThat(spool.peek()).isEmpty();
        append(1, record("a").substring(50));
        assertThat(drain(spool, 9)).containsExactly("a");
        assertThat(directory.resolve("damaged")).doesNotExist();
    }

    @Test
    void leavesANewerFormatAlone() throws IOException {
        append(1, record("a").replace("\"version\":1", "\"version\":2"));
        assertThatThrownBy(new Spool(directory)::peek).hasMessageContaining("newer forwarder");
        assertThat(new Spool(directory).backlog()).isEqualTo(1);
    }

    @Test
    void deliversEachWholeRecordOnceThroughTearsRotationsAndRestarts() throws IOException {
        Random random = new Random(7);
        List<String> written = new ArrayList<>();
        List<String> read = new ArrayList<>();
        Spool spool = new Spool(directory);
        int segment = 1;
        for (int step = 0; step < 400; step++) {
            switch (random.nextInt(8)) {
                case 0 -> append(segment, record("torn").substring(0, 2 + random.nextInt(100)));
                case 1 -> append(++segment, "");
                case 2 -> spool = new Spool(directory);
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
                .containsExactlyInAnyOrder("cursor.json", "damaged", "%012d.jsonl".formatted(segment));
    }
}
