package org.pbshook.forwarder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.pbshook.accounting.ForgeryGuard;
import org.pbshook.files.PbsConf;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ErrorText;
import org.pbshook.model.EventType;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.PbsClient;

/** The forwarder as the server knows it: one native hook, registered for the events that our hooks want. */
public final class Forwarder {
    public static final String NAME = "pbshook";

    private static final String SIGNATURE = "pbshook's forwarder";
    private static final String END_CYCLE = "pbshook-end-cycle";
    private static final Duration QMGR_TIMEOUT = Duration.ofSeconds(120);

    private final PbsClient pbsClient;
    private final PbsConf conf;
    private final Set<String> unknownEvents = new HashSet<>();

    /**
     * The forwarder's state on the server.
     *
     * @param unknownEvents the events that some hook wants, which this server lacks and nothing can stand in for
     * @param lacksJobobit whether that event is wanted and unknown, so that the accounting log must stand in for it
     */
    public record Registration(NativeHook hook, Set<String> unknownEvents, boolean lacksJobobit) {}

    public Forwarder(PbsClient pbsClient, PbsConf conf) {
        this.pbsClient = pbsClient;
        this.conf = conf;
    }

    /** Where the server keeps a hook's script ({@code PY}) or configuration ({@code CF}). */
    public static Path storedFile(PbsConf conf, String hook, String ending) {
        return conf.home().resolve("server_priv/hooks").resolve(hook + "." + ending);
    }

    /**
     * These hooks and the forwarder, in the sequence in which the server runs them. Among hooks of equal order, that is
     * the sequence in which they got their events, and the forwarder gets its events last.
     */
    public static List<NativeHook> sequenceWith(List<NativeHook> hooks) {
        List<NativeHook> sequence = new ArrayList<>(hooks);
        if (hooks.stream().noneMatch(hook -> hook.name().equals(NAME))) {
            sequence.add(new NativeHook(NAME, Map.of("order", "1")));
        }
        sequence.sort(Comparator.comparingInt((NativeHook hook) -> hook.number("order"))
                .thenComparing(hook -> hook.name().equals(NAME)));
        return sequence;
    }

    /**
     * Creates the hook, or brings it up to date. Whether it is enabled is left as it is.
     *
     * @param order the forwarder's place among the native hooks; empty to leave that too
     */
    public Registration install(ForwarderSettings settings, Optional<Integer> order) throws IOException {
        try {
            if (findAndVerify().isEmpty()) {
                pbsClient.manage("CREATE", "HOOK", NAME, List.of());
            }
            importScript();
            if (order.isPresent()) {
                NativeHook.set(pbsClient, NAME, "order", order.get().toString());
            }
        } catch (PbsClient.Refused e) {
            throw refused(e);
        }
        return register(settings).orElseThrow();
    }

    /** @return whether the forwarder was installed */
    public boolean uninstall() throws IOException {
        boolean present = findAndVerify().isPresent();
        try {
            if (present) {
                pbsClient.manage("DELETE", "HOOK", NAME, List.of());
            }
            return present;
        } catch (PbsClient.Refused e) {
            throw refused(e);
        }
    }

    /** Sets the events and the alarm, writing nothing if they are right. Empty if the forwarder is not installed. */
    public Optional<Registration> register(ForwarderSettings settings) throws IOException {
        Optional<NativeHook> before = findAndVerify();
        if (before.isEmpty()) {
            return Optional.empty();
        }
        Set<String> events = new HashSet<>(before.get().events());
        // The server may have been upgraded meanwhile.
        unknownEvents.removeAll(events);
        Set<String> wanted = wanted(settings);
        try {
            if (before.get().number("alarm") != settings.alarm()) {
                NativeHook.set(pbsClient, NAME, "alarm", Long.toString(settings.alarm()));
            }
            if (events.retainAll(wanted)) {
                setEvents(events);
            }
        } catch (PbsClient.Refused e) {
            throw refused(e);
        }
        // One at a time, since that is how to learn which events this server has, whatever its version says.
        for (String event : wanted) {
            try {
                if (!unknownEvents.contains(event) && events.add(event)) {
                    setEvents(events);
                }
            } catch (PbsClient.Refused e) {
                if (!e.isUnknownHookEvent()) {
                    throw refused(e);
                }
                events.remove(event);
                unknownEvents.add(event);
            }
        }
        if (!wanted.equals(wanted(settings))) {
            return register(settings);
        }
        Set<String> unknown = new TreeSet<>(unknownEvents);
        unknown.retainAll(settings.onError().keySet());
        boolean lacksJobobit = unknown.remove(EventType.JOBOBIT.toString());
        return find().map(hook -> new Registration(hook, unknown, lacksJobobit));
    }

