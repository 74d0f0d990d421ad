package org.pbshook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PolicyCommandsTest {
    @TempDir
    Path directory;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int run(String... arguments) {
        return Main.run(new PrintWriter(out), new PrintWriter(err), arguments);
    }

    private String file(String name, String content) throws IOException {
        return Files.writeString(directory.resolve(name), content).toString();
    }

    @Test
    void primeDrawsTheWeek() throws IOException {
        String holidays = file("holidays", "YEAR 2027\nweekday 1530 1535\nsaturday none all\nsunday none all\n11\n");
        assertThat(run("prime", "--holidays", holidays, "--at", "2027-01-08T15:31"))
                .isZero();
        assertThat(out.toString())
                .containsSubsequence(
                        "is prime time, until Fri 2027-01-08 15:35",
                        "Fri 08 Jan  " + ".".repeat(31) + "#" + ".".repeat(16) + "  15:30-15:35",
                        "Mon 11 Jan  " + ".".repeat(48) + "  holiday");
        assertThat(err.toString()).isEmpty();
    }

    @Test
    void primeKeepsItsWarningsOutOfItsJson() throws IOException {
        run(
                "prime",
                "--holidays",
                file("holidays", "* YEAR 2017\n"),
                "--json",
                "--at",
                "2027-01-08",
                "--at",
                "2027-01-09");
        assertThat(out.toString()).isEqualTo("{\"prime\":true,\"next_change\":null}\n".repeat(2));
        assertThat(err.toString()).contains("holidays: the scheduler finds no YEAR");
    }

    @Test
    void tagsPrintsThePlanAndWarnsOfEitherPeriod() throws IOException {
        String site = file("site", """
                create resource qlist type=string_array,flag=h
                create queue qb queue_type=execution,default_chunk.qlist=B
                create node n1 resources_available.qlist=A
                """);
        String config = file("c.yaml", "tags: {A: {non_prime: n1}, B: {prime: n1}}");
        assertThat(run("tags", config, "--at", "2027-01-08T12:00", "--site", site))
                .isZero();
        assertThat(out.toString()).contains("n1 qlist: A -> B", "Warning: queue qb has no node outside prime time");
        assertThat(run("tags", file("bad.yaml", "tag: {}"), "--site", site)).isEqualTo(2);
        assertThat(err.toString()).contains("bad.yaml:1: tag: unknown key");
    }
}
