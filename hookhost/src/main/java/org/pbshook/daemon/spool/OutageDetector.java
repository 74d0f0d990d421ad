package org.pbshook.daemon.spool;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.pbshook.chain.Decision;
import org.pbshook.chain.HookChain;
import org.pbshook.hook.Hook;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.OngoingFailure;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.Stopwatch;
import org.pbshook.model.Verdict;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;

/**
 * Runs spooled hooks, and detects when a worker, the server or a host function was unavailable, even if the hook hides
 * that.
 */
final class OutageDetector implements Runner {
    private static final String ADVICE = ". Fix the hook, or raise its alarm or --worker-memory.";

    private final Runner runner;
    private volatile Optional<String> outage = Optional.empty();
    /** The time that the run spent on requests which failed. */
    private volatile Duration waited = Duration.ZERO;

    OutageDetector(Runner runner) {
        this.runner = runner;
    }

    /** @param chain must run its hooks with this runner */
    DeliveryAttempt attempt(HookChain chain, Hook hook, Cluster cluster, boolean redelivery)
            throws InterruptedException {
        outage = Optional.empty();
        waited = Duration.ZERO;
        Decision.Step step;
        try {
            step = chain.runHook(hook, cluster, redelivery);
        } catch (RuntimeException e) {
            return new DeliveryAttempt.Outage(OngoingFailure.describe(e));
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        // A hook that met an outage must run again, whatever its verdict. An audited run is not worth repeating.
        Optional<String> enforcedOutage = outage.filter(_ -> !hook.header().audit());
        if (step.outcome().verdict() instanceof Verdict.Failed failed) {
            if (failed.cause() == Verdict.Cause.NO_WORKER) {
                return new DeliveryAttempt.Outage(failed.detail());
            }
            // Requests also fail when the hook itself has used up its time, and that is no outage.
            Duration alarm = hook.header().alarm();
            boolean overran = enforcedOutage.isPresent() && step.time().compareTo(alarm) >= 0;
            if ((overran || failed.cause() != Verdict.Cause.EXCEPTION)
                    && (enforcedOutage.isEmpty() || waited.compareTo(alarm.dividedBy(2)) < 0)) {
                return new DeliveryAttempt.Aborted(
                        step,
                        enforcedOutage
                                        .orElse(failed.detail())
                                        .lines()
                                        .findFirst()
                                        .orElse("")
                                + ADVICE);
            }
        }
        return enforcedOutage
                .<DeliveryAttempt>map(DeliveryAttempt.Outage::new)
                .orElse(new DeliveryAttempt.Delivered(step));
    }

    @Override
    public Outcome run(Script script, Library library, Duration alarm, Invocation invocation) {
        HostCalls functions =
                (name, arguments) -> watch(() -> invocation.functions().call(name, arguments));
        Invocation watched = new Invocation(
                invocation.event(),
                invocation.earlierChanges(),
                invocation.redelivery(),
                new WatchedCluster(invocation.cluster()),
                functions);
        return runner.run(script, library, alarm, watched);
    }

    private <T> T watch(Supplier<T> request) {
        Stopwatch stopwatch = Stopwatch.start();
        try {
            return request.get();
        } catch (ClusterException e) {
            if (e.isOutage()) {
                outage = outage.or(() -> Optional.of(OngoingFailure.describe(e)));
                waited = waited.plus(stopwatch.elapsed());
            }
            throw e;
        }
    }

    private final class WatchedCluster implements Cluster {
        private final Cluster cluster;

        WatchedCluster(Cluster cluster) {
            this.cluster = cluster;
        }

        @Override
        public ServerFacts facts() {
            return cluster.facts();
        }

        @Override
        public Optional<PbsObject> find(ObjectKind kind, String name) {
            return watch(() -> cluster.find(kind, name));
        }

        @Override
        public List<PbsObject> list(ObjectKind kind, String queue) {
            return watch(() -> cluster.list(kind, queue));
        }
    }
}
