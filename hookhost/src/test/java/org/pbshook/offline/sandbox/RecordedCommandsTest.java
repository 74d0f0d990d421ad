package org.pbshook.offline.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The sandbox against what a real server did. {@code commands.md} beside the recording says how it was made. */
class RecordedCommandsTest {
    @TestFactory
    Stream<DynamicTest> answersAsTheRealServerDid(@TempDir Path scratch) {
        Path file = Path.of(System.getProperty(
                "recording", Recording.DIRECTORY.resolve("commands.jsonl").toString()));
        return Recording.read(file).stream()
                .map(recording -> DynamicTest.dynamicTest(
                        recording.name(),
                        () -> assertThat(String.join("\n", recording.differences(scratch)))
                                .as(recording.name())
                                .isEmpty()));
    }
}
