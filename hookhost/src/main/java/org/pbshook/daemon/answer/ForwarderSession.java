package org.pbshook.daemon.answer;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.ForgeryGuard;
import org.pbshook.chain.Decision;
import org.pbshook.chain.HookChain;
import org.pbshook.daemon.compare.Comparisons;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.daemon.workers.ChainRequest;
import org.pbshook.daemon.workers.RunningChain;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Cluster;
import org.pbshook.model.Deadline;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Outcome;
import org.pbshook.model.RequestSize;
import org.pbshook.model.SafeText;
import org.pbshook.model.Verdict;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.process.Timers;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.EncodedEvent;
import org.pbshook.protocol.Message;
import org.pbshook.protocol.RemoteCluster;
import org.pbshook.script.Runner;

/**
 * Answers the events of one connection from the forwarder. The server is stopped meanwhile, so nothing here may call
 * it: hooks' look-ups go back to the forwarder.
 */
public final class ForwarderSession {
    /** The forwarder gives up after 0.9 s of silence. */
    private static final Duration HEARTBEAT_INTERVAL = Duration.ofMillis(200);

    /** The limit for a step of the daemon's own, such as reading a request. */
    private static final Duration STEP_TIMEOUT = Duration.ofSeconds(10);

    private final Connection connection;
    private final Services services;
    private @Nullable Decision lastDecision;
    /** When the current step of an event must be over; null between events. */
    private volatile @Nullable Deadline stepDeadline;

    private volatile boolean open = true;

    public record Services(
            Supplier<HookSet> hooks,
            Function<ChainRequest, RunningChain> worker,
            CircuitBreaker breaker,
            HostFunctions hostFunctions,
            LiveFacts facts,
            DecisionPublisher publisher,
            ForwarderRegistrar registrar,
            Comparisons comparisons) {}

    ForwarderSession(Connection connection, Services services) {
        this.connection = connection;
        this.services = services;
    }

    void serve(Message.Hello hello) throws IOException {
        if (hello.protocol() != Message.PROTOCOL) {
            throw new IOException("the forwarder speaks protocol %d and this daemon %d; run pbshook install"
                    .formatted(hello.protocol(), Message.PROTOCOL));
        }
        services.facts().updateResourceTypes(hello.resources());
        ExecutorService heartbeats = Timers.repeat("heartbeat", HEARTBEAT_INTERVAL, this::sendHeartbeat);
        try {
            while (open) {
                connection.awaitMessage();
                // A large request can take longer to read than the forwarder waits in silence.
                stepDeadline = Deadline.after(STEP_TIMEOUT);
                reply(connection.receive());
            }
        } finally {
            heartbeats.shutdown();
        }
    }

    /** Ends the session between two events. The forwarder takes its next event to whichever daemon is listening. */
    synchronized void finish() {
        open = false;
        connection.close();
    }

    /** Whether an event is stuck in the daemon, beyond any alarm. The daemon then stops its heartbeats. */
    boolean isStuck() {
        Deadline end = stepDeadline;
        return end != null && end.hasPassed() && !connection.isAwaitingAnswer();
    }

    private synchronized void reply(Message message) throws IOException {
        if (!open) {
            return;
        }
        Decision decision = switch (message) {
            case Message.EventRequest request -> decide(request);
            case Message.CompareRequest request -> compare(request);
            case Message.Invalid invalid when lastDecision != null -> corrected(lastDecision, invalid);
            default ->
                throw new IOException(
                        "the forwarder cannot say " + message.getClass().getSimpleName());
        };
        lastDecision = decision;
        services.publisher().record(decision);
        connection.send(answer(decision));
        stepDeadline = null;
    }

