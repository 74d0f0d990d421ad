package org.pbshook.daemon.compare;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.pbshook.chain.Decision;
import org.pbshook.control.StateDirectory;
import org.pbshook.hook.Digests;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.EventType;
import org.pbshook.model.ResourceTable;
import org.pbshook.protocol.Message;

/** The comparisons that are under way: which copies take part, and how they have done. */
public final class Comparisons {
    private final StateDirectory state;
    private final Map<String, HookComparison> unsaved = new TreeMap<>();
    private Map<String, HookComparison> saved = Map.of();
    private volatile Map<String, Long> started = Map.of();

    public Comparisons(StateDirectory state) {
        this.state = state;
    }

    /** Takes up what {@code pbshook compare} has started or stopped. */
    public void refresh() throws IOException {
        Map<String, Long> now = state.comparing().read();
        if (!now.equals(started)) {
            Map<String, HookComparison> stored = HookComparison.readAll(state);
            synchronized (this) {
                saved = stored;
                started = now;
            }
        }
    }

    public boolean isActive() {
        return !started.isEmpty();
    }

    public List<String> namesIn(HookSet hooks) {
        return hooks.hooks().stream().filter(this::isCompared).map(Hook::name).toList();
    }

    /** These hooks with the compared copies switched on, which is what the workers and the forwarder must be ready for. */
    public HookSet withCopies(HookSet hooks) {
        List<Hook> all = hooks.hooks().stream()
                .map(hook -> isCompared(hook) ? audited(hook) : hook)
                .toList();
        return new HookSet(all, hooks.library(), hooks.problems(), hooks.revision());
    }

    /** The copy to run for a native hook's run, in audit mode; or nothing. */
    public List<Hook> chainFor(Message.CompareRequest request, HookSet hooks) {
        return hooks.hooks().stream()
                .filter(hook -> hook.name().equals(request.hook()) && isCompared(hook))
                .filter(hook -> hook.header().events().contains(request.type()))
                .map(Comparisons::audited)
                .toList();
    }

    /** @param decision of the {@linkplain #chainFor copy} */
    public synchronized void add(Message.CompareRequest request, Decision decision, ResourceTable resources) {
        for (Decision.Step step : decision.steps()) {
            long start = started.getOrDefault(step.hook(), 0L);
            String version = step.digest() + " " + Digests.toHex(step.library());
            HookComparison before = unsaved.getOrDefault(step.hook(), saved.get(step.hook()));
            if (before == null || before.started() != start || !before.version().equals(version)) {
                before = HookComparison.empty(start, version);
            }
            unsaved.put(
                    step.hook(),
                    before.plus(decision.event(), RunComparison.of(decision.event(), request, step, resources)));
        }
    }

    /** Writes the results where {@code pbshook compare} reads them. No event waits for the disk. */
    public void save() throws IOException {
        Map<String, HookComparison> all;
        synchronized (this) {
            if (unsaved.isEmpty()) {
                return;
            }
            all = new TreeMap<>(saved);
            all.putAll(unsaved);
        }
        HookComparison.writeAll(state, all);
        synchronized (this) {
            saved = all;
            all.forEach(unsaved::remove);
        }
    }

    private boolean isCompared(Hook hook) {
        return started.containsKey(hook.name()) && !hook.header().enabled();
    }

    private static Hook audited(Hook hook) {
        Set<EventType> answered = hook.header().events().stream()
                .filter(event -> event.delivery() == EventType.Delivery.ANSWERED)
                .collect(Collectors.toSet());
        return hook.with(hook.header().asAuditOf(answered));
    }
}
