package org.pbshook.daemon.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.cli.migrate.ComparisonSetup;
import org.pbshook.cli.migrate.CompatibilityCheck;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.daemon.compare.HookComparison;
import org.pbshook.daemon.compare.RunComparison;
import org.pbshook.daemon.swap.Swap;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.forwarder.ForwarderSettings;
import org.pbshook.hookdir.OwnershipCheck;
import org.pbshook.interpreter.ScriptFixture;
import org.pbshook.pbs.FakePbsClient;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.PbsClient;
import org.pbshook.posix.NameService;
import org.pbshook.testing.Await;
import org.pbshook.testing.FakeServer;

/** {@code swap}, between a fake server and a real daemon in this process. */
class SwapTest {
    private static final Swap.Check FITNESS = hook -> new CompatibilityCheck(ScriptFixture.RUNNER, ScriptFixture.FACTS)
            .check(SwapTest.hooks, hook)
            .problems();

    @TempDir
    static Path home;

    private static FakePbsClient server;
    private static Path hooks;
    private static StateDirectory state;
    private static Daemon daemon;
    private static Swap swap;
    private static FakeServer forwarder;

    @BeforeAll
    static void start() throws IOException {
        server = new FakePbsClient(home);
        hooks = Files.createDirectory(home.resolve("hooks"));
        // The worker reads its settings from a file, which must not be that of a PBS on this host.
        Path conf = Files.write(
                home.resolve("pbs.conf"),
                server.conf.settings().entrySet().stream().map(Object::toString).toList());
        Files.writeString(home.resolve("pbs_environment"), "PBS_CONF_FILE=" + conf + "\n");
        state = StateDirectory.of(server.conf);
        state.prepare(new OwnershipCheck(new NameService().effectiveUser()));
        new Forwarder(server, server.conf).install(ForwarderSettings.read(state.forwarderSettings()), Optional.empty());
        var observing = new Monitoring.Options(0, Optional.empty(), 0);
        daemon = new Daemon(server.conf, server, new Daemon.Options(hooks, 256, Duration.ZERO, observing, false));
        daemon.listen();
        daemon.startActiveServices();
        forwarder = new FakeServer(home);
        swap = new Swap(server, state, hooks);
    }

    @AfterEach
    void clear() throws Exception {
        server.gate = _ -> {};
        Files.deleteIfExists(state.swapping().path());
        Files.deleteIfExists(state.comparing().path());
        NativeHook.set(server, Forwarder.NAME, "enabled", "true");
        for (NativeHook hook : NativeHook.list(server)) {
            if (Files.deleteIfExists(hooks.resolve(hook.name() + ".py"))) {
                server.manage("DELETE", "HOOK", hook.name(), List.of());
            }
        }
        Await.until(() -> assertThat(StatusClient.ask(state).events()).isEmpty());
    }

    @AfterAll
    static void stop() throws Exception {
        forwarder.close();
        daemon.finish(Duration.ZERO);
    }

    /** A native hook, and its copy as {@code import} leaves it. */
    private static void imported(String name, String event, String code) throws Exception {
        server.manage("CREATE", "HOOK", name, List.of());
        NativeHook.set(server, name, "event", event);
        Files.writeString(Forwarder.storedFile(server.conf, name, "PY"), code);
        String events = String.join(",", server.hook(name).serverEvents());
        Files.writeString(hooks.resolve(name + ".py"), "# hook: event=%s enabled=false\n%s\n".formatted(events, code));
    }

    private static List<String> forwarded() {
        return server.hook(Forwarder.NAME).events();
    }