    private Decision decide(Message.EventRequest request) throws IOException {
        byte[] json = connection.receiveAttachment();
        if (new Deadline(MonotonicClock.SYSTEM, request.sent())
                .plus(HEARTBEAT_INTERVAL)
                .hasPassed()) {
            // This fails if the forwarder has given up, so that no hook runs for a request that is over.
            connection.send(new Message.Heartbeat());
        }
        EncodedEvent encoded = new EncodedEvent(request.type(), json);
        HookSet hooks = services.hooks().get();
        List<Hook> chain = new ArrayList<>(hooks.chain(request.type()));
        chain.removeIf(hook -> request.ranNatively().contains(hook.name()));
        Cluster cluster = new RemoteCluster(connection, services.facts().get());
        boolean guardsAccounting = services.registrar().needsAccountingLog().orElse(false);
        try (WorkerChain worker = new WorkerChain(services, chain, hooks.library(), encoded, cluster)) {
            if (!guardsAccounting && !request.oversized() && !RequestSize.mayBeLarge(json.length)) {
                worker.startEarly();
            }
            Event event = encoded.decode();
            Optional<String> refusal = guardsAccounting ? ForgeryGuard.refusal(event) : Optional.empty();
            // A refusal does not undo a postqueuejob event, so its hooks get what there is of the job.
            if (request.oversized()
                    && event.type() != EventType.POSTQUEUEJOB
                    && chain.stream().anyMatch(hook -> !hook.header().audit())) {
                refusal = Optional.of(RequestSize.OVERSIZED_MESSAGE);
            }
            if (refusal.isPresent()) {
                return new Decision(event, refusal, List.of(), List.of());
            }
            return new HookChain(
                            event, request.key(), hooks.library(), watched(worker), services.hostFunctions(), worker)
                    .runAll(chain, cluster);
        }
    }

    private Decision compare(Message.CompareRequest request) throws IOException {
        EncodedEvent encoded = new EncodedEvent(request.type(), connection.receiveAttachment());
        HookSet hooks = services.hooks().get();
        List<Hook> chain = services.comparisons().chainFor(request, hooks);
        Cluster cluster = new RemoteCluster(connection, services.facts().get());
        try (WorkerChain worker = new WorkerChain(services, chain, hooks.library(), encoded, cluster)) {
            Decision decision = new HookChain(
                            encoded.decode(),
                            request.key(),
                            hooks.library(),
                            watched(worker),
                            services.hostFunctions(),
                            worker)
                    .runAll(chain, cluster);
            services.comparisons().add(request, decision, cluster.facts().resources());
            return decision;
        }
    }

    private Runner watched(WorkerChain worker) {
        return (script, library, alarm, invocation) -> {
            if (worker.isOutOfTime()) {
                return Outcome.failed(Verdict.Cause.ALARM, "the hooks before it used up the forwarder's alarm");
            }
            stepDeadline = Deadline.after(worker.allowedTime(alarm).plus(Runner.MAX_OVERRUN));
            Outcome outcome = services.breaker().run(worker, script, library, alarm, invocation);
            stepDeadline = Deadline.after(STEP_TIMEOUT);
            return outcome;
        };
    }

    /** Refuses the request after the server has refused a change on assignment, since other changes are made by then. */
    private static Decision corrected(Decision decision, Message.Invalid invalid) {
        Decision.Step step = decision.steps().reversed().stream()
                .filter(each -> !each.audited() && each.outcome().changes().contains(invalid.change()))
                .findFirst()
                .orElseThrow();
        Verdict.Failed failure = invalid.failure();
        Decision.Step failed = new Decision.Step(
                step.hook(),
                Outcome.failed(failure.cause(), failure.detail()),
                step.time(),
                false,
                List.of(),
                step.digest(),
                step.library());
        return new Decision(
                decision.event(), Optional.of(failure.cause().message(step.hook())), List.of(), List.of(failed));
    }

    private static Message.Answer answer(Decision decision) {
        List<LogLine> log = new ArrayList<>(DecisionPublisher.serverLines(decision));
        String refusal = decision.refusal().orElse(null);
        if (refusal != null
                && decision.event().type() == EventType.POSTQUEUEJOB
                && !decision.changes().isEmpty()) {
            // The job stays queued either way, but only an acceptance makes PBS apply the earlier hooks' changes.
            log.add(LogLine.error(SafeText.oneLine(refusal)));
            refusal = null;
        }
        return new Message.Answer(refusal, decision.changes(), log, decision.restartCycle());
    }

    private void sendHeartbeat() {
        try {
            if (stepDeadline != null && !isStuck()) {
                connection.send(new Message.Heartbeat());
            }
        } catch (IOException _) {
            // The session's own thread meets the same error.
        }
    }
}
