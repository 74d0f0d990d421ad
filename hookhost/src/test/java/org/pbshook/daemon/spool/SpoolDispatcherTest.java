package org.pbshook.daemon.spool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.reset;
import static org.mockito.Mockito.when;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.files.AtomicFiles;
import org.pbshook.files.PbsConf;
import org.pbshook.files.ServerLog;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.testing.Await;
import org.pbshook.testing.Hooks;

class SpoolDispatcherTest {
    private static final Outcome ACCEPTED = new Outcome(new Verdict.Accepted(), List.of(), List.of(), "", false);

    private static final Duration SOON = Duration.ofMillis(1);
    private static final Duration NEVER = Duration.ofDays(1);

    private final Cluster cluster = mock(Cluster.class);
    /** Each run's key, with a mark if it was a redelivery. */
    private final List<String> oddRuns = new CopyOnWriteArrayList<>();

    private final List<String> laterRuns = new CopyOnWriteArrayList<>();
    private BackgroundTasks tasks = new BackgroundTasks();
    private RetryQueue.Delays delays = new RetryQueue.Delays(SOON, SOON, NEVER, NEVER);
    private volatile HookSet hooks;
    private SpoolDispatcher dispatcher;

    @TempDir
    Path home;

    private Path directory;

    @BeforeEach
    void prepare() {
        directory = new StateDirectory(home).spool();
        edit("");
    }

    private void edit(String settings) {
        hooks = new HookSet(
                List.of(
                        Hooks.with("odd", "event=jobobit on_error=accept " + settings),
                        Hooks.with("later", "event=jobobit order=2")),
                Library.NONE,
                List.of());
    }

    @AfterEach
    void stop() throws InterruptedException {
        tasks.end();
        tasks.awaitEnd(Deadline.after(Duration.ofHours(1)));
    }

    /** Spools events for two hooks, of which the second always accepts. */
    private void start(Function<Invocation, Outcome> first, String... keys) throws Exception {
        for (String key : keys) {
            new SpoolWriter(directory).append(new Event(EventType.JOBOBIT, "", "", Map.of(), null, key), false, 0);
        }
        Runner runner = (script, _, _, invocation) -> {
            boolean isOdd = script.name().equals("odd");
            (isOdd ? oddRuns : laterRuns).add(invocation.event().key() + (invocation.redelivery() ? "'" : ""));
            return isOdd ? first.apply(invocation) : ACCEPTED;
        };
        DecisionPublisher publisher =
                new DecisionPublisher(new ServerLog(new PbsConf(Map.of("PBS_LOCALLOG", "0")), "head"), cluster);
        tasks = new BackgroundTasks();
        dispatcher = SpoolDispatcher.start(
                directory,
                new SpoolDispatcher.Services(() -> hooks, runner, new HostFunctions(), cluster, publisher),
                tasks,
                delays);
    }

    @Test
    void aRetryQueueThatIsUnreadableAtTheStartIsReportedAndThenDelivered() throws Exception {
        Path queue = RetryQueue.directory(directory, "odd");
        Path segment = Files.createDirectories(queue.resolve(SpoolSegments.name(1)));
        start(_ -> ACCEPTED);
        Await.until(() ->
                assertThat(dispatcher.problems()).singleElement().asString().contains("hook odd has been stuck"));

        Path readable = home.resolve("readable");
        new SpoolWriter(readable).append(new Event(EventType.JOBOBIT, "", "", Map.of(), null, "a"), false, 0);
        Files.move(readable.resolve(SpoolSegments.name(1)), queue.resolve(SpoolSegments.name(2)));
        Files.delete(segment);
        Await.until(() -> assertThat(oddRuns).containsExactly("a"));
    }

    private void awaitBacklog(long count) throws Exception {
        Await.until(() -> {
            assertThat(new SpoolCounter(directory).count()).isZero();
            assertThat(new Backlog(new StateDirectory(home)).count()).isEqualTo(count);
        });
    }

    @Test
    void anExceptionCostsThatHookTheEvent() throws Exception {
        start(_ -> Outcome.failed(Verdict.Cause.EXCEPTION, "x"), "a");
        awaitBacklog(0);
        assertThat(oddRuns).containsExactly("a");
        assertThat(laterRuns).containsExactly("a");
    }

    @ParameterizedTest
    @EnumSource(names = {"ALARM", "CRASH"})
    void anEventThatKeepsAbortingItsHookIsPostponedUntilAnEdit(Verdict.Cause cause) throws Exception {
        AtomicBoolean mended = new AtomicBoolean();
        start(
                run -> run.event().key().equals("c") || mended.get() ? ACCEPTED : Outcome.failed(cause, "x"),
                "a",
                "b",
                "c");
        Await.until(() -> assertThat(oddRuns).containsExactly("a", "a'", "a'", "b", "b'", "b'", "c"));
        awaitBacklog(2);
        assertThat(laterRuns).containsExactly("a", "b", "c");
        assertThat(dispatcher.problems())
                .singleElement()
                .asString()
                .contains("hook odd has had 2 events postponed", "raise its alarm");
        assertThat(Backlog.hasPostponed(new StateDirectory(home), "odd")).isTrue();

        mended.set(true);
        edit("alarm=99");
        awaitBacklog(0);
        assertThat(oddRuns).hasSize(9).endsWith("c", "a'", "b'");
        Await.until(() -> assertThat(dispatcher.problems()).isEmpty());
    }

