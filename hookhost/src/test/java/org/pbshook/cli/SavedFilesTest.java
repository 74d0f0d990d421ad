package org.pbshook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files as editors save them, and input at and beyond the limits, through the command. */
class SavedFilesTest {
    @TempDir
    private Path directory;

    private void saveAsOnWindows(String name, String text) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        Files.writeString(directory.resolve(name), "\uFEFF" + text.replace("\n", "\r\n"));
    }

    private String run(String... arguments) {
        StringWriter output = new StringWriter();
        Main.run(new PrintWriter(output), new PrintWriter(output), arguments);
        return output.toString();
    }

    @Test
    void crlfAByteOrderMarkAndEndingsInCapitalsChangeNothing() throws IOException {
        saveAsOnWindows("hooks/lib/words.py", "TWO = '''a\nb''' \\\n  ''\n");
        saveAsOnWindows("hooks/first.YAML", "text: |\n  c\n  d\n");
        saveAsOnWindows("hooks/first.PY", """
                # hook: event=queuejob order=1
                import pbs, pbshook, words
                pbs.event().job.Account_Name = (words.TWO + '''é
                ''' + pbshook.config()["text"]).encode("unicode_escape").decode().replace("\\\\", "_")
                """);
        saveAsOnWindows("hooks/second.json", "{\"text\":\n\"g\"}\n");
        saveAsOnWindows("hooks/second.js", """
                // hook: event=queuejob order=2
                const job = pbs.event().job;
                pbs.event().reject([job.Account_Name, job.queue, `e
                f`.length, pbshook.config().text].join());
                """);
        saveAsOnWindows("site.qmgr", "create queue q\nset queue q queue_type = Execution\n");
        assertThat(run(
                        "try",
                        "--json",
                        "--hooks=" + directory + "/hooks",
                        "--site=" + directory + "/site.qmgr",
                        "--",
                        "-qq"))
                .contains("\"message\":\"a_nb_xe9_nc_nd_n,q,3,g\"");
    }

    @Test
    void aRequestBeyondALimitReachesNoHookUnlessAllOnlyAudit() throws IOException {
        Path hook = directory.resolve("h.js");
        String select = "-lselect=1:host=" + "x".repeat(4 << 20);
        Files.writeString(hook, "// hook: event=queuejob on_error=accept\npbs.event().reject('seen')");
        assertThat(run("try", "--json", "--hooks=" + directory, "--", select))
                .contains("The select statement is larger than the limit of 4 MB.");
        Files.writeString(hook, "// hook: event=queuejob mode=audit\n");
        assertThat(run("try", "--json", "--hooks=" + directory, "--", select).startsWith("{\"verdict\":\"accept\""))
                .isTrue();
    }

    @Test
    void yamlIsReadUpToTheLimitOfAnyHookFile() throws IOException {
        Files.writeString(
                directory.resolve("h.js"), "// hook: event=queuejob\npbs.event().reject('' + pbshook.config().length)");
        String line = "- " + "x".repeat(1021) + "\n";
        Files.writeString(directory.resolve("h.yaml"), line.repeat(4096));
        assertThat(run("try", "--json", "--hooks=" + directory)).contains("\"message\":\"4096\"");
        Files.writeString(directory.resolve("h.yaml"), line.repeat(16 * 1024 + 1));
        assertThat(run("try", "--json", "--hooks=" + directory)).contains("h.yaml: larger than the limit of 16 MB");
    }
}
