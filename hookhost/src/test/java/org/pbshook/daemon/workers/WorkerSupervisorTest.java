package org.pbshook.daemon.workers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.pbshook.daemon.workers.WorkerLifecycle.State;
import org.pbshook.model.Event;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.CacheHints;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;
import org.pbshook.testing.Hooks;

/** The supervisor's states, with fake workers, a clock that the test sets, and starts that the test completes. */
class WorkerSupervisorTest {
    private static final Duration ALARM = Duration.ofSeconds(30);
    private static final Set<Script.Language> PYTHON = Set.of(Script.Language.PYTHON);
    private static final WorkerLaunch ANSWERING = new WorkerLaunch(Path.of("work"), Map.of(), 256, false);

    private final List<FakeWorker> workers = new ArrayList<>();
    private final Queue<Runnable> pendingSteps = new ArrayDeque<>();
    private final AtomicLong restarts = new AtomicLong();
    private Duration now = Duration.ZERO;
    private boolean startsFail;
    private WorkerLifecycle lifecycle;
    private WorkerSupervisor supervisor;

    private void launch(WorkerLaunch launch) {
        lifecycle = new WorkerLifecycle(launch, this::startWorker, pendingSteps::add, () -> now.toNanos(), restarts);
        supervisor = new WorkerSupervisor(lifecycle);
    }

    private void serve() {
        launch(ANSWERING);
        completeStarts();
    }

    private Worker startWorker(WorkerLaunch launch) throws IOException {
        if (startsFail) {
            throw new IOException("no memory");
        }
        workers.add(new FakeWorker());
        return workers.getLast();
    }

    private void completeStarts() {
        while (!pendingSteps.isEmpty()) {
            pendingSteps.remove().run();
        }
    }

    private void maintain() {
        supervisor.maintain();
        completeStarts();
    }

    private Outcome runHook() {
        return runHook(supervisor);
    }

    private static Outcome runHook(Runner runner) {
        Invocation invocation = new Invocation(Event.periodic(), List.of(), false, null, HostCalls.NONE);
        return runner.run(Hooks.with("h", "event=queuejob").script(), Library.NONE, ALARM, invocation);
    }

    private List<FakeWorker> alive() {
        return workers.stream().filter(FakeWorker::isAlive).toList();
    }

    @Test
    void aWorkerStartsAndThenServesWithoutASpare() {
        launch(ANSWERING);
        assertThat(lifecycle.state()).isEqualTo(State.STARTING);
        completeStarts();
        maintain();
        assertThat(lifecycle.state()).isEqualTo(State.SERVING);
        assertThat(runHook().verdict()).isEqualTo(new Verdict.Accepted());
        assertThat(workers)
                .singleElement()
                .satisfies(worker -> assertThat(worker.alarms).containsExactly(ALARM));
    }

    @Test
    void aHookFailsAtOnceIfNoWorkerHasStartedInTime() {
        launch(ANSWERING);
        now = WorkerLifecycle.READY_TIMEOUT;
        assertThat(runHook().failedBy(Verdict.Cause.NO_WORKER)).isTrue();
    }

    @Test
    void aLostWorkerIsReplacedByOneWithTheSameCache() throws IOException {
        serve();
        supervisor.keepCached(new CacheHints(Set.of(ObjectKind.JOB), Set.of()), true);
        workers.getFirst().alive = false;
        assertThat(lifecycle.state()).isEqualTo(State.LOST);
        maintain();
        assertThat(lifecycle.state()).isEqualTo(State.SERVING);
        assertThat(alive())
                .singleElement()
                .satisfies(worker -> assertThat(worker.cached).containsExactly(ObjectKind.JOB));
        assertThat(restarts).hasValue(1);
    }

    @Test
    void afterALossASpareTakesOverFromTheNextLostWorker() {
        serve();
        workers.getFirst().alive = false;
        maintain();
        maintain();
        assertThat(alive()).hasSize(2);
        workers.get(1).alive = false;
        maintain();
        runHook();
        assertThat(workers).hasSize(3);
        assertThat(workers.getLast().alarms).hasSize(1);
    }

    @Test
    void theSpareIsStoppedAnHourAfterTheLastLoss() {
        serve();
        workers.getFirst().alive = false;
        maintain();
        now = WorkerLifecycle.SPARE_TIME.minusSeconds(1);
        maintain();
        assertThat(alive()).hasSize(2);
        now = WorkerLifecycle.SPARE_TIME;
        maintain();
        assertThat(alive()).containsExactly(workers.get(1));
    }

    @Test
    void aFailedStartIsRetriedOnlyWhenAWorkerIsNeeded() {
        startsFail = true;
        serve();
        startsFail = false;
        maintain();
        assertThat(lifecycle.state()).isEqualTo(State.START_FAILED);
        lifecycle.activeWorker();
        completeStarts();
        assertThat(lifecycle.state()).isEqualTo(State.SERVING);
    }

