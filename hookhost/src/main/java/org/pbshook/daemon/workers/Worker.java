package org.pbshook.daemon.workers;

import java.io.IOException;
import java.util.Optional;
import org.pbshook.protocol.CacheHints;
import org.pbshook.protocol.CacheReport;
import org.pbshook.script.CompileError;
import org.pbshook.script.Script;

/** A worker as its supervisor sees it. It does one thing at a time. */
interface Worker extends AutoCloseable {
    /** Starts a worker, and returns once the worker has connected. */
    @FunctionalInterface
    interface Factory {
        Worker start(WorkerLaunch launch) throws IOException;
    }

    /** @param startNanos from when the first hook's alarm counts */
    RunningChain start(ChainRequest request, long startNanos);

    boolean isAlive();

    Optional<CompileError> check(Script script) throws IOException;

    /**
     * Has the worker keep these kinds of object in its cluster cache.
     *
     * @param awaitLoad whether to wait until they are loaded, which is safe only while the server cannot be waiting for
     *     the daemon
     */
    void keepCached(CacheHints hints, boolean awaitLoad) throws IOException;

    CacheReport cacheReport() throws IOException;

    /** Describes the threads and processes that hooks have left in the worker, if there are too many. */
    Optional<String> excessLeftovers();

    @Override
    void close();
}
