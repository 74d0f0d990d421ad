package org.pbshook.forwarder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.accounting.ForgeryGuard;
import org.pbshook.hook.HookSet;
import org.pbshook.model.ClusterException;
import org.pbshook.pbs.FakePbsClient;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.PbsClient;
import org.pbshook.script.Library;
import org.pbshook.testing.Hooks;

/** The forwarder's registration. */
class ForwarderTest {
    private FakePbsClient server;
    private Forwarder forwarder;

    @BeforeEach
    void start(@TempDir Path home) throws IOException {
        server = new FakePbsClient(home);
        forwarder = new Forwarder(server, server.conf);
    }

    private static ForwarderSettings wanting(String... events) {
        return ForwarderSettings.of(new HookSet(
                Arrays.stream(events)
                        .map(event -> Hooks.with(event, "event=" + event))
                        .toList(),
                Library.NONE,
                List.of()));
    }

    private NativeHook hook() {
        return server.hook(Forwarder.NAME);
    }

    @Test
    void installingCreatesItWithItsScriptEventsAlarmAndOrder() throws IOException {
        ForwarderSettings settings = wanting("queuejob", "runjob");
        assertThat(forwarder.register(settings)).isEmpty();
        assertThat(forwarder.install(settings, Optional.of(7)).unknownEvents()).isEmpty();
        assertThat(hook().events()).containsExactly("queuejob", "resvsub", "runjob");
        assertThat(hook().number("alarm")).isEqualTo(settings.alarm());
        assertThat(hook().number("order")).isEqualTo(7);
        assertThat(forwarder.isCurrent()).isTrue();
        assertThat(forwarder.uninstall()).isTrue();
        assertThat(NativeHook.list(server)).isEmpty();
        assertThat(forwarder.uninstall()).isFalse();
    }

    @Test
    void onlyDifferencesAreWrittenAndAWantedEventIsNeverDropped() throws IOException {
        forwarder.install(wanting("queuejob", "runjob"), Optional.empty());
        server.takeChanges();
        forwarder.register(wanting("queuejob", "runjob"));
        assertThat(server.takeChanges()).isEmpty();
        forwarder.register(wanting("queuejob", "movejob"));
        assertThat(server.takeChanges()).isNotEmpty().allMatch(change -> change.contains("queuejob"));
        assertThat(hook().events()).containsExactly("queuejob", "movejob");
        forwarder.register(wanting());
        assertThat(hook().events()).isEmpty();
    }

    @Test
    void installingAgainReplacesAnOldScriptAndKeepsTheSwitchAndOrder() throws Exception {
        forwarder.install(wanting("queuejob"), Optional.of(7));
        NativeHook.set(server, Forwarder.NAME, "enabled", "false");
        Files.writeString(Forwarder.storedFile(server.conf, Forwarder.NAME, "PY"), "# pbshook's forwarder, older");
        assertThat(forwarder.isCurrent()).isFalse();
        forwarder.install(wanting("queuejob"), Optional.empty());
        assertThat(forwarder.isCurrent()).isTrue();
        assertThat(hook().attributes()).containsEntry("enabled", "false").containsEntry("order", "7");
    }

    @Test
    void anEventThatTheServerLacksIsNamedAndTheOthersAreRegistered() throws IOException {
        server.events.remove("modifyvnode");
        assertThat(forwarder
                        .install(wanting("modifyvnode", "queuejob", "runjob"), Optional.empty())
                        .unknownEvents())
                .containsExactly("modifyvnode");
        assertThat(hook().events()).containsExactly("queuejob", "resvsub", "runjob");
    }

    @Test
    void withoutJobobitTheAccountingLogIsGuarded() throws IOException {
        server.events.remove("jobobit");
        Forwarder.Registration done = forwarder.install(wanting("jobobit"), Optional.empty());
        assertThat(done.lacksJobobit()).isTrue();
        assertThat(done.unknownEvents()).isEmpty();
        assertThat(hook().events())
                .containsExactlyInAnyOrderElementsOf(
                        ForgeryGuard.EVENTS.stream().map(Object::toString).toList());
    }

    @Test
    void aForeignHookOfTheSameNameIsLeftAlone() throws Exception {
        server.manage("CREATE", "HOOK", Forwarder.NAME, List.of());
        Path script = Files.writeString(Forwarder.storedFile(server.conf, Forwarder.NAME, "PY"), "import pbs");
        server.takeChanges();
        assertThatThrownBy(() -> forwarder.install(wanting("queuejob"), Optional.of(2)))
                .hasMessageContaining("not ours");
        assertThatThrownBy(() -> forwarder.register(wanting("queuejob"))).hasMessageContaining("not ours");
        assertThatThrownBy(forwarder::uninstall).hasMessageContaining("not ours");
        assertThat(server.takeChanges()).isEmpty();
        assertThat(script).hasContent("import pbs");
    }

    @Test
    void anotherRefusalIsNotTakenForAMissingEvent() throws IOException {
        forwarder.install(wanting("queuejob"), Optional.empty());
        server.gate = _ -> {
            throw new PbsClient.Refused(15007, "Unauthorized Request ");
        };
        assertThatThrownBy(() -> forwarder.register(wanting("queuejob", "runjob")))
                .isInstanceOf(ClusterException.class)
                .hasMessageContaining("Unauthorized");
        server.gate = _ -> {};
        forwarder.register(wanting("queuejob", "runjob"));
        assertThat(hook().events()).containsExactly("queuejob", "resvsub", "runjob");
    }
}
