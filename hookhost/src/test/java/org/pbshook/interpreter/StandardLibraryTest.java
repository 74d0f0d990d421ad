package org.pbshook.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.testing.DaemonProcess;

/** The standard modules that hooks use, against what the same scripts print under CPython. */
class StandardLibraryTest {
    private static final Path SCRIPTS = Path.of("src/test/resources/script");
    private static final Path PAGE = Path.of("../docs/reference/python-names.md");

    @TempDir
    Path directory;

    /** The script gets a process of its own, since only one interpreter in a process can load modules written in C. */
    private List<String> printedBy(String script) throws Exception {
        Path output = directory.resolve("output");
        Files.copy(SCRIPTS.resolve("behaviour.in"), directory.resolve("behaviour.in"));
        Files.writeString(directory.resolve("hook.py"), """
                # hook: event=queuejob alarm=300
                import contextlib, os, runpy
                os.environ["DIRECTORY"] = "%s"
                with open("%s", "w") as output, contextlib.redirect_stdout(output):
                    runpy.run_path("%s")
                """.formatted(
                        directory, output, SCRIPTS.resolve(script).toAbsolutePath()));
        assertThat(pbshook("try", "--hooks", directory.toString())).contains("hook hook accepted");
        return Files.readAllLines(output);
    }

    private String pbshook(String... arguments) throws Exception {
        Process process =
                DaemonProcess.pbshook(directory.resolve("pbs.conf"), arguments).start();
        return new String(process.getInputStream().readAllBytes(), UTF_8);
    }

    @Test
    void bothDirectoriesOfAComparisonGetTheModulesWrittenInCAndTheirOwnHelpers() throws Exception {
        for (String name : List.of("draft", "live")) {
            Path helpers = Files.createDirectories(directory.resolve(name + "-helpers"));
            Files.writeString(helpers.resolve("helper.py"), "NAME = '%s'".formatted(name));
            Files.writeString(
                    Files.createDirectory(directory.resolve(name)).resolve("hook.py"), """
                    # hook: event=queuejob
                    import sys, xml.etree.ElementTree
                    sys.path.append("%s")
                    import helper
                    assert xml.etree.ElementTree.fromstring("<%s/>").tag == helper.NAME
                    """.formatted(helpers, name));
        }
        String log = "src/test/resources/recorded/accounting/23.06.log";
        assertThat(pbshook("replay", "--hooks", directory + "/draft", "--against", directory + "/live", log))
                .contains(": 0 rejected", "which rejects 0 and changes 0");
    }

    @Test
    void casesInAnotherZoneStillGetTheModulesWrittenInC() throws Exception {
        Files.copy(Path.of("src/test/resources/recorded/version-1.snapshot"), directory.resolve("site.snapshot"));
        Files.writeString(directory.resolve("hook.py"), """
                # hook: event=queuejob
                import pbs, time, xml.etree.ElementTree
                pbs.event().reject(xml.etree.ElementTree.fromstring(time.strftime("<%Z/>")).tag)
                """);
        Files.writeString(directory.resolve("a.cases"), "qsub => reject\n");
        Files.writeString(directory.resolve("b.cases"), "site site.snapshot\nqsub => reject \"JST\"\n");
        assertThat(pbshook("test", directory.toString())).contains("2 passed");
    }

    private static Set<String> qualifiedNames(List<String> lines) {
        return lines.stream()
                .flatMap(line -> Stream.of(line.split(" ")).skip(1).map(name -> line.split(" ")[0] + " " + name))
                .collect(Collectors.toSet());
    }

    @Test
    void theManualListsEveryNameThatIsMissing() throws Exception {
        List<String> missing = new ArrayList<>(qualifiedNames(Files.readAllLines(SCRIPTS.resolve("names.txt"))));
        missing.removeAll(qualifiedNames(printedBy("names.py")));
        List<String> listed = new ArrayList<>();
        for (String row : Files.readAllLines(PAGE)) {
            List<String> cells = Pattern.compile("(?<=`)[\\w.*]+(?=`)")
                    .matcher(row)
                    .results()
                    .map(MatchResult::group)
                    .toList();
            if (row.startsWith("| `")) {
                cells.stream().skip(1).forEach(name -> listed.add(cells.getFirst() + " " + name.replace("*", ".*")));
            }
        }
        assertThat(missing)
                .as("missing, and not listed")
                .filteredOn(name -> listed.stream().noneMatch(name::matches))
                .isEmpty();
    }

    @Test
    void pbsModuleHasItsFileAndTheConstantsOfPbsIfl() {
        assertThat(ScriptFixture.logged(new ScriptFixture().python("""
                        import pbs, pbs_ifl
                        pbs.logmsg(pbs.LOG_DEBUG, f"{pbs.__file__[-3:]} {pbs_ifl.ATTR_N} {pbs_ifl.MGR_OBJ_NODE}")
                        """))).containsExactly(".py Job_Name 3");
    }

    @Test
    void simpleCallsGiveWhatCPythonGives() throws Exception {
        List<String> expected = Files.readAllLines(SCRIPTS.resolve("behaviour.txt"));
        List<String> actual = printedBy("behaviour.py");
        assertThat(actual).hasSameSizeAs(expected);
        assertThat(IntStream.range(0, expected.size())
                        .filter(i -> !expected.get(i).equals(actual.get(i)))
                        .mapToObj(i -> "line %d: %s, not %s%n".formatted(i + 1, actual.get(i), expected.get(i))))
                .isEmpty();
    }
}
