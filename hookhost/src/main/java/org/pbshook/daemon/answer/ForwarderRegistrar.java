package org.pbshook.daemon.answer;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pbshook.daemon.background.RefreshRequests;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.forwarder.ForwarderSettings;
import org.pbshook.hook.HookSet;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.ErrorText;
import org.pbshook.model.EventType;
import org.pbshook.model.Problem;
import org.pbshook.protocol.ForwarderState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the forwarder's registration, and the file that it falls back on, in step with the hooks. */
public final class ForwarderRegistrar {
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(30);

    /** Replaces {@link #CHECK_INTERVAL} while something is wrong with the registration. */
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(1);

    private static final Logger LOG = LoggerFactory.getLogger(ForwarderRegistrar.class);

    private final Forwarder forwarder;
    private final Path policyFile;
    private final RefreshRequests refreshRequests = new RefreshRequests();
    private volatile Optional<ForwarderSettings> written = Optional.empty();
    private volatile Optional<ForwarderSettings> registered = Optional.empty();
    private Deadline nextCheck = Deadline.after(Duration.ZERO);
    private volatile Status status = new Status(ForwarderState.UNCHECKED, "", Optional.empty());

    /**
     * @param error the server's refusal, or why the server could not be asked
     * @param registration as it was last seen
     */
    public record Status(ForwarderState state, String error, Optional<Forwarder.Registration> registration) {
        public String summary() {
            return switch (state) {
                case UNCHECKED -> "not checked yet";
                case INSTALLED -> "installed";
                case NOT_INSTALLED -> "not installed, so the server sends no events; run pbshook install";
                case DISABLED -> "switched off; to switch it on: qmgr -c 'set hook pbshook enabled=true'";
                case OTHER_VERSION -> "from another version; run pbshook install";
                case REFUSED -> "not in force: " + error;
                case UNKNOWN -> "unknown: " + error;
            };
        }

        public boolean isInForceFor(EventType event) {
            return state == ForwarderState.INSTALLED && events().contains(event.toString());
        }

        /** The events that the forwarder is registered for. */
        public List<String> events() {
            return registration.map(found -> found.hook().events()).orElse(List.of());
        }
    }

    public ForwarderRegistrar(Forwarder forwarder, Path policyFile) {
        this.forwarder = forwarder;
        this.policyFile = policyFile;
    }

    /** Writes the forwarder's fallback file, which needs no server. {@link #register} then tells the server. */
    public void writeFallback(ForwarderSettings settings) throws IOException {
        if (!written.equals(Optional.of(settings))) {
            settings.write(policyFile);
            written = Optional.of(settings);
        }
    }

    /** Waits for the server, which may in turn be waiting for a hook, so this needs a thread of its own. */
    public void register() {
        try (RefreshRequests.Batch waiting = refreshRequests.pending()) {
            Optional<ForwarderSettings> wanted = written;
            if (!waiting.isEmpty() || !wanted.equals(registered) || nextCheck.hasPassed()) {
                Status next = tryRegister(wanted.orElseThrow());
                if (next.state() != status.state() || !next.error().equals(status.error())) {
                    LOG.info("forwarder: {}", next.summary());
                }
                status = next;
                registered = wanted;
                nextCheck = Deadline.after(next.state() == ForwarderState.INSTALLED ? CHECK_INTERVAL : RETRY_INTERVAL);
            }
        }
    }

    /** Has the registration checked again, and waits briefly for the check: longer if a change has yet to be registered. */
    public void refresh() {
        refreshRequests.requestAndWait(Duration.ofMillis(written.equals(registered) ? 500 : 2000));
    }

    public Status status() {
        return status;
    }

    /** Whether job ends must be taken from the accounting log; empty until the server has been asked. */
    public Optional<Boolean> needsAccountingLog() {
        Status now = status;
        return now.registration()
                .map(found -> found.lacksJobobit() && found.hook().isEnabled())
                .or(() -> Optional.of(false).filter(_ -> now.state() == ForwarderState.NOT_INSTALLED));
    }

    /** The forwarder's alarm as last seen on the server, or else as it should be. */
    Duration alarm() {
        return Duration.ofSeconds(status.registration()
                .map(found -> (long) found.hook().number("alarm"))
                .orElseGet(() -> written.orElseThrow().alarm()));
    }

    /** Names the hooks that want an event which this server does not have. */
    public List<Problem> problems(HookSet hooks) {
        Set<String> unknown =
                status.registration().map(Forwarder.Registration::unknownEvents).orElse(Set.of());
        return hooks.hooks().stream()
                .flatMap(hook -> hook.header().events().stream()
                        .filter(event -> hook.header().enabled() && unknown.contains(event.toString()))
                        .map(event -> new Problem(
                                hook.script().path(), 0, "cannot run for " + event + ": this PBS has no such event")))
                .toList();
    }

    private Status tryRegister(ForwarderSettings settings) {
        try {
            Optional<Forwarder.Registration> found = forwarder.register(settings);
            if (found.isEmpty()) {
                return new Status(ForwarderState.NOT_INSTALLED, "", found);
            }
            if (!found.get().hook().isEnabled()) {
                return new Status(ForwarderState.DISABLED, "", found);
            }
            return new Status(
                    forwarder.isCurrent() ? ForwarderState.INSTALLED : ForwarderState.OTHER_VERSION, "", found);
        } catch (ClusterException e) {
            if (!e.isOutage()) {
                return failed(ForwarderState.REFUSED, e);
            }
            forwarder.forgetUnknownEvents();
            return failed(ForwarderState.UNKNOWN, e);
        } catch (IOException e) {
            return failed(ForwarderState.UNKNOWN, e);
        }
    }

    private Status failed(ForwarderState state, Exception error) {
        return new Status(state, ErrorText.of(error), status.registration());
    }
}
