package org.pbshook.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.extension.Extensions;
import org.pbshook.files.ServerLog;
import org.pbshook.hooks.HookSet;
import org.pbshook.hooks.Library;
import org.pbshook.model.Cluster;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.pbs.FakeBatch;
import org.pbshook.pbs.Forwarder;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.testing.Await;
import org.pbshook.testing.Hooks;

class ForwarderSessionTest {
    @Test
    void anEventThatIsStuckBeyondItsAlarmGivesNoSignOfLife(@TempDir Path home) throws Exception {
        FakeBatch server = new FakeBatch(home);
        HookSet hooks = new HookSet(List.of(Hooks.with("h", "event=queuejob alarm=1")), Library.NONE, List.of());
        Registrar registrar = new Registrar(new Forwarder(server, server.conf), home.resolve("policy.json"));
        registrar.publish(hooks);
        CompletableFuture<Outcome> stuck = new CompletableFuture<>();
        Journal journal = new Journal(new ServerLog(server.conf, "head"), mock(Cluster.class));
        var services = new ForwarderSession.Services(
                () -> hooks,
                (_, _, _, _) -> stuck.join(),
                new Extensions(),
                new LiveFacts(server.conf),
                journal,
                registrar);
        StateDirectory state = new StateDirectory(Files.createDirectory(home.resolve("pbshook")));

        try (journal;
                FakeServer forwarder = new FakeServer(home);
                Reception reception = new Reception(state, services, () -> null)) {
            reception.listen();
            try {
                assertThat(forwarder.submit("x").get("log").toString()).contains("the daemon is silent");
                assertThat(reception.isStuck()).isTrue();
            } finally {
                stuck.complete(Outcome.failed(Verdict.Cause.ALARM, ""));
            }
            Await.until(() -> assertThat(reception.isStuck()).isFalse());
        }
    }
}
