package org.pbshook.daemon.workers;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.CacheHints;
import org.pbshook.protocol.CacheReport;
import org.pbshook.script.CompileError;
import org.pbshook.script.Script;

/** A worker without a process. It accepts every event, and notes what it was asked. */
final class FakeWorker implements Worker {
    final List<Duration> alarms = new ArrayList<>();
    int warmUpRuns;
    boolean alive = true;
    Set<ObjectKind> cached = Set.of();
    Optional<String> leftovers = Optional.empty();
    Runnable duringHook = () -> {};

    @Override
    public RunningChain start(ChainRequest request, long startNanos) {
        if (request.cluster() instanceof WarmUp) {
            warmUpRuns++;
        } else {
            alarms.add(request.hooks().getFirst().alarm());
            duringHook.run();
        }
        Outcome accepted = new Outcome(new Verdict.Accepted(), List.of(), List.of(), "", false);
        return _ -> new RunningChain.Result(accepted, startNanos, false);
    }

    @Override
    public boolean isAlive() {
        return alive;
    }

    @Override
    public Optional<CompileError> check(Script script) {
        return Optional.empty();
    }

    @Override
    public void keepCached(CacheHints hints, boolean awaitLoad) {
        cached = hints.kinds();
    }

    @Override
    public CacheReport cacheReport() {
        return CacheReport.NONE;
    }

    @Override
    public Optional<String> excessLeftovers() {
        return leftovers;
    }

    @Override
    public void close() {
        alive = false;
    }
}
