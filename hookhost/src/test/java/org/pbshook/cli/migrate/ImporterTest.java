package org.pbshook.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.files.PbsConf;
import org.pbshook.interpreter.ScriptFixture;
import org.pbshook.pbs.NativeHook;

class ImporterTest {
    private final List<NativeHook> hooks = new ArrayList<>();

    @TempDir
    Path home;

    private static NativeHook hook(String name, String events, int order) {
        return new NativeHook(
                name,
                Map.of(
                        "event",
                        events,
                        "order",
                        Integer.toString(order),
                        "alarm",
                        "9",
                        "freq",
                        "60",
                        "enabled",
                        "true"));
    }

    private void add(String name, String events, int order, String source) throws IOException {
        hooks.add(hook(name, events, order));
        Files.writeString(
                Files.createDirectories(home.resolve("server_priv/hooks")).resolve(name + ".PY"), source);
    }

    private Importer.Report copy() throws IOException {
        PbsConf conf = new PbsConf(Map.of("PBS_HOME", home.toString()));
        return new Importer(
                        conf, home.resolve("hooks"), new CompatibilityCheck(ScriptFixture.RUNNER, ScriptFixture.FACTS))
                .copy(hooks);
    }

    @Test
    void copiesSettingsAndConfigurationAndOverwritesNothing() throws IOException {
        add(
                "tick",
                "periodic,queuejob",
                5,
                "#!/usr/bin/python\n# coding: utf-8\n# hook: event=runjob\nimport pbs, grp\n");
        Files.writeString(home.resolve("server_priv/hooks/tick.CF"), "[a]\n");
        assertThat(copy().results()).singleElement().matches(Importer.Result::ready);
        assertThat(home.resolve("hooks/tick.CF")).hasContent("[a]");
        assertThat(home.resolve("hooks/tick.py")).content().isEqualTo("""
                #!/usr/bin/python
                # coding: utf-8
                # hook: event=periodic,queuejob order=5 alarm=9 freq=60 enabled=false
                import pbs, grp
                """);
        Files.writeString(home.resolve("hooks/tick.py"), "# hook: event=queuejob\n# edited\n");
        copy();
        assertThat(home.resolve("hooks/tick.py")).content().endsWith("# edited\n");
    }

    @Test
    void saysWhichStayNativeAndWhereTheOrderWouldChange() throws IOException {
        add("early", "queuejob", 1, "try:\n    import nosuch\nexcept ImportError:\n    pass\n");
        add("both", "queuejob,execjob_begin", 2, "import numpy\n");
        add("mom", "execjob_begin", 2, "");
        add("late", "queuejob", 3, "");
        add("old", "runjob", 1, "import pbs\nprint 'x'\n");
        add("numeric", "runjob", 1, "import pbs\nimport numpy.linalg\n");
        Importer.Report report = copy();
        assertThat(report.results())
                .filteredOn(Importer.Result::ready)
                .map(Importer.Result::hook)
                .containsExactly("early", "late");
        assertThat(report.results().stream().flatMap(result -> result.remarks().stream()))
                .anyMatch(remark -> remark.equals("pbshook does not run execjob_begin hooks"))
                .anyMatch(remark -> remark.matches(".*old.py:3: .*Python 2.*"))
                .anyMatch(remark -> remark.matches(".*numeric.py:3: there is no module 'numpy'.*"));
        assertThat(home.resolve("hooks/mom.py")).doesNotExist();
        assertThat(report.warnings())
                .containsExactly("late runs after both (order 2) for queuejob, but would run before it once hosted:"
                        + " the forwarder's order is 1");
    }

    @Test
    void theCopyOfAMixedHookHasOnlyTheServersEvents() throws IOException {
        add("both", "queuejob,execjob_begin,runjob", 1, "import pbs\n");

        assertThat(copy().results())
                .containsExactly(new Importer.Result("both", true, List.of("it stays native for execjob_begin")));
        assertThat(home.resolve("hooks/both.py")).content().startsWith("# hook: event=queuejob,runjob ");
    }

    @Test
    void copiesRunInTheSequenceOfTheirOriginals() {
        Random random = new Random(5);
        for (int round = 0; round < 500; round++) {
            List<NativeHook> created = random.ints(0, 100)
                    .distinct()
                    .limit(6)
                    .mapToObj(name -> hook("h" + name, "queuejob", random.nextInt(1, 5)))
                    .toList();
            Map<String, Integer> orders = HookOrder.preservingSequence(created);
            assertThat(created.stream()
                            .sorted(Comparator.comparing((NativeHook hook) -> orders.get(hook.name()))
                                    .thenComparing(NativeHook::name)))
                    .containsExactlyElementsOf(created.stream()
                            .sorted(Comparator.comparing(hook -> hook.number("order")))
                            .toList());
        }
    }
}
