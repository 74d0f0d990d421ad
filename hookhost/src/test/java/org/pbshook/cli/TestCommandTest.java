package org.pbshook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Element;

/** {@code test} and {@code new}. */
class TestCommandTest {
    @TempDir
    private Path directory;

    private Console run(String line) {
        return Console.of(line.replace("DIR", directory.toString()));
    }

    private void write(String file, String text) throws IOException {
        Files.writeString(directory.resolve(file), text);
    }

    @Test
    void aNewHookPassesItsCasesAndIsNeverOverwritten() throws IOException {
        assertThat(run("new --event modifyjob DIR/hooks/cap.js").status()).isZero();
        assertThat(run("test DIR/hooks")).isEqualTo(new Console(0, "3 passed\n", ""));
        write("hooks/cap.js", "mine");
        write("hooks/old.cases", "mine");
        for (String name : List.of("cap.js", "cap", "old")) {
            assertThat(run("new --hooks DIR/hooks " + name).err()).contains("exists already");
        }
        assertThat(directory.resolve("hooks").toFile().list()).containsOnly("cap.js", "cap.cases", "old.cases");
        assertThat(directory.resolve("hooks/cap.js")).hasContent("mine");
    }

    @Test
    void usersTextStaysTextInEveryReport() throws Exception {
        write("h.js", """
                // hook: event=queuejob
                if (pbs.event().job.project) throw new Error("]]>\\x01");
                pbs.event().reject("<a&b>\\x1b[2J\\n\\uffff\\udcff");
                """);
        write("idle.js", "// hook: event=runjob");
        write("a.cases", "qsub => reject\ncase \"<\u0007>\"\n  qsub => accept\nqsub -P p => reject\n");
        Console text = run("test DIR --junit DIR/out/junit.xml");
        assertThat(text.status()).isOne();
        assertThat(text.out())
                .contains("a.cases:3: failed: \"<\\x07>\"")
                .endsWith("1 passed, 1 failed, 1 crashed\nNo case ran these hooks: idle\n")
                .doesNotContainPattern("[\\p{Cc}&&[^\n]]");

        Element xml = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(directory.resolve("out/junit.xml").toFile())
                .getDocumentElement();
        assertThat(List.of("tests", "failures", "errors"))
                .map(xml::getAttribute)
                .containsExactly("3", "1", "1");
        assertThat(xml.getElementsByTagName("failure").item(0).getTextContent()).contains("<a&b>\\x1b[2J");
        assertThat(xml.getElementsByTagName("error").item(0).getTextContent()).contains("]]>\\x01");

        List<JsonNode> json = run("test DIR/a.cases --json --only '<'").json();
        assertThat(json.getFirst().get("name").asText()).isEqualTo("\"<\u0007>\"");
        assertThat(json.getFirst().at("/fault/mismatches/0/expected").asText()).isEqualTo("accept");
        assertThat(json.getLast())
                .hasToString("{\"passed\":0,\"failed\":1,\"crashed\":0,\"invalid\":0,\"hooks_not_run\":[\"idle\"]}");

        assertThat(run("test DIR --site DIR/gone --junit DIR/out/junit.xml").status())
                .isEqualTo(2);
        assertThat(directory.resolve("out/junit.xml")).doesNotExist();
    }

    @Test
    void casesRunAgainstTheHooksBesideThem() throws IOException {
        for (String folder : List.of("site/hooks/tests/deep", "site/hooks/lib/pkg", "site/other")) {
            Files.createDirectories(directory.resolve(folder));
        }
        write("guard.js", "// hook: event=queuejob\npbs.event().reject('old')");
        write("site/setup.py", "print()");
        write("site/hooks/guard.js", "// hook: event=queuejob\npbs.event().reject('new')");
        write("site/hooks/guard.cases", "qsub => reject message=new");
        write("site/hooks/tests/generate.py", "print()");
        write("site/hooks/tests/deep/more.cases", "qsub => reject message=new");
        write("site/hooks/lib/pkg/theirs.cases", "not ours");
        write("site/other/guard.js", "// hook: event=queuejob\npbs.event().reject('other')");
        write("site/other/guard.cases", "qsub => reject message=other");
        assertThat(run("test DIR/site")).isEqualTo(new Console(0, "3 passed\n", ""));
        Files.delete(directory.resolve("site/hooks/tests/generate.py"));
        assertThat(run("test DIR/site/hooks/tests")).isEqualTo(new Console(0, "1 passed\n", ""));
        write("site/stray.cases", "qsub => reject message=old");
        Files.delete(directory.resolve("site/setup.py"));
        assertThat(run("test DIR/site").err()).contains("there is no hook beside", "stray.cases");
    }

    @Test
    void aHookThatDoesNotLoadFailsTheRun() throws IOException {
        write("h.py", "import pbs");
        write("a.cases", "qsub => accept");
        Console result = run("test DIR --junit DIR/junit.xml");
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.out()).contains("h.py", "invalid").endsWith("0 passed, 1 invalid\n");
        assertThat(directory.resolve("junit.xml")).content().contains("errors=\"1\"");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "test DIR/empty | holds no case file",
                "test DIR/gone | gone does not exist",
                "test DIR/hooks/h.js | is no case file",
                "test DIR/alone | there is no hook beside",
                "test DIR/alone --hooks DIR/empty | holds no hook",
                "test DIR/hooks --only nothing | no case has \"nothing\" in its name",
                "new DIR/a.rb | invalid name",
                "new DIR/hooks/ | invalid name",
                "new DIR/hooks/h.js/a | is not a directory",
                "snapshot DIR/hooks/h.js | exists and is no snapshot"
            })
    void mistakesAreNamed(String line, String message) throws IOException {
        for (String folder : List.of("empty", "alone", "hooks")) {
            Files.createDirectory(directory.resolve(folder));
        }
        write("hooks/h.js", "// hook: event=queuejob enabled=false");
        write("hooks/h.cases", "qsub => accept");
        write("alone/a.cases", "qsub => accept");
        Console result = run(line);
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains(message).hasLineCount(1);
    }
}
