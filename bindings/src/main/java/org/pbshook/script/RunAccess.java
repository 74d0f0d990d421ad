package org.pbshook.script;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Deadline;

/**
 * A thread's handle on one run. A thread inherits the handle from the thread that started it, so a thread that outlives
 * its hook reaches no run at all.
 */
public final class RunAccess {
    private static final Duration UNLIMITED = Duration.ofDays(365);

    private final Thread mainThread = Thread.currentThread();
    private final Deadline deadline = Deadline.within(UNLIMITED);
    /**
     * Held during each call from the script, since a run's objects and its link to the daemon serve one thread at a
     * time.
     */
    private final Object callLock = new Object();

    private volatile @Nullable HookRun run;

    RunAccess(@Nullable HookRun run) {
        this.run = run;
    }

    /** Null once the run has ended. */
    @Nullable
    HookRun run() {
        return run;
    }

    /** Does something brief, such as writing to the log that runs share, unless the run has ended. */
    synchronized void ifRunning(Consumer<HookRun> action) {
        if (run != null) {
            action.accept(run);
        }
    }

    <T> T exclusively(Supplier<T> call) {
        synchronized (callLock) {
            return Thread.currentThread() == mainThread ? call.get() : deadline.apply(call::get);
        }
    }

    /** Ends the run, and waits for any call that another thread is still in. The run's deadline limits that wait. */
    void end() {
        synchronized (this) {
            run = null;
        }
        exclusively(() -> this);
    }
}
