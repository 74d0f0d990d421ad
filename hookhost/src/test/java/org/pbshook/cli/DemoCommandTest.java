package org.pbshook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class DemoCommandTest {
    @Test
    void showsTheSamplesAtWork() {
        StringWriter out = new StringWriter();
        assertThat(Main.run(new PrintWriter(out), new PrintWriter(out), "demo")).isZero();
        assertThat(out.toString())
                .containsSubsequence("Give a walltime", "2:ncpus=8 -> 2:ncpus=8:mpiprocs=8", "used 25% of 16 cpus")
                .doesNotContain("failed");
    }
}