    @Test
    void aPostponedEventComesBackByItself() throws Exception {
        delays = new RetryQueue.Delays(SOON, SOON, SOON, SOON);
        start(_ -> oddRuns.size() < 6 ? Outcome.failed(Verdict.Cause.ALARM, "x") : ACCEPTED, "a");
        Await.until(() -> assertThat(oddRuns).hasSize(6));
        awaitBacklog(0);
        Await.until(() -> assertThat(dispatcher.problems()).isEmpty());
    }

    @Test
    void anOutageDelaysOnlyItsHookWhichIsNotRunAgainAtOnce() throws Exception {
        delays = new RetryQueue.Delays(NEVER, NEVER, NEVER, NEVER);
        when(cluster.find(any(), any())).thenThrow(ClusterException.outage("the server is down", new IOException()));
        start(this::askServer, "a", "b", "c");
        awaitBacklog(3);
        assertThat(oddRuns).containsExactly("a");
        assertThat(laterRuns).containsExactly("a", "b", "c");
        assertThat(dispatcher.problems())
                .singleElement()
                .asString()
                .matches(
                        "odd.py: hook odd has been stuck since 20\\S+ \\S+ with 3 events waiting.*: the server is down");

        stop();
        reset(cluster);
        start(this::askServer);
        awaitBacklog(0);
        assertThat(oddRuns).containsExactly("a", "a'", "b", "c");
        assertThat(dispatcher.problems()).isEmpty();
    }

    @Test
    void anOutageOfAnyLengthKeepsTheOrder() throws Exception {
        start(
                _ -> {
                    if (oddRuns.size() <= 5) {
                        throw new IllegalStateException("a fault of the daemon's");
                    }
                    return ACCEPTED;
                },
                "a",
                "b");
        Await.until(() -> assertThat(oddRuns).containsExactly("a", "a'", "a'", "a'", "a'", "a'", "b"));
        Await.until(() -> assertThat(dispatcher.problems()).isEmpty());
    }

    @Test
    void aSpoolThatCannotBeReadIsReportedUntilItCan() throws Exception {
        Path segment = Files.createDirectories(directory).resolve(SpoolSegments.name(1));
        Files.writeString(segment, "\n{\"version\": 2}\n");
        start(_ -> ACCEPTED, "a");
        Await.until(() -> assertThat(dispatcher.problems().toString()).contains("2 events waiting", "newer forwarder"));
        AtomicFiles.write(
                segment,
                Files.readString(segment).replace("{\"version\": 2}", "").getBytes(UTF_8));
        Await.until(() -> assertThat(laterRuns).containsExactly("a"));
        Await.until(() -> assertThat(dispatcher.problems()).isEmpty());
    }

    @Test
    void aSpoolOfTheFirstReleaseGoesOnWhereItStood() throws Exception {
        Path recorded = Path.of("src/test/resources/recorded/version-1.spool");
        try (Stream<Path> files = Files.walk(recorded)) {
            for (Path file : files.toList()) {
                Files.copy(file, directory.resolve(recorded.relativize(file)));
            }
        }
        start(_ -> ACCEPTED);
        awaitBacklog(0);
        assertThat(oddRuns).containsExactly("a'", "b", "c");
        assertThat(laterRuns).containsExactly("b'", "c");
    }

    @Test
    void deletingARetryQueueGivesItsEventsUp() throws Exception {
        delays = new RetryQueue.Delays(NEVER, NEVER, NEVER, NEVER);
        start(_ -> Outcome.failed(Verdict.Cause.ALARM, "x"), "a", "b");
        awaitBacklog(2);
        Files.move(RetryQueue.directory(directory, "odd"), home.resolve("given up"));
        edit("alarm=99");
        Await.until(() -> assertThat(dispatcher.problems()).isEmpty());
        assertThat(oddRuns).containsExactly("a");
    }

    /** Hides any failure, as a hook with a bare "except" would. */
    private Outcome askServer(Invocation invocation) {
        try {
            invocation.cluster().find(ObjectKind.QUEUE, "workq");
            return ACCEPTED;
        } catch (ClusterException _) {
            return new Outcome(new Verdict.Rejected("no"), List.of(), List.of(), "", false);
        }
    }

    @Test
    void aStuckHookHoldsUpNoOtherAndCatchesUpInOrderAfterARestart() throws Exception {
        CompletableFuture<Outcome> stuck = new CompletableFuture<>();
        start(run -> run.redelivery() ? stuck.join() : Outcome.failed(Verdict.Cause.ALARM, "x"), "a", "b", "c");
        awaitBacklog(3);
        Await.until(() -> assertThat(oddRuns).containsExactly("a", "a'"));
        assertThat(laterRuns).containsExactly("a", "b", "c");

        tasks.end();
        stuck.complete(ACCEPTED);
        stop();
        start(_ -> ACCEPTED, "d");
        awaitBacklog(0);
        assertThat(oddRuns).containsExactly("a", "a'", "b", "c", "d");
    }

    @Test
    void aHookThatCouldNotReachTheServerRunsAgainEvenIfItHidThat() throws Exception {
        when(cluster.find(any(), any()))
                .thenThrow(ClusterException.outage("down", new IOException()))
                .thenReturn(Optional.empty());
        start(this::askServer, "a");
        awaitBacklog(0);
        assertThat(oddRuns).containsExactly("a", "a'");
    }
}
