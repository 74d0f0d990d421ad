package org.pbshook.daemon.answer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.compare.Comparisons;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.daemon.workers.RunningChain;
import org.pbshook.files.ServerLog;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.forwarder.ForwarderSettings;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Cluster;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.pbs.FakePbsClient;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.script.Library;
import org.pbshook.testing.Await;
import org.pbshook.testing.FakeServer;
import org.pbshook.testing.Hooks;

class ForwarderSessionTest {
    @Test
    void anEventThatIsStuckBeyondItsAlarmGivesNoSignOfLife(@TempDir Path home) throws Exception {
        FakePbsClient server = new FakePbsClient(home);
        HookSet hooks = new HookSet(List.of(Hooks.with("h", "event=queuejob alarm=1")), Library.NONE, List.of());
        ForwarderRegistrar registrar =
                new ForwarderRegistrar(new Forwarder(server, server.conf), home.resolve("policy.json"));
        registrar.writeFallback(ForwarderSettings.of(hooks));
        CompletableFuture<Outcome> stuck = new CompletableFuture<>();
        DecisionPublisher publisher = new DecisionPublisher(new ServerLog(server.conf, "head"), mock(Cluster.class));
        var services = new ForwarderSession.Services(
                () -> hooks,
                _ -> _ -> new RunningChain.Result(stuck.join(), System.nanoTime(), false),
                new CircuitBreaker(MonotonicClock.SYSTEM),
                new HostFunctions(),
                new LiveFacts(server.conf),
                publisher,
                registrar,
                new Comparisons(new StateDirectory(home)));
        StateDirectory state = new StateDirectory(Files.createDirectory(home.resolve("pbshook")));

        try (publisher;
                FakeServer forwarder = new FakeServer(home);
                EventServer eventServer = new EventServer(state, services, () -> null)) {
            eventServer.listen();
            try {
                assertThat(forwarder.submit("x").get("log").toString()).contains("the daemon is silent");
                assertThat(eventServer.isStuck()).isTrue();
            } finally {
                stuck.complete(Outcome.failed(Verdict.Cause.ALARM, ""));
            }
            Await.until(() -> assertThat(eventServer.isStuck()).isFalse());
        }
    }
}