    /** Has every event tried again, since a server that was down may have been upgraded. */
    public void forgetUnknownEvents() {
        unknownEvents.clear();
    }

    /** Whether the server's copy of the script is this version's. */
    public boolean isCurrent() throws IOException {
        return storedScript().equals(ForwarderScript.TEXT);
    }

    /**
     * Ends the default scheduler's cycle, which only a hook can ask for. The request is a reservation without times,
     * which the forwarder knows by its name, and which the server would refuse in any case.
     *
     * @return whether the forwarder got the request
     */
    public boolean endCycle() {
        try {
            pbsClient.submitReservation(List.of(new PbsClient.Attribute("Reserve_Name", "", END_CYCLE)));
            return false;
        } catch (PbsClient.Refused e) {
            return ErrorText.of(e).contains(END_CYCLE);
        }
    }

    /**
     * Where the accounting log stands in for jobobit, the daemon also guards what is written there. A server with a
     * runjob hook needs {@link #endCycle}.
     */
    private Set<String> wanted(ForwarderSettings settings) {
        Set<String> wanted = new TreeSet<>(settings.onError().keySet());
        if (wanted.contains(EventType.RUNJOB.toString())) {
            wanted.add(EventType.RESVSUB.toString());
        }
        String jobobit = EventType.JOBOBIT.toString();
        if (wanted.contains(jobobit) && unknownEvents.contains(jobobit)) {
            ForgeryGuard.EVENTS.forEach(event -> wanted.add(event.toString()));
        }
        return wanted;
    }

    private static ClusterException refused(PbsClient.Refused e) {
        return ClusterException.refusal("the PBS server refused to change hook " + NAME + ": " + e.getMessage());
    }

    private void setEvents(Set<String> events) throws PbsClient.Refused {
        NativeHook.set(pbsClient, NAME, "event", events.isEmpty() ? "\"\"" : String.join(",", new TreeSet<>(events)));
    }

    private Optional<NativeHook> find() {
        return NativeHook.list(pbsClient).stream()
                .filter(hook -> hook.name().equals(NAME))
                .findFirst();
    }

    private Optional<NativeHook> findAndVerify() throws IOException {
        Optional<NativeHook> hook = find();
        if (hook.isPresent() && !storedScript().isEmpty() && !storedScript().contains(SIGNATURE)) {
            throw ClusterException.refusal(
                    "the server has a hook named %s that is not ours; rename it first".formatted(NAME));
        }
        return hook;
    }

    private String storedScript() throws IOException {
        Path file = storedFile(conf, NAME, "PY");
        return Files.exists(file) ? Files.readString(file, ISO_8859_1) : "";
    }

    /** libpbs has no call for this: {@code qmgr} itself puts the file where the server will look. */
    private void importScript() throws IOException {
        Process qmgr = new ProcessBuilder(
                        conf.exec().resolve("bin/qmgr").toString(),
                        "-c",
                        "import hook " + NAME + " application/x-python default -")
                .redirectErrorStream(true)
                .start();
        try (var input = qmgr.getOutputStream()) {
            input.write(ForwarderScript.TEXT.getBytes(UTF_8));
        }
        try {
            if (!qmgr.waitFor(QMGR_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                throw new IOException("qmgr has not answered for " + QMGR_TIMEOUT.toSeconds() + " s");
            }
            if (qmgr.exitValue() != 0) {
                throw new IOException("qmgr could not import the forwarder: "
                        + new String(qmgr.getInputStream().readAllBytes(), UTF_8).strip());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while waiting for qmgr", e);
        } finally {
            qmgr.destroyForcibly();
        }
    }
}