    @Test
    void inEachDirectionTheNewSideIsOnBeforeTheOldGoesOff() throws Exception {
        imported("limit", "queuejob", "import pbs");
        List<String> seen = new CopyOnWriteArrayList<>();
        server.gate = change -> {
            if (change.startsWith("SET HOOK limit")) {
                seen.add(change + " while forwarding " + forwarded());
            }
        };
        assertThat(swap.toHosted(List.of(), FITNESS, true))
                .isEqualTo(new Swap.Result(List.of("limit"), List.of(), List.of()));
        assertThat(server.hook("limit").isEnabled()).isFalse();
        assertThat(swap.toHosted(List.of(), FITNESS, true).switched()).isEmpty();
        assertThat(swap.toNative(List.of())).isEqualTo(new Swap.Result(List.of("limit"), List.of(), List.of()));
        assertThat(seen)
                .containsExactly(
                        "SET HOOK limit enabled=false while forwarding [queuejob]",
                        "SET HOOK limit enabled=true while forwarding [queuejob]");
        assertThat(hooks.resolve("limit.py")).content().contains("enabled=false");
        Await.until(() -> assertThat(forwarded()).isEmpty());
    }

    @Test
    void whileBothSidesAreOnEachEventMeetsOnlyTheNativeHook() throws Exception {
        Path ends = home.resolve("ends");
        imported("prefix", "queuejob,jobobit", """
                import pbs, sys
                e = pbs.event()
                if e.type == pbs.JOBOBIT:
                    with open("%s", "a") as file:
                        file.write(sys.implementation.name + " ")
                else:
                    e.job.Job_Name = type(e.job.Job_Name)(sys.implementation.name + "-" + str(e.job.Job_Name))
                """.formatted(ends));
        List<String> names = new CopyOnWriteArrayList<>();
        server.gate = change -> {
            if (change.startsWith("SET HOOK prefix")) {
                names.add(submitAndEnd());
            }
        };
        server.afterChange = change -> {
            if (change.startsWith("SET HOOK prefix")) {
                names.add(submitAndEnd());
            }
        };

        swap.toHosted(List.of(), FITNESS, true);
        swap.toNative(List.of());
        server.afterChange = _ -> {};

        assertThat(names).containsExactly("cpython-j", "graalpy-j", "graalpy-j", "cpython-j");
        assertThat(Files.readString(ends).split(" "))
                .containsExactlyInAnyOrder("cpython", "graalpy", "graalpy", "cpython");
        assertThat(state.swapping().path()).doesNotExist();
    }

