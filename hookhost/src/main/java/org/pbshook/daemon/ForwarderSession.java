package org.pbshook.daemon;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.pbshook.accounting.Forgery;
import org.pbshook.dispatch.Chain;
import org.pbshook.dispatch.Decision;
import org.pbshook.extension.Extensions;
import org.pbshook.hooks.HookSet;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.Outcome;
import org.pbshook.model.Text;
import org.pbshook.model.Verdict;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.runtime.Runner;
import org.pbshook.wire.Link;
import org.pbshook.wire.Message;
import org.pbshook.wire.RemoteCluster;
import org.pbshook.worker.Supervisor;

/**
 * Answers the events of one connection from the forwarder. The server is stopped meanwhile, so nothing here may call
 * it: hooks' look-ups go back to the forwarder.
 */
final class ForwarderSession {
    /** The forwarder gives up after 0.9 s of silence. */
    private static final Duration HEARTBEAT = Duration.ofMillis(200);

    private final Link link;
    private final Services services;
    private volatile boolean working;
    private volatile boolean open = true;

    record Services(
            Supplier<HookSet> hooks,
            Runner runner,
            Extensions extensions,
            LiveFacts facts,
            Journal journal,
            Registrar registrar) {}

    ForwarderSession(Link link, Services services) {
        this.link = link;
        this.services = services;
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
                attend(link.receive(Message.Occurred.class));
            }
        } finally {
            open = false;
        }
    }

    /** Ends the session between two events. The forwarder takes its next one to whichever daemon is listening. */
    synchronized void finish() {
        open = false;
        link.close();
    }

    private synchronized void attend(Message.Occurred occurred) throws IOException {
        if (!open) {
            return;
        }
        if (System.nanoTime() - occurred.sent() > HEARTBEAT.toNanos()) {
            // This fails if the forwarder has given up, so that no hook runs for a request that is over.
            link.send(new Message.Working());
        }
        working = true;
        Decision decision = decide(occurred.event());
        working = false;
        services.journal().record(decision);
        link.send(answer(decision));
    }

    private Decision decide(Event event) {
        if (services.registrar().needsAccountingLog().orElse(false)) {
            Optional<String> forgery = Forgery.refusal(event);
            if (forgery.isPresent()) {
                return new Decision(event, forgery, List.of(), List.of());
            }
        }
        HookSet hooks = services.hooks().get();
        // The forwarder's alarm is normally longer than any chain. It lags for a moment after a hook is added.
        long deadline = System.nanoTime()
                + services.registrar()
                        .alarm()
                        .minus(Supervisor.OVERHEAD)
                        .minusSeconds(2)
                        .toNanos();
        Runner bounded = (script, library, alarm, invocation) -> {
            Duration left = Duration.ofNanos(deadline - System.nanoTime());
            return left.isPositive()
                    ? services.runner().run(script, library, left.compareTo(alarm) < 0 ? left : alarm, invocation)
                    : Outcome.failed(Verdict.Cause.ALARM, "the hooks before it used up the forwarder's alarm");
        };
        return new Chain(event, hooks.library(), bounded, services.extensions())
                .through(
                        hooks.chain(event.type()),
                        new RemoteCluster(link, services.facts().get()));
    }

    private static Message.Answer answer(Decision decision) {
        List<LogLine> log = new ArrayList<>(Journal.serverLines(decision));
        String refusal = decision.refusal().orElse(null);
        if (refusal != null
                && decision.event().type() == EventType.POSTQUEUEJOB
                && !decision.changes().isEmpty()) {
            // The job stays queued either way, but only an acceptance makes PBS apply the earlier hooks' changes.
            log.add(LogLine.error(Text.oneLine(refusal)));
            refusal = null;
        }
        return new Message.Answer(refusal, decision.changes(), log, decision.restartCycle());
    }

    private void beat() {
        try {
            while (open) {
                LockSupport.parkNanos(HEARTBEAT.toNanos());
                if (working) {
                    link.send(new Message.Working());
                }
            }
        } catch (IOException _) {
            // The session finds out for itself.
        }
    }
}
