package org.pbshook.daemon.workers;

import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.EventType;
import org.pbshook.model.ServerFacts;
import org.pbshook.protocol.ChainedHook;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.Message;
import org.pbshook.protocol.RemoteCluster;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/** Asks one worker for runs, and leaves out what the worker already has. */
final class RunSender {
    private final Map<String, Script> scripts = new HashMap<>();
    private final Map<EventType, SentChain> chains = new EnumMap<>(EventType.class);
    private @Nullable ServerFacts facts;
    private @Nullable ChainRequest last;

    private record SentChain(List<ChainedHook> hooks, Library library) {}

    /** The message must then be sent, or the worker ended. */
    Message.Run prepare(ChainRequest request, long startNanos) {
        boolean sameEvent = last != null
                && last.event().isSameAs(request.event())
                && last.cluster() == request.cluster()
                && facts == request.cluster().facts();
        last = request;
        return new Message.Run(
                request.event().type(),
                startNanos,
                startNanos + request.limit().toNanos(),
                !sameEvent,
                request.earlier(),
                request.redelivery(),
                switch (request.cluster()) {
                    case RemoteCluster _ -> Message.CacheUse.LIVE;
                    case WarmUp _ -> Message.CacheUse.WARM_UP;
                    default -> Message.CacheUse.NONE;
                });
    }

    void send(Message.Run run, ChainRequest request, Connection connection) throws IOException {
        SentChain chain = new SentChain(request.hooks(), request.library());
        if (!chain.equals(chains.put(run.type(), chain))) {
            connection.send(new Message.Chain(
                    run.type(), request.hooks().stream().map(this::entry).toList(), request.library()));
        }
        if (!run.newEvent()) {
            connection.send(run);
            return;
        }
        ServerFacts current = request.cluster().facts();
        if (facts != current) {
            connection.send(new Message.Facts(
                    current.conf(), current.host(), current.resources().definitions()));
            facts = current;
        }
        connection.send(run, request.event().json());
    }

    private Message.ChainEntry entry(ChainedHook hook) {
        Script script = hook.script();
        boolean known = scripts.put(script.name(), script) == script;
        return new Message.ChainEntry(
                script.name(), known ? null : script, hook.alarm().toMillis(), hook.audited());
    }
}
