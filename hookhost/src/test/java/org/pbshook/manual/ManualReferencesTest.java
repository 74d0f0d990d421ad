package org.pbshook.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.pbshook.cli.Console;

/** The pages, headings and command-line options that the manual refers to exist. */
class ManualReferencesTest {
    /** A command and its own arguments, which end at {@code --}, a quote, a pipe, a redirection or a comment. */
    private static final Pattern COMMAND =
            Pattern.compile("(?m)^(?:[$#] )?(?:\\./)?pbshook ((?:allocation )?\\w+)((?: (?!-- )[^\\s'|>#]+)*)");

    @Test
    void linksAndAnchorsResolve() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Page page : Page.all()) {
            for (String link : page.links()) {
                Path target = target(page, link);
                String anchor = link.replaceFirst("[^#]*#?", "");
                if (!Files.exists(target)
                        || (!anchor.isEmpty() && !new Page(target).anchors().contains(anchor))) {
                    broken.add(page + ": " + link);
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        Page index = new Page(Page.ROOT.resolve("docs/README.md"));
        List<Page> pages = Page.all().stream()
                .filter(page -> isInDocs(page.file()) && !page.equals(index))
                .toList();
        assertThat(index.links().stream().map(link -> new Page(target(index, link))))
                .containsAll(pages);
    }

    @Test
    void docsLinkOnlyToFilesThatTheArchiveShips() throws IOException {
        for (Page page : Page.all()) {
            if (isInDocs(page.file())) {
                assertThat(page.links().stream().map(link -> target(page, link)))
                        .as(page.toString())
                        .allMatch(file -> isInDocs(file) || file.endsWith("CHANGELOG.md"));
            }
        }
    }

    @Test
    void examplesUseOnlyOptionsThatTheirCommandHas() throws IOException {
        Map<String, Console> helps = new HashMap<>();
        for (Page page : Page.all()) {
            for (Page.CodeBlock block : page.codeBlocks()) {
                for (Matcher example = COMMAND.matcher(block.text()); example.find(); ) {
                    String command = example.group(1);
                    String help = helps.computeIfAbsent(command, _ -> Console.of(command + " --help"))
                            .out();
                    assertThat(help).as("%s: %s", page, example.group()).contains("Usage: pbshook " + command);
                    for (String word : example.group(2).split(" ")) {
                        if (word.matches("--?[a-z].*")) {
                            assertThat(help).as("%s: %s", page, example.group()).containsPattern(word + "(?![\\w-])");
                        }
                    }
                }
            }
        }
        assertThat(helps).containsKeys("enable", "fs", "try");
    }

    private static boolean isInDocs(Path file) {
        return file.startsWith(Page.ROOT.resolve("docs"));
    }

    private static Path target(Page page, String link) {
        String path = link.replaceFirst("#.*", "");
        return path.isEmpty() ? page.file() : page.file().resolveSibling(path).normalize();
    }
}
