package org.pbshook.daemon.workers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.Verdict;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/** A real worker with the Graal compiler. */
class CompilingWorkerTest {
    @Test
    void anAlarmInCompiledCodeNeverFailsTheNextHook(@TempDir Path directory) throws IOException {
        Script spinning = script("spinning", "while True: pass");
        Script next = script("next", "import time\ntime.sleep(0.02)");
        Path conf = Files.writeString(
                directory.resolve("pbs.conf"), "PBS_SERVER=head\nPBS_HOME=%1$s\nPBS_EXEC=%1$s\n".formatted(directory));
        WorkerLaunch launch = new WorkerLaunch(directory, Map.of("PBS_CONF_FILE", conf.toString()), 512, false);
        Cluster cluster = mock(Cluster.class);
        when(cluster.facts()).thenReturn(new ServerFacts(Map.of(), "head", ResourceTable.BUILT_IN));
        Invocation invocation = new Invocation(Event.periodic(), List.of(), false, cluster, HostCalls.NONE);
        try (WorkerSupervisor worker = new WorkerSupervisor(launch, new AtomicLong())) {
            worker.awaitReady();
            Script runtime = new Script(
                    "runtime",
                    Script.Language.JAVASCRIPT,
                    "/runtime.js",
                    "pbs.event().reject(Java.type('com.oracle.truffle.api.Truffle').getRuntime().getName())",
                    0,
                    null);
            assertThat(worker.run(runtime, Library.NONE, Duration.ofMinutes(1), invocation)
                            .verdict()
                            .toString())
                    .contains("GraalVM");
            for (int i = 0; i < 30; i++) {
                assertThat(worker.run(spinning, Library.NONE, Duration.ofMillis(150), invocation))
                        .matches(outcome -> outcome.failedBy(Verdict.Cause.ALARM));
                assertThat(worker.run(next, Library.NONE, Duration.ofMinutes(1), invocation)
                                .verdict())
                        .isEqualTo(new Verdict.Accepted());
            }
        }
    }

    private static Script script(String name, String source) {
        return new Script(name, Script.Language.PYTHON, "/" + name + ".py", source, 0, null);
    }
}
