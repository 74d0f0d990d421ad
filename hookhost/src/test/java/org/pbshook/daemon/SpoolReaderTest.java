package org.pbshook.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.extension.Extensions;
import org.pbshook.files.PbsConf;
import org.pbshook.files.ServerLog;
import org.pbshook.hooks.HookSet;
import org.pbshook.hooks.Library;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.runtime.Runner;
import org.pbshook.script.Invocation;
import org.pbshook.testing.Hooks;

class SpoolReaderTest {
    private static final Outcome ACCEPTED = new Outcome(new Verdict.Accepted(), List.of(), List.of(), "", false);

    private final Cluster cluster = mock(Cluster.class);

    @TempDir
    Path directory;

    /** Delivers one event to one hook, and returns whether each run was told that it was a redelivery. */
    private List<Boolean> deliver(Function<Invocation, Outcome> hook) throws Exception {
        Files.writeString(
                directory.resolve("1.jsonl"),
                "{\"version\":1,\"event\":{\"type\":\"jobobit\",\"objects\":{},\"key\":\"k\"}}\n");
        List<Boolean> runs = new ArrayList<>();
        Runner runner = (_, _, _, invocation) -> {
            runs.add(invocation.redelivery());
            return hook.apply(invocation);
        };
        HookSet hooks = new HookSet(List.of(Hooks.with("h", "event=jobobit")), Library.NONE, List.of());
        Journal journal = new Journal(new ServerLog(new PbsConf(Map.of("PBS_LOCALLOG", "0")), "head"), cluster);
        Spool spool = new Spool(directory);
        SpoolReader reader = new SpoolReader(directory, spool, () -> hooks, runner, new Extensions(), cluster, journal);
        reader.drain();
        reader.drain();
        assertThat(spool.backlog()).isZero();
        return runs;
    }

    @Test
    void anExceptionCostsTheEvent() throws Exception {
        assertThat(deliver(_ -> Outcome.failed(Verdict.Cause.EXCEPTION, "x"))).containsExactly(false);
    }

    @Test
    void aCrashIsTriedThreeTimes() throws Exception {
        assertThat(deliver(_ -> Outcome.failed(Verdict.Cause.CRASH, "x"))).containsExactly(false, true, true);
    }

    @Test
    void aHookThatCouldNotReachTheServerRunsAgainEvenIfItHidThat() throws Exception {
        when(cluster.find(any(), any()))
                .thenThrow(new ClusterException("down", new IOException()))
                .thenReturn(Optional.empty());
        assertThat(deliver(invocation -> {
                    try {
                        invocation.cluster().find(ObjectKind.QUEUE, "workq");
                    } catch (ClusterException _) {
                        // As a hook with a bare "except" would.
                    }
                    return ACCEPTED;
                }))
                .containsExactly(false, true);
    }
}
