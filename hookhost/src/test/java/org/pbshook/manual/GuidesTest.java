package org.pbshook.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.pbshook.cli.Console;

/**
 * Follows the README and the guides as far as they need no PBS, by the rules in CONTRIBUTING.md. A temporary directory
 * stands in for the root of the file system.
 */
class GuidesTest {
    private static final Pattern SAVE_AS = Pattern.compile("\\b[Ss]ave .*as `([^`]+)`:$");

    /** Before each prompt. The lines {@code $ qsub ...} are no prompts, because {@code pbshook try} prints them. */
    private static final Pattern NEXT_COMMAND = Pattern.compile("(?m)^(?=(?:#|\\w*\\$) )(?!\\$ qsub)");

    private static final Pattern INSTALLED_PATH = Pattern.compile("~/|/root/|/etc/pbshook/|/var/spool/pbs/");

    @TempDir
    Path root;

    static Stream<Page> guides() throws IOException {
        return Page.all().stream().filter(page -> page.toString().matches("README.md|docs/guides/.*"));
    }

    @ParameterizedTest
    @MethodSource("guides")
    void commandsThatNeedNoPbsPrintWhatTheGuideShows(Page guide) throws Exception {
        Files.createDirectories(root.resolve("root"));
        Files.createDirectories(root.resolve("etc/pbshook/hooks"));
        for (Page.CodeBlock block : guide.codeBlocks()) {
            Matcher saveAs = SAVE_AS.matcher(block.introduction());
            if (saveAs.find()) {
                Path file = Path.of(relocated(saveAs.group(1))).normalize();
                assertThat(file).startsWithRaw(root);
                Files.createDirectories(file.getParent());
                Files.writeString(file, block.text());
            } else if (block.language().equals("console")) {
                for (String step : NEXT_COMMAND.split(relocated(block.text()))) {
                    if (step.startsWith("$ ")) {
                        check(guide, step.substring(2));
                    }
                }
            }
        }
    }

    /** @param step a command line, followed by the lines that it must print */
    private void check(Page guide, String step) throws Exception {
        String[] parts = step.split("\n", 2);
        Console result = run(parts[0]);
        String printed = comparable(result.out() + result.err());
        String shown = comparable(parts[1]);
        assertThat(result.status()).as("%s: %s%n%s", guide, parts[0], printed).isZero();
        if (shown.endsWith("\n...")) {
            assertThat(printed).as("%s: %s", guide, parts[0]).startsWith(shown.replaceFirst("\\.{3}$", ""));
        } else {
            assertThat(printed).as("%s: %s", guide, parts[0]).isEqualTo(shown);
        }
    }

    /** Runs pbshook in this process, because a JVM for each command would take several seconds. */
    private Console run(String command) throws Exception {
        if (command.matches("(\\./)?pbshook .*")) {
            return Console.of(command.split(" ", 2)[1]);
        }
        ProcessBuilder shell = new ProcessBuilder("bash", "-c", command)
                .directory(root.toFile())
                .redirectErrorStream(true);
        shell.environment().keySet().retainAll(Set.of("PATH"));
        shell.environment()
                .putAll(Map.of(
                        "GIT_CONFIG_NOSYSTEM", "1",
                        "GIT_AUTHOR_NAME", "alice",
                        "GIT_COMMITTER_NAME", "alice",
                        "EMAIL", "alice@head"));
        Process process = shell.start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Console(process.waitFor(), output, "");
    }

    private String relocated(String text) {
        return INSTALLED_PATH
                .matcher(text)
                .replaceAll(path -> Matcher.quoteReplacement(root + path.group().replace("~", "/root")))
                .replace("/opt/pbshook/current", Page.ROOT.toString());
    }

    private static String comparable(String output) {
        return output.replaceAll("[0-9.]+ ms\\b", "N ms").stripTrailing();
    }
}
