package org.pbshook.interpreter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.pbshook.interpreter.ScriptFixture.changes;
import static org.pbshook.interpreter.ScriptFixture.logged;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;

/** The threads of Python hooks, and their waits. */
class ThreadsTest {
    private final ScriptFixture fixture = new ScriptFixture();

    @TempDir
    Path directory;

    @Test
    void aHooksThreadsWorkForItsRun() {
        Outcome outcome = fixture.python("""
                import pbs, threading
                def start(work):
                    thread = threading.Thread(target=work)
                    thread.start()
                    thread.join()
                def inner():
                    pbs.event().job.Priority = 7
                    pbs.logmsg(pbs.LOG_DEBUG, pbs.server().queue("gpu").name)
                    print("printed")
                start(lambda: start(inner))
                """);
        assertThat(changes(outcome)).containsExactly("Priority=7");
        assertThat(logged(outcome)).containsExactly("gpu");
        assertThat(outcome.output()).isEqualTo("printed\n");
    }

    @Test
    void aThreadThatIsLeftBehindCannotReachALaterRun() {
        fixture.library(directory, "shared.py", "import threading\ngo = threading.Event()\nresults = []");
        logged(fixture.python("""
                import pbs, pbshook, shared, threading
                old = pbs.event()
                job = old.job
                def late():
                    shared.go.wait()
                    print("printed")
                    for attempt in (
                        lambda: pbs.event().job.Job_Name,
                        lambda: old.requestor,
                        lambda: old.reject("late"),
                        lambda: setattr(job, "Priority", 9),
                        lambda: job.Variable_List,
                        lambda: pbs.logmsg(pbs.LOG_DEBUG, "late"),
                        lambda: pbs.logjobmsg("1", "late"),
                        lambda: list(pbs.server().jobs()),
                        lambda: pbs.server().scheduler_restart_cycle(),
                        lambda: pbshook.state.set("key", 1),
                        pbshook.config,
                    ):
                        try:
                            shared.results.append(attempt())
                        except AssertionError as error:
                            shared.results.append(str(error))
                    raise ValueError("late")
                shared.thread = threading.Thread(target=late)
                shared.thread.start()
                """));
        Outcome later = fixture.python("""
                import pbs, shared
                pbs.event().job.Job_Name
                shared.go.set()
                shared.thread.join()
                for result in shared.results:
                    pbs.logmsg(pbs.LOG_DEBUG, str(result))
                """);
        assertThat(logged(later))
                .hasSize(11)
                .containsOnly("Event not found: this thread was started for a hook that has ended");
        assertThat(later.verdict()).isEqualTo(new Verdict.Accepted());
        assertThat(later.changes()).isEmpty();
        assertThat(later.output()).isEmpty();
    }

    @Test
    void aKeptPoolRunsEachTaskForTheRunThatSubmittedIt() {
        fixture.library(directory, "kept.py", """
                import concurrent.futures, threading
                pool = concurrent.futures.ThreadPoolExecutor(1)
                go = threading.Event()
                """);
        logged(fixture.python("""
                import kept, pbs
                kept.left = kept.pool.submit(lambda: (kept.go.wait(), pbs.logmsg(pbs.LOG_DEBUG, "first")))
                """));
        assertThat(logged(fixture.python("""
                        import kept, pbs
                        kept.go.set()
                        kept.pool.submit(lambda: pbs.logmsg(pbs.LOG_DEBUG, pbs.event().requestor)).result()
                        pbs.logmsg(pbs.LOG_DEBUG, type(kept.left.exception()).__name__)
                        kept.pool.shutdown()
                        """))).containsExactly("alice", "AssertionError");
    }

    /** A sleep that was rounded up to the next second would take ten minutes here, and meet the alarm. */
    @Test
    void sleepTakesIntegersAsCPythonDoes() {
        assertThat(logged(fixture.python("""
                        import decimal, pbs, time
                        for zero in (0, False, pbs.duration(0)) * 200:
                            time.sleep(zero)
                        for bad in (-1, -0.5, float("nan"), 2**70, 1e300, "1", None, decimal.Decimal(0)):
                            try:
                                time.sleep(bad)
                            except Exception as error:
                                pbs.logmsg(pbs.LOG_DEBUG, type(error).__name__.removesuffix("Error"))
                        """)))
                .containsExactly("Value", "Value", "Value", "Overflow", "Overflow", "Type", "Type", "Type");
    }
}