    @Test
    void anUnfitWorkerServesUntilItsSuccessorHasStarted() {
        serve();
        workers.getFirst().leftovers = Optional.of("threads that keep computing");
        supervisor.maintain();
        assertThat(lifecycle.state()).isEqualTo(State.AWAITING_SUCCESSOR);
        runHook();
        assertThat(workers.getFirst().alarms).hasSize(1);
        completeStarts();
        assertThat(lifecycle.state()).isEqualTo(State.RECYCLE_DUE);
        maintain();
        assertThat(alive()).containsExactly(workers.get(1));
        assertThat(restarts).hasValue(0);
    }

    @Test
    void aWorkerIsKeptIfItsSuccessorDoesNotStart() {
        serve();
        startsFail = true;
        workers.getFirst().leftovers = Optional.of("threads that keep computing");
        maintain();
        runHook();
        maintain();
        assertThat(lifecycle.state()).isEqualTo(State.SERVING);
        assertThat(alive()).containsExactly(workers.getFirst());
    }

    @Test
    void theSuccessorOfAWorkerWithLeftoversSkipsItsWarmUp() {
        serve();
        supervisor.setLanguages(PYTHON);
        workers.getFirst().leftovers = Optional.of("threads that keep computing");
        maintain();
        maintain();
        assertThat(alive()).containsExactly(workers.get(1));
        assertThat(workers.get(1).warmUpRuns).isEqualTo(1);
    }

    @Test
    void theThreadsOfALongRunAreNotLeftovers() {
        serve();
        FakeWorker worker = workers.getFirst();
        worker.duringHook = () -> {
            now = now.plusSeconds(5);
            worker.leftovers = Optional.of("threads that keep computing");
            maintain();
        };
        runHook();
        assertThat(lifecycle.state()).isEqualTo(State.SERVING);
    }

    @Test
    void aBackgroundWorkerIsRecycledWithoutASpare() {
        launch(ANSWERING.inBackground());
        completeStarts();
        workers.getFirst().leftovers = Optional.of("threads that keep computing");
        supervisor.maintain();
        assertThat(lifecycle.state()).isEqualTo(State.STARTING);
        completeStarts();
        maintain();
        assertThat(alive()).containsExactly(workers.get(1));
    }

    @Test
    void aPooledRunTakesAWorkerThatBecomesFreeBeforeTheNewOneHasStarted() throws Exception {
        CountDownLatch twoLaunched = new CountDownLatch(2);
        WorkerPool pool = new WorkerPool(() -> {
            launch(ANSWERING.inBackground());
            twoLaunched.countDown();
            return supervisor;
        });
        pool.maintain(true);
        completeStarts();
        FutureTask<Outcome> overlapping = new FutureTask<>(() -> runHook(pool));
        workers.getFirst().duringHook = () -> {
            if (twoLaunched.getCount() > 0) {
                Thread.ofPlatform().daemon().start(overlapping);
                assertThatNoException().isThrownBy(twoLaunched::await);
            }
        };
        runHook(pool);
        assertThat(overlapping.get(1, TimeUnit.MINUTES).verdict()).isEqualTo(new Verdict.Accepted());
        assertThat(workers)
                .singleElement()
                .satisfies(worker -> assertThat(worker.alarms).hasSize(2));
    }

    @Test
    void anySequenceOfFaultsEndsInServiceAndLeaksNoWorker() {
        Random random = new Random(14);
        for (int round = 0; round < 100; round++) {
            launch(random.nextInt(4) == 0 ? ANSWERING.inBackground() : ANSWERING);
            for (int step = 0; step < 40; step++) {
                List<FakeWorker> alive = alive();
                switch (random.nextInt(8)) {
                    case 0 -> alive.stream().skip(random.nextInt(2)).limit(1).forEach(FakeWorker::close);
                    case 1 -> alive.stream().limit(1).forEach(worker -> worker.leftovers = Optional.of("threads"));
                    case 2 -> supervisor.setLanguages(Set.of());
                    case 3 -> now = now.plusMinutes(random.nextInt(90));
                    case 4 -> startsFail = random.nextInt(4) == 0;
                    case 5 -> completeStarts();
                    default -> supervisor.maintain();
                }
            }
            startsFail = false;
            completeStarts();
            lifecycle.activeWorker();
            completeStarts();
            assertThat(alive()).hasSizeBetween(1, 2).contains((FakeWorker)
                    lifecycle.activeWorker().resultNow());
            supervisor.maintain();
            supervisor.close();
            completeStarts();
            assertThat(alive()).isEmpty();
            workers.clear();
        }
    }
}
