package org.pbshook.daemon.answer;

import static org.pbshook.protocol.DaemonStatus.INSTALLED;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.forwarder.ForwarderSettings;
import org.pbshook.hook.HookSet;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Problem;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the forwarder's registration, and the file that it falls back on, in step with the hooks. */
public final class ForwarderRegistrar {
    /** How often the registration is checked: when all is well, and when it is not. */
    private static final Duration CALM = Duration.ofSeconds(30);

    private static final Duration EAGER = Duration.ofSeconds(1);
    private static final String NOT_INSTALLED = "not installed, so the server sends no events; run pbshook install";
    private static final Logger LOG = LoggerFactory.getLogger(ForwarderRegistrar.class);

    private final Forwarder forwarder;
    private final Path policyFile;
    private final Queue<CompletableFuture<Boolean>> askers = new ConcurrentLinkedQueue<>();
    private volatile Optional<ForwarderSettings> written = Optional.empty();
    private volatile Optional<ForwarderSettings> registered = Optional.empty();
    private long checked;
    private volatile State state = new State("not checked yet", Optional.empty());

    private record State(String summary, Optional<Forwarder.Registration> registration) {}

    public ForwarderRegistrar(Forwarder forwarder, Path policyFile) {
        this.forwarder = forwarder;
        this.policyFile = policyFile;
    }

    /** Quick, and needs no server. */
    public void publish(HookSet hooks) throws IOException {
        ForwarderSettings settings = ForwarderSettings.of(hooks);
        if (!written.equals(Optional.of(settings))) {
            settings.write(policyFile);
            written = Optional.of(settings);
        }
    }

    /** Waits for the server, which may in turn be waiting for a hook, so this has a thread of its own. */
    public void register() {
        List<CompletableFuture<Boolean>> waiting = List.copyOf(askers);
        Optional<ForwarderSettings> wanted = written;
        Duration interval = state.summary().equals(INSTALLED) ? CALM : EAGER;
        if (!waiting.isEmpty() || !wanted.equals(registered) || System.nanoTime() - checked >= interval.toNanos()) {
            State next = attempt(wanted.orElseThrow());
            if (!next.summary().equals(state.summary())) {
                LOG.info("forwarder: {}", next.summary());
            }
            state = next;
            registered = wanted;
            checked = System.nanoTime();
        }
        askers.removeAll(waiting);
        waiting.forEach(asker -> asker.complete(true));
    }

    /** Has the server looked at again, and waits a little for that: longer if a change has yet to be registered. */
    public void refresh() {
        CompletableFuture<Boolean> looked = new CompletableFuture<>();
        askers.add(looked);
        looked.completeOnTimeout(false, written.equals(registered) ? 500 : 2000, TimeUnit.MILLISECONDS)
                .join();
    }

    public String summary() {
        return state.summary();
    }

    public List<String> events() {
        return state.registration().map(found -> found.hook().events()).orElse(List.of());
    }

    /** Whether job ends must be taken from the accounting log; empty until the server has been asked. */
    public Optional<Boolean> needsAccountingLog() {
        State now = state;
        return now.registration()
                .map(found -> found.lacksJobobit() && found.hook().isEnabled())
                .or(() -> Optional.of(false).filter(_ -> NOT_INSTALLED.equals(now.summary())));
    }

    /** As last seen on the server; failing that, as it should be. */
    Duration alarm() {
        return Duration.ofSeconds(state.registration()
                .map(found -> (long) found.hook().number("alarm"))
                .orElseGet(() -> written.orElseThrow().alarm()));
    }

    /** Names the hooks that want an event which this server does not have. */
    public List<Problem> problems(HookSet hooks) {
        Set<String> unknown =
                state.registration().map(Forwarder.Registration::unknownEvents).orElse(Set.of());
        return hooks.hooks().stream()
                .flatMap(hook -> hook.header().events().stream()
                        .filter(event -> hook.header().enabled() && unknown.contains(event.toString()))
                        .map(event -> new Problem(
                                hook.script().path(), 0, "cannot run for " + event + ": this PBS has no such event")))
                .toList();
    }

    private State attempt(ForwarderSettings settings) {
        try {
            Optional<Forwarder.Registration> found = forwarder.register(settings);
            if (found.isEmpty()) {
                return new State(NOT_INSTALLED, found);
            }
            if (!found.get().hook().isEnabled()) {
                return new State("switched off; to switch it on: qmgr -c 'set hook pbshook enabled=true'", found);
            }
            return new State(forwarder.isCurrent() ? INSTALLED : "from another version; run pbshook install", found);
        } catch (ClusterException e) {
            if (!e.isOutage()) {
                return new State("not in force: " + e.getMessage(), state.registration());
            }
            forwarder.forgetUnknownEvents();
            return new State("unknown: " + e.getMessage(), state.registration());
        } catch (IOException e) {
            return new State("unknown: " + e.getMessage(), state.registration());
        }
    }
}
