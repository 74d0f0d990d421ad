package org.pbshook.daemon.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.hook.HookSet;
import org.pbshook.hookdir.HookDirectory;
import org.pbshook.pbs.FakePbsClient;
import org.pbshook.script.Library;

class PolicyHealthTest {
    @TempDir
    Path home;

    @Test
    void followsTheSettingsAndLeavesAnIdleServerAlone() throws IOException {
        FakePbsClient pbs = new FakePbsClient(home);
        Path log = Files.createFile(
                Files.createDirectories(home.resolve("server_logs")).resolve("20270104"));
        Path hooks = Files.createDirectories(home.resolve("hooks"));
        Files.copy(Path.of(System.getProperty("pbshook.samples"), "route_by_size.js"), hooks.resolve("ours.js"));
        Files.writeString(hooks.resolve("ours.yaml"), "routes: [{queue: large}]");
        HookSet set = HookDirectory.read(hooks, Library.NONE, _ -> Optional.empty());
        PolicyHealth health = new PolicyHealth(pbs.conf, pbs, () -> set);
        Runnable ask = () -> {
            CompletableFuture<Void> asking = CompletableFuture.runAsync(health::refresh);
            while (!asking.isDone()) {
                assertThatCode(health::checkIfDue).doesNotThrowAnyException();
            }
        };
        health.checkIfDue();
        assertThat(health.problems())
                .singleElement()
                .asString()
                .startsWith("policy route_by_size: route_by_size names queue large");
        ask.run();

        pbs.settings("QUEUE", "large").put("queue_type", "Execution");
        ask.run();
        assertThat(health.problems())
                .as("with no sign of a change, the server is not asked")
                .hasSize(1);

        Files.writeString(log, "01/04/2027 10:00:00;0004;Server@head;Que;large;created at request of root@head\n");
        ask.run();
        assertThat(health.problems()).isEmpty();
    }
}
