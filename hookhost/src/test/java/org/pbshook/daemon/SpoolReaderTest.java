package org.pbshook.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.pbshook.extension.Extensions;
import org.pbshook.files.PbsConf;
import org.pbshook.files.ServerLog;
import org.pbshook.hooks.HookSet;
import org.pbshook.hooks.Library;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.runtime.Runner;
import org.pbshook.script.Invocation;
import org.pbshook.testing.Await;
import org.pbshook.testing.Hooks;

class SpoolReaderTest {
    private static final Outcome ACCEPTED = new Outcome(new Verdict.Accepted(), List.of(), List.of(), "", false);

    private final Cluster cluster = mock(Cluster.class);
    /** Each run's key, with a mark if it was a redelivery. */
    private final List<String> odd = new CopyOnWriteArrayList<>();

    private final List<String> later = new CopyOnWriteArrayList<>();
    private Chores chores = new Chores();

    @TempDir
    Path directory;

    @AfterEach
    void stop() throws InterruptedException {
        chores.end();
        chores.awaitEnd(System.nanoTime() + Long.MAX_VALUE / 2);
    }

    /** Spools events for two hooks, of which the second always accepts. */
    private void start(Function<Invocation, Outcome> first, String... keys) throws Exception {
        for (String key : keys) {
            new Spool(directory).append(new Event(EventType.JOBOBIT, "", "", Map.of(), null, key), false);
        }
        Runner runner = (script, _, _, invocation) -> {
            boolean isOdd = script.name().equals("odd");
            (isOdd ? odd : later).add(invocation.event().key() + (invocation.redelivery() ? "'" : ""));
            return isOdd ? first.apply(invocation) : ACCEPTED;
        };
        HookSet hooks = new HookSet(
                List.of(
                        Hooks.with("odd", "event=jobobit on_error=accept"),
                        Hooks.with("later", "event=jobobit order=2")),
                Library.NONE,
                List.of());
        Journal journal = new Journal(new ServerLog(new PbsConf(Map.of("PBS_LOCALLOG", "0")), "head"), cluster);
        chores = new Chores();
        SpoolReader.start(
                directory, new SpoolReader.Services(() -> hooks, runner, new Extensions(), cluster, journal), chores);
    }

    private void awaitBacklog(long count) throws Exception {
        Await.until(() -> {
            assertThat(new Spool(directory).isFinished()).isTrue();
            assertThat(new Spool(directory).backlog()).isEqualTo(count);
        });
    }

    @Test
    void anExceptionCostsThatHookTheEvent() throws Exception {
        start(_ -> Outcome.failed(Verdict.Cause.EXCEPTION, "x"), "a");
        awaitBacklog(0);
        assertThat(odd).containsExactly("a");
        assertThat(later).containsExactly("a");
    }

    @ParameterizedTest
    @EnumSource(names = {"ALARM", "CRASH"})
    void aRunThatIsCutShortIsTriedThreeTimes(Verdict.Cause cause) throws Exception {
        start(_ -> Outcome.failed(cause, "x"), "a", "b");
        awaitBacklog(0);
        assertThat(odd).containsExactly("a", "a'", "a'", "b", "b'", "b'");
        assertThat(later).containsExactly("a", "b");
    }

    @Test
    void aStuckHookHoldsUpNoOtherAndCatchesUpInOrderAfterARestart() throws Exception {
        CompletableFuture<Outcome> stuck = new CompletableFuture<>();
        start(run -> run.redelivery() ? stuck.join() : Outcome.failed(Verdict.Cause.ALARM, "x"), "a", "b", "c");
        awaitBacklog(3);
        Await.until(() -> assertThat(odd).containsExactly("a", "a'"));
        assertThat(later).containsExactly("a", "b", "c");

        chores.end();
        stuck.complete(ACCEPTED);
        stop();
        start(_ -> ACCEPTED, "d");
        awaitBacklog(0);
        assertThat(odd).containsExactly("a", "a'", "b", "c", "d");
    }

    @Test
    void aHookThatCouldNotReachTheServerRunsAgainEvenIfItHidThat() throws Exception {
        when(cluster.find(any(), any()))
                .thenThrow(new ClusterException("down", new IOException()))
                .thenReturn(Optional.empty());
        start(
                invocation -> {
                    try {
                        invocation.cluster().find(ObjectKind.QUEUE, "workq");
                    } catch (ClusterException _) {
                        // As a hook with a bare "except" would.
                    }
                    return ACCEPTED;
                },
                "a");
        awaitBacklog(0);
        assertThat(odd).containsExactly("a", "a'");
    }
}
