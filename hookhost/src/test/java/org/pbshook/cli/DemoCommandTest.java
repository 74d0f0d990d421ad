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
                .containsSubsequence(
                        "Give a walltime",
                        "2:ncpus=8 -> 2:ncpus=8:mpiprocs=8",
                        "ncpus=8:mpiprocs=8:mem=32gb",
                        "used 25% of 16 cpus",
                        "gave 201600 back to alice",
                        "mem=192gb",
                        "the unit is missing",
                        "workq,p_queue,appB -> workq,p_queue,appA",
                        "outstanding_cpu_seconds: (unset) -> 2764800")
                .doesNotContain("failed");
    }
}
