package org.pbshook.daemon.answer;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.forwarder.ForwarderSettings;
import org.pbshook.hook.HookSet;
import org.pbshook.pbs.FakePbsClient;
import org.pbshook.pbs.NativeHook;
import org.pbshook.protocol.ForwarderState;
import org.pbshook.script.Library;
import org.pbshook.testing.Await;
import org.pbshook.testing.Hooks;

class ForwarderRegistrarTest {
    @TempDir
    Path home;

    private FakePbsClient server;
    private ForwarderRegistrar registrar;

    @BeforeEach
    void start() throws IOException {
        server = new FakePbsClient(home);
        registrar = new ForwarderRegistrar(new Forwarder(server, server.conf), home.resolve("policy.json"));
    }

    private void install() throws IOException {
        new Forwarder(server, server.conf).install(ForwarderSettings.read(home.resolve("none")), Optional.empty());
    }

    private HookSet serve(String events) throws IOException {
        HookSet hooks = new HookSet(List.of(Hooks.with("h", "event=" + events)), Library.NONE, List.of());
        registrar.writeFallback(ForwarderSettings.of(hooks));
        registrar.register();
        return hooks;
    }

    @Test
    void theSummarySaysWhatKeepsEventsAway() throws Exception {
        serve("queuejob");
        assertThat(registrar.status().summary()).startsWith("not installed");
        install();
        serve("runjob");
        assertThat(registrar.status().state()).isEqualTo(ForwarderState.INSTALLED);
        assertThat(registrar.status().events()).containsExactly("resvsub", "runjob");
        Path script = Forwarder.storedFile(server.conf, Forwarder.NAME, "PY");
        Files.writeString(script, "# pbshook's forwarder, older");
        serve("queuejob");
        assertThat(registrar.status().summary()).startsWith("from another version");
        NativeHook.set(server, Forwarder.NAME, "enabled", "false");
        serve("runjob");
        assertThat(registrar.status().summary()).startsWith("switched off");
        Files.writeString(script, "import pbs");
        serve("queuejob");
        assertThat(registrar.status().summary()).startsWith("not in force").contains("not ours");
    }

    @Test
    void aChangeWhileTheServerIsDownIsRegisteredWhenItReturns() throws Exception {
        install();
        serve("queuejob");
        server.down = true;
        serve("queuejob,runjob");
        assertThat(registrar.status().summary()).contains("cannot connect");
        assertThat(registrar.status().events()).containsExactly("queuejob");
        assertThat(ForwarderSettings.read(home.resolve("policy.json")).onError())
                .containsOnlyKeys("queuejob", "runjob");
        server.down = false;
        Await.until(() -> {
            registrar.register();
            assertThat(server.hook(Forwarder.NAME).events()).containsExactly("queuejob", "resvsub", "runjob");
        });
        assertThat(registrar.status().state()).isEqualTo(ForwarderState.INSTALLED);
    }

    @Test
    void aHookWhoseEventTheServerLacksIsAProblemUnlessTheAccountingLogStandsIn() throws IOException {
        server.events.removeAll(List.of("jobobit", "management"));
        install();
        assertThat(registrar.needsAccountingLog()).isEmpty();
        assertThat(registrar.problems(serve("jobobit,management")))
                .singleElement()
                .asString()
                .contains("h.py", "cannot run for management");
        assertThat(registrar.needsAccountingLog()).contains(true);
    }
}
