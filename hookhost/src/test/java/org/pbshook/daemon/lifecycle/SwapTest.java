package org.pbshook.daemon.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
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
import org.pbshook.cli.migrate.CompatibilityCheck;
import org.pbshook.cli.migrate.Swap;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.forwarder.ForwarderSettings;
import org.pbshook.hookdir.OwnershipCheck;
import org.pbshook.interpreter.ScriptFixture;
import org.pbshook.pbs.FakePbsClient;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.PbsClient;
import org.pbshook.posix.NameService;
import org.pbshook.testing.Await;

/** {@code swap}, between a fake server and a real daemon in this process. */
class SwapTest {
    private static final CompatibilityCheck FITNESS = new CompatibilityCheck(ScriptFixture.RUNNER);

    @TempDir
    static Path home;

    private static FakePbsClient server;
    private static Path hooks;
    private static StateDirectory state;
    private static Daemon daemon;
    private static Swap swap;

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
        var observing = new Monitoring.Options(0, Optional.empty());
        daemon = new Daemon(server.conf, server, new Daemon.Options(hooks, 256, Duration.ZERO, observing));
        daemon.listen();
        swap = new Swap(server, state, hooks);
    }

    @AfterEach
    void clear() throws Exception {
        server.gate = _ -> {};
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
        daemon.finish(Duration.ZERO);
    }

    /** A native hook, and its copy as {@code import} leaves it. */
    private static void imported(String name, String event, String code) throws Exception {
        server.manage("CREATE", "HOOK", name, List.of());
        NativeHook.set(server, name, "event", event);
        Files.writeString(hooks.resolve(name + ".py"), "# hook: event=%s enabled=false\n%s\n".formatted(event, code));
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
        assertThat(swap.toHosted(List.of(), FITNESS)).isEqualTo(new Swap.Result(List.of("limit"), List.of()));
        assertThat(server.hook("limit").isEnabled()).isFalse();
        assertThat(swap.toHosted(List.of(), FITNESS).switched()).isEmpty();
        assertThat(swap.toNative(List.of())).isEqualTo(new Swap.Result(List.of("limit"), List.of()));
        assertThat(seen)
                .containsExactly(
                        "SET HOOK limit enabled=false while forwarding [queuejob]",
                        "SET HOOK limit enabled=true while forwarding [queuejob]");
        assertThat(hooks.resolve("limit.py")).content().contains("enabled=false");
        Await.until(() -> assertThat(forwarded()).isEmpty());
    }

    @Test
    void aHookThatCannotRunHereStaysNative() throws Exception {
        imported("fit", "runjob", "import pbs");
        imported("unfit", "queuejob", "import numpy");
        Swap.Result result = swap.toHosted(List.of(), FITNESS);
        assertThat(result.switched()).containsExactly("fit");
        assertThat(result.warnings()).singleElement().asString().contains("unfit stays native", "numpy");
        assertThat(server.hook("unfit").isEnabled()).isTrue();
        assertThat(forwarded()).containsExactly("runjob");
    }

    @Test
    void nothingIsSwitchedWithoutTheForwarderOrForAnUnknownName() throws Exception {
        imported("limit", "queuejob", "import pbs");
        assertThatThrownBy(() -> swap.toHosted(List.of("limit", "other"), FITNESS))
                .hasMessageContaining("other is not a native hook");
        NativeHook.set(server, Forwarder.NAME, "enabled", "false");
        Await.until(() -> assertThat(StatusClient.ask(state).forwarder()).startsWith("switched off"));
        assertThatThrownBy(() -> swap.toHosted(List.of(), FITNESS)).hasMessageContaining("switched off");
        assertThat(server.hook("limit").isEnabled()).isTrue();
        assertThat(hooks.resolve("limit.py")).content().contains("enabled=false");
    }

    @Test
    void ifTheServerRefusesTheCopyStaysOn() throws Exception {
        imported("limit", "queuejob", "import pbs");
        swap.toHosted(List.of("limit"), FITNESS);
        server.gate = _ -> {
            throw new PbsClient.Refused(15007, "Unauthorized Request ");
        };
        assertThatThrownBy(() -> swap.toNative(List.of())).hasMessageContaining("refused to switch hook limit");
        assertThat(hooks.resolve("limit.py")).content().doesNotContain("enabled=false");
        assertThat(forwarded()).containsExactly("queuejob");
    }
}
