package org.pbshook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.pbshook.format.ShellWords;

class ExamplesTest {
    static Stream<String> commands() {
        return Main.parserFor().getSubcommands().keySet().stream();
    }

    @ParameterizedTest
    @MethodSource("commands")
    void helpShowsExamplesThatTheCommandTakes(String command) {
        StringWriter help = new StringWriter();
        assertThat(Main.run(new PrintWriter(help), new PrintWriter(help), command, "--help"))
                .isZero();
        List<String> examples = help.toString()
                .lines()
                .dropWhile(line -> !line.startsWith("Example"))
                .filter(line -> line.startsWith("  pbshook " + command))
                .toList();
        assertThat(examples).isNotEmpty();
        for (String example : examples) {
            // Up to a pipe, a redirection or a comment.
            List<String> words = ShellWords.ofShell(example.split(" [|>#]")[0]);
            var parsed = Main.parserFor()
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .parseArgs(words.stream().skip(1).toArray(String[]::new));
            assertThat(parsed.subcommand().commandSpec().name()).isEqualTo(command);
        }
    }
}
