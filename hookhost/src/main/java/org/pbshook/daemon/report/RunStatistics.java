package org.pbshook.daemon.report;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.pbshook.chain.Decision;
import org.pbshook.chain.DecisionSummary;
import org.pbshook.hook.Hook;
import org.pbshook.model.EventType;
import org.pbshook.model.Verdict;

/** The counts and times of events and of hooks' runs. Both {@code status} and the metrics are read from here. */
public final class RunStatistics {
    /** Stands in for every hook that has not run yet, and is never added to. */
    private static final HookStatistics NO_RUNS = new HookStatistics();

    private final Map<String, HookStatistics> byHook = new ConcurrentHashMap<>();
    private final Map<EventKind, Long> events = new ConcurrentHashMap<>();
    private volatile List<Hook> hooks = List.of();

    /** What events are counted by. */
    public record EventKind(EventType event, DecisionSummary verdict) {}

    /** What runs are counted by. */
    public record RunKind(
            String hook, EventType event, boolean audited, DecisionSummary verdict, Optional<Verdict.Cause> failure) {}

    public void add(Decision decision) {
        EventType event = decision.event().type();
        if (!decision.hadNoHooks()) {
            events.merge(new EventKind(event, DecisionSummary.of(decision)), 1L, Long::sum);
        }
        for (Decision.Step step : decision.steps()) {
            byHook.computeIfAbsent(step.hook(), _ -> new HookStatistics()).add(event, step);
        }
    }

    /** Drops the counts of all other hooks. */
    public void keepOnly(List<Hook> current) {
        hooks = current;
        byHook.keySet().retainAll(current.stream().map(Hook::name).toList());
    }

    public List<Hook> hooks() {
        return hooks;
    }

    public Map<EventKind, Long> events() {
        return Map.copyOf(events);
    }

    public Map<RunKind, RunTimes> runs() {
        Map<RunKind, RunTimes> runs = new HashMap<>();
        byHook.values().forEach(hook -> hook.copyTotalsTo(runs));
        return runs;
    }

    HookStatistics of(Hook hook) {
        return byHook.getOrDefault(hook.name(), NO_RUNS);
    }
}
