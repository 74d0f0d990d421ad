package org.pbshook.daemon.answer;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.ForgeryGuard;
import org.pbshook.chain.Decision;
import org.pbshook.chain.HookChain;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Deadline;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.Outcome;
import org.pbshook.model.RequestSize;
import org.pbshook.model.SafeText;
import org.pbshook.model.Verdict;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.Message;
import org.pbshook.protocol.RemoteCluster;
import org.pbshook.script.Runner;

/**
 * Answers the events of one connection from the forwarder. The server is stopped meanwhile, so nothing here may call
 * it: hooks' look-ups go back to the forwarder.
 */
public final class ForwarderSession {
    /** The forwarder gives up after 0.9 s of silence. */
    private static final Duration HEARTBEAT = Duration.ofMillis(200);

    /** The most that a step of our own takes, such as reading a request. */
    private static final Duration OWN_STEP = Duration.ofSeconds(10);

    private final Connection connection;
    private final Services services;
    private final ChangeValidator validator;
    private @Nullable Decision last;
    /** When the current step of the event in hand must be over; null between events. */
    private volatile @Nullable Deadline stepEnd;

    private volatile boolean open = true;

    public record Services(
            Supplier<HookSet> hooks,
            Runner runner,
            HostFunctions hostFunctions,
            LiveFacts facts,
            DecisionPublisher publisher,
            ForwarderRegistrar registrar) {}

    ForwarderSession(Connection connection, Services services) {
        this.connection = connection;
        this.services = services;
        this.validator = new ChangeValidator(connection);
    }

    void serve(Message.Hello hello) throws IOException {
        if (hello.protocol() != Message.PROTOCOL) {
            throw new IOException("the forwarder speaks protocol %d and this daemon %d; run pbshook install"
                    .formatted(hello.protocol(), Message.PROTOCOL));
        }
        services.facts().learn(hello.resources());
        Thread.ofPlatform().daemon().name("heartbeat").start(this::beat);
        try {
            while (open) {
                connection.awaitMessage();
                // A large request can take longer to read than the forwarder waits in silence.
                stepEnd = Deadline.after(OWN_STEP);
                attend(connection.receive());
            }
        } finally {
            open = false;
        }
    }

    /** Ends the session between two events. The forwarder takes its next one to whichever daemon is listening. */
    synchronized void finish() {
        open = false;
        connection.close();
    }

    /** Whether an event is stuck in the daemon, beyond any alarm. The daemon then gives no signs of life. */
    boolean isStuck() {
        Deadline end = stepEnd;
        return end != null && end.hasPassed() && !connection.isAwaitingAnswer();
    }

    private synchronized void attend(Message message) throws IOException {
        if (!open) {
            return;
        }
        Decision decision = switch (message) {
            case Message.EventRequest occurred -> decide(occurred);
            case Message.Invalid invalid when last != null -> ChangeValidator.corrected(last, invalid);
            default ->
                throw new IOException(
                        "the forwarder cannot say " + message.getClass().getSimpleName());
        };
        last = decision;
        services.publisher().record(decision);
        connection.send(answer(decision));
        stepEnd = null;
    }

    private Decision decide(Message.EventRequest occurred) throws IOException {
        if (System.nanoTime() - occurred.sent() > HEARTBEAT.toNanos()) {
            // This fails if the forwarder has given up, so that no hook runs for a request that is over.
            connection.send(new Message.Heartbeat());
        }
        Event event = occurred.event();
        HookSet hooks = services.hooks().get();
        List<Hook> chain = hooks.chain(event.type());
        Optional<String> refusal = services.registrar().needsAccountingLog().orElse(false)
                ? ForgeryGuard.refusal(event)
                : Optional.empty();
        // A refusal does not undo a postqueuejob event, so its hooks get what there is of the job.
        if (occurred.oversized()
                && event.type() != EventType.POSTQUEUEJOB
                && chain.stream().anyMatch(hook -> !hook.header().audit())) {
            refusal = Optional.of(RequestSize.OVERSIZED);
        }
        if (refusal.isPresent()) {
            return new Decision(event, refusal, List.of(), List.of());
        }
        // The forwarder's alarm is normally longer than any chain. It lags for a moment after a hook is added.
        Deadline deadline = Deadline.after(
                services.registrar().alarm().minus(Runner.OVERHEAD).minusSeconds(2));
        return new HookChain(event, occurred.key(), hooks.library(), runnerUntil(deadline), services.hostFunctions())
                .through(chain, new RemoteCluster(connection, services.facts().get()));
    }

    private Runner runnerUntil(Deadline eventEnd) {
        return (script, library, alarm, invocation) -> {
            if (eventEnd.hasPassed()) {
                return Outcome.failed(Verdict.Cause.ALARM, "the hooks before it used up the forwarder's alarm");
            }
            Duration allowed = Collections.min(List.of(alarm, eventEnd.left()));
            stepEnd = Deadline.after(allowed.plus(Runner.OVERHEAD));
            Outcome outcome = services.runner().run(script, library, allowed, invocation);
            stepEnd = Deadline.after(OWN_STEP);
            return validator.validated(outcome);
        };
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

    private void beat() {
        try {
            while (open) {
                LockSupport.parkNanos(HEARTBEAT.toNanos());
                if (stepEnd != null && !isStuck()) {
                    connection.send(new Message.Heartbeat());
                }
            }
        } catch (IOException _) {
            // The session finds out for itself.
        }
    }
}
