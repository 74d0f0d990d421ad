package org.pbshook.daemon.workers;

import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.script.HostCalls;

/** The hooks of a {@link ChainRequest} as a worker runs them. Only the thread that started the chain may use it. */
public interface RunningChain extends AutoCloseable {
    /**
     * @param endNanos when the hook ended
     * @param continuing whether the worker has gone on with the next hook
     */
    record Result(Outcome outcome, long endNanos, boolean continuing) {
        static Result failed(Verdict.Failed failure) {
            return new Result(Outcome.failed(failure.cause(), failure.detail()), System.nanoTime(), false);
        }
    }

    /** Waits for the end of the first hook, or of the one that the last result announced, and serves it meanwhile. */
    Result next(HostCalls functions);

    /** Ends a worker that is still running hooks. */
    @Override
    default void close() {}
}
