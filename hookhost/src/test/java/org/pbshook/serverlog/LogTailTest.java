package org.pbshook.serverlog;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.files.LogRecord;

class LogTailTest {
    private static final String DAY = "20270101";
    private static final String CLOSED = line("Log", "Log closed");

    private final List<String> seen = new ArrayList<>();
    private LogTail tail;

    @TempDir
    Path logs;

    @BeforeEach
    void startAfterAnOldRecord() throws IOException {
        append(DAY, line("old", ""));
        tail = new LogTail(logs, new LogTail.Listener() {
            @Override
            public void onRecord(LogRecord record) {
                seen.add(record.name());
            }

            @Override
            public void onGap() {
                seen.add("gap");
            }

            @Override
            public void onTruncation() {
                seen.add("truncated");
            }
        });
        assertThat(poll()).containsExactly("gap");
    }

    private static String line(String name, String message) {
        return "01/01/2027 09:00:00;0008;Server@head;Job;" + name + ";" + message + "\n";
    }

    private void append(String file, String text) throws IOException {
        Files.writeString(logs.resolve(file), text, CREATE, APPEND);
    }

    private List<String> poll() {
        seen.clear();
        tail.poll();
        return seen;
    }

    @Test
    void aPartialLineOfAnyLengthWaitsForItsEnd() throws IOException {
        append(DAY, line("a", "x".repeat(300_000)).strip());
        assertThat(poll()).isEmpty();
        assertThat(tail.isAtEndOfRecord()).isFalse();

        append(DAY, "\n" + line("b", ""));
        assertThat(poll()).containsExactly("a", "b");
        assertThat(tail.isAtEndOfRecord()).isTrue();
    }

    @Test
    void theNextDayIsFollowedOnceTheServerHasClosedItsLog() throws IOException {
        append("20270102.gz", "");
        append("20270103", line("Log", "Log opened") + line("b", ""));
        assertThat(poll()).isEmpty();

        append(DAY, line("a", "") + CLOSED);
        assertThat(poll()).containsExactly("a", "Log", "Log", "b");
    }

    @Test
    void aRenamedLogIsReadToItsEndBeforeItsReplacement() throws IOException {
        Files.move(logs.resolve(DAY), logs.resolve("rotated"));
        append("rotated", line("a", "") + CLOSED);
        append(DAY, line("Log", "Log opened") + line("b", ""));
        assertThat(poll()).containsExactly("a", "Log", "Log", "b");
    }

    @Test
    void aNewLogThatHasLostItsFirstLineHasBeenTruncated() throws IOException {
        append(DAY, CLOSED);
        append("20270102", line("b", ""));
        assertThat(poll()).containsExactly("Log", "truncated", "b");
    }

    @Test
    void truncationIsNoticedEvenIfTheLogHasGrownBack() throws IOException {
        Files.writeString(logs.resolve(DAY), line("a", "") + line("b", ""));
        assertThat(poll()).containsExactly("truncated", "a", "b");
    }
}
