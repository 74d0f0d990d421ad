package org.pbshook.worker;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pbshook.interpreter.InProcessRunner;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Deadline;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Outcome;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.ChainedHook;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.EncodedEvent;
import org.pbshook.protocol.Message;
import org.pbshook.protocol.RemoteCalls;
import org.pbshook.protocol.RemoteCluster;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/**
 * Runs the hooks of a {@link Message.Run}, and reports each as it ends. The daemon decides what an outcome means for the
 * event, so this goes on to the next hook only after an outcome that cannot end the chain.
 */
final class ChainRunner {
    private final Connection connection;
    private final InProcessRunner runner;
    private final WorkerCache cache;
    private final WorkerFunctions localFunctions;
    private final Map<String, Script> scripts = new HashMap<>();
    private final Map<EventType, Chain> chains = new EnumMap<>(EventType.class);
    private @Nullable ServerFacts facts;
    private @Nullable ChangeValidator validator;
    private @Nullable CurrentEvent current;

    private record Chain(List<ChainedHook> hooks, Library library) {}

    private record CurrentEvent(Event event, RemoteCluster server, Cluster cluster) {}

    ChainRunner(Connection connection, InProcessRunner runner, WorkerCache cache) {
        this.connection = connection;
        this.runner = runner;
        this.cache = cache;
        localFunctions = new WorkerFunctions(new RemoteCalls(connection));
    }

    void useFacts(ServerFacts newFacts) {
        facts = newFacts;
        validator = new ChangeValidator(newFacts.resources(), MonotonicClock.SYSTEM);
    }

    void useChain(Message.Chain chain) {
        chains.put(
                chain.type(), new Chain(chain.hooks().stream().map(this::hook).toList(), chain.library()));
    }

    void run(Message.Run run) throws IOException {
        if (run.newEvent()) {
            Event event = new EncodedEvent(run.type(), connection.receiveAttachment()).decode();
            RemoteCluster server = new RemoteCluster(connection, requireNonNull(facts));
            current = new CurrentEvent(event, server, cache.clusterFor(event, run.cacheUse(), server));
        }
        Chain chain = requireNonNull(chains.get(run.type()));
        List<Change> changes = run.earlier();
        long start = run.startNanos();
        boolean continuing = true;
        for (Iterator<ChainedHook> hooks = chain.hooks().iterator(); continuing; ) {
            ChainedHook hook = hooks.next();
            Outcome outcome = runHook(hook, chain.library(), run, start, changes);
            start = System.nanoTime();
            continuing = hooks.hasNext()
                    && (outcome.verdict() instanceof Verdict.Accepted
                            || (hook.audited() && outcome.verdict() instanceof Verdict.Rejected))
                    && !runner.hasLostInterpreter()
                    && start - run.endNanos() < 0;
            connection.send(new Message.RunResult(outcome, start, continuing, runner.hasLostInterpreter()));
            if (!hook.audited() && !outcome.changes().isEmpty()) {
                changes = new ArrayList<>(changes);
                changes.addAll(outcome.changes());
            }
        }
    }

    private Outcome runHook(ChainedHook hook, Library library, Message.Run run, long startNanos, List<Change> earlier) {
        Event event = requireNonNull(current).event();
        Cluster cluster = current.cluster();
        boolean serverWaits = run.cacheUse() == Message.CacheUse.LIVE;
        HostCalls functions = serverWaits
                ? localFunctions.forRun(hook.script(), event, earlier, cluster)
                : new RemoteCalls(connection);
        Invocation invocation = new Invocation(event, earlier, run.redelivery(), cluster, functions);
        Deadline deadline = run.deadline(startNanos, hook.alarm());
        Outcome outcome = cache.locked(() -> runner.run(hook.script(), library, deadline.left(), invocation));
        if (deadline.hasPassed() && !outcome.failedBy(Verdict.Cause.ALARM)) {
            // The hook may have caught the error of a request that its alarm cut off.
            return outcome.failed(Verdict.Failed.timedOut(Duration.ofNanos(deadline.nanoTime() - startNanos), ""));
        }
        return serverWaits ? requireNonNull(validator).validated(outcome, current.server()::validate) : outcome;
    }

    private ChainedHook hook(Message.ChainEntry entry) {
        if (entry.script() != null) {
            scripts.put(entry.name(), entry.script());
        }
        return new ChainedHook(
                requireNonNull(scripts.get(entry.name())), Duration.ofMillis(entry.alarmMillis()), entry.audited());
    }
}
