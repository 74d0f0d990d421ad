package org.pbshook.daemon;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.pbshook.hooks.Library;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.Verdict;
import org.pbshook.runtime.Runner;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Script;
import org.pbshook.worker.Supervisor;

/** Notes whether a run lacked a worker, the server or a host function, which a hook might catch and hide. */
final class Outages implements Runner {
    private final Runner runner;
    private Optional<ClusterException> outage = Optional.empty();

    Outages(Runner runner) {
        this.runner = runner;
    }

    @Override
    public Outcome run(Script script, Library library, Duration alarm, Invocation given) {
        outage = Optional.empty();
        HostCalls functions = (name, arguments) -> watch(() -> given.functions().call(name, arguments));
        Invocation watched = new Invocation(
                given.event(), given.earlier(), given.redelivery(), new Watched(given.cluster()), functions);
        Outcome outcome = runner.run(script, library, alarm, watched);
        if (Supervisor.foundNoWorker(outcome) && outcome.verdict() instanceof Verdict.Failed failed) {
            outage = Optional.of(new ClusterException(failed.detail(), new IOException()));
        }
        return outcome;
    }

    /** @throws ClusterException if the last run met one */
    void requireNone() {
        if (outage.isPresent()) {
            throw outage.get();
        }
    }

    private <T> T watch(Supplier<T> request) {
        try {
            return request.get();
        } catch (ClusterException e) {
            if (e.isOutage()) {
                outage = Optional.of(e);
            }
            throw e;
        }
    }

    private final class Watched implements Cluster {
        private final Cluster cluster;

        Watched(Cluster cluster) {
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