    private static String submitAndEnd() {
        try {
            forwarder.raise("jobobit", "1.head", "j");
            return forwarder.submit("j").get("Job_Name").asText();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void aMixedHookKeepsItsOtherEventsAndIsRestoredExactly() throws Exception {
        imported("mixed", "queuejob,periodic,execjob_begin", "import pbs");
        NativeHook.set(server, "mixed", "freq", "45");
        NativeHook before = server.hook("mixed");

        assertThat(swap.toHosted(List.of(), FITNESS, true).notes())
                .containsExactly("mixed stays native for execjob_begin");
        assertThat(server.hook("mixed").attributes())
                .containsEntry("event", "execjob_begin")
                .containsEntry("enabled", "true");
        assertThat(swap.toHosted(List.of(), FITNESS, true).switched()).isEmpty();
        swap.toHosted(List.of("mixed"), FITNESS, true);
        swap.toNative(List.of());

        assertThat(server.hook("mixed")).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"sys.only_cpython", "try: sys.only_cpython\n    except Exception: pbs.event().reject('sorry')"})
    void aCopyThatFailsOnAFirstEventIsSwappedBack(String failure) throws Exception {
        imported("fragile", "queuejob", "import pbs, sys\nif sys.implementation.name != 'cpython':\n    " + failure);
        swap.toHosted(List.of(), FITNESS, true);

        assertThat(forwarder.refusal("first")).isNotNull();

        Await.until(() -> assertThat(StatusClient.ask(state).problems())
                .singleElement()
                .asString()
                .contains("the native hook is back in force", "queuejob", "AttributeError"));
        assertThat(server.hook("fragile").isEnabled()).isTrue();
        assertThat(forwarder.refusal("second")).isNull();
    }

    @Test
    void neitherARefusalNorALateFailureUndoesASwap() throws Exception {
        imported(
                "strict",
                "queuejob",
                "import pbs\n1 / (str(pbs.event().job.Job_Name) != 'odd')\npbs.event().reject('no')");
        swap.toHosted(List.of(), FITNESS, true);
        for (int i = 0; i < 20; i++) {
            assertThat(forwarder.refusal("j")).isEqualTo("no");
        }

        assertThat(forwarder.refusal("odd")).contains("exception");

        // A reload takes several of the rounds in which a swap would be undone.
        imported("later", "runjob", "import pbs");
        swap.toHosted(List.of("later"), FITNESS, true);
        assertThat(server.hook("strict").isEnabled()).isFalse();
    }

    @Test
    void aComparisonCountsAgreementsAndKeepsEachDifference() throws Exception {
        imported("rule", "queuejob,jobobit", """
                import pbs, sys
                e = pbs.event()
                name, hosted = str(e.job.Job_Name), sys.implementation.name != "cpython"
                if name == "refused" or (name == "verdict" and hosted):
                    e.reject("no")
                1 / (name != "crash")
                e.job.Job_Name = type(e.job.Job_Name)("renamed")
                e.job.Variable_List["TOKEN"] = "secret-%s" % (hosted and name == "variable")
                """);
        ComparisonSetup.Result setup = new ComparisonSetup(server, state, hooks).start(List.of());
        assertThat(setup)
                .isEqualTo(new ComparisonSetup.Result(List.of("rule"), List.of("rule is not compared for jobobit")));
        // This stands for the management event, on which the forwarder starts to trace.
        forwarder.raise("runjob", "1.head", "j");

        for (String name : List.of("same", "refused", "crash", "variable")) {
            forwarder.submit(name);
        }
        JsonNode accepted = forwarder.submit("verdict");

        assertThat(accepted.get("refusal").isNull()).isTrue();
        assertThat(accepted.get("Job_Name").asText()).isEqualTo("renamed");
        Await.until(() -> assertThat(HookComparison.readAll(state)).hasEntrySatisfying("rule", found -> {
            assertThat(List.of(found.requests(), found.sameVerdicts(), found.jobs(), found.sameJobs()))
                    .containsExactly(5L, 4L, 2L, 1L);
            assertThat(found.differing())
                    .flatMap(HookComparison.Request::differences)
                    .containsExactly(
                            new RunComparison.Difference("Variable_List.TOKEN", "***", "***"),
                            new RunComparison.Difference("verdict", "accepted", "rejected: no"));
        }));
    }

    @Test
    void aHookThatCannotRunHereStaysNative() throws Exception {
        imported("fit", "runjob", "import pbs");
        imported("unfit", "queuejob", "import numpy");
        Swap.Result result = swap.toHosted(List.of(), FITNESS, true);
        assertThat(result.switched()).containsExactly("fit");
        assertThat(result.warnings()).singleElement().asString().contains("unfit stays native", "numpy");
        assertThat(server.hook("unfit").isEnabled()).isTrue();
        assertThat(forwarded()).containsExactly("resvsub", "runjob");
    }

    @Test
    void nothingIsSwitchedWithoutTheForwarderOrForAnUnknownName() throws Exception {
        imported("limit", "queuejob", "import pbs");
        assertThatThrownBy(() -> swap.toHosted(List.of("limit", "other"), FITNESS, true))
                .hasMessageContaining("other is not a native hook");
        NativeHook.set(server, Forwarder.NAME, "enabled", "false");
        Await.until(() -> assertThat(StatusClient.ask(state).forwarder()).startsWith("switched off"));
        assertThatThrownBy(() -> swap.toHosted(List.of(), FITNESS, true)).hasMessageContaining("switched off");
        assertThat(server.hook("limit").isEnabled()).isTrue();
        assertThat(hooks.resolve("limit.py")).content().contains("enabled=false");
    }

    @Test
    void ifTheServerRefusesTheCopyStaysOn() throws Exception {
        imported("limit", "queuejob", "import pbs");
        swap.toHosted(List.of("limit"), FITNESS, true);
        server.gate = _ -> {
            throw new PbsClient.Refused(15007, "Unauthorized Request ");
        };
        assertThatThrownBy(() -> swap.toNative(List.of())).hasMessageContaining("refused to switch hook limit");
        assertThat(hooks.resolve("limit.py")).content().doesNotContain("enabled=false");
        assertThat(forwarded()).containsExactly("queuejob");
    }
}
