package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.offline.cases.Runs;

/** Runs the case files beside the samples. */
class SampleHooksTest {
    private static final Path SAMPLES = Path.of(System.getProperty("pbshook.samples"));

    @TestFactory
    Stream<DynamicTest> everySampleHasCasesThatPass() throws IOException {
        Runs runs = Runs.of(SAMPLES);
        assertThat(runs.idle()).as("samples that no case runs").isEmpty();
        return runs.asTests();
    }

    @Test
    void maxOutstandingNeverStopsJobsByFailing() throws Exception {
        Path script = SAMPLES.resolve("max_outstanding.py");
        assertThat(HeaderSyntax.parse(script, Files.readString(script)).guards())
                .isFalse();
    }
}
