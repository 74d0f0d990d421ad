package org.pbshook.offline.replay;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.pbshook.chain.Decision;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.Verdict;
import org.pbshook.offline.replay.ReplayReport.EventRow;
import org.pbshook.offline.replay.ReplayReport.Example;
import org.pbshook.offline.replay.ReplayReport.HookRow;
import org.pbshook.offline.replay.ReplayReport.MessageRow;

/** Adds up the results of one hook directory. */
final class Totals {

    /**
     * Each timeout costs a whole alarm and each crash an interpreter, so a replay that went on after many would never
     * end.
     */
    private static final int MAX_TIMEOUTS_AND_CRASHES = 5;

    final EventCounts submissions = new EventCounts();
    final Map<String, EventCounts> users = new HashMap<>();
    final Map<String, EventCounts> queues = new HashMap<>();
    long refusedByServer;
    long failures;

    private final int maxExamples;
    private final Map<EventType, EventCounts> events = new EnumMap<>(Map.of(EventType.QUEUEJOB, submissions));
    private final Map<EventType, Map<String, HookTotals>> hooks = new EnumMap<>(EventType.class);
    private final MessageCounts serverRefusals;

    /** The replay cannot usefully go on. */
    static final class ReplayAborted extends RuntimeException {
        ReplayAborted(String message) {
            super(message);
        }
    }

    private final class HookTotals {
        private final boolean audit;
        private final EventCounts runs = new EventCounts();
        private final Map<String, MessageCounts> messages = new HashMap<>();
        private long failed;
        private int timeoutsAndCrashes;

        HookTotals(boolean audit) {
            this.audit = audit;
        }

        MessageCounts messages(String kind) {
            return messages.computeIfAbsent(kind, _ -> new MessageCounts(maxExamples));
        }
    }

    Totals(HookSet set, int maxExamples) {
        this.maxExamples = maxExamples;
        serverRefusals = new MessageCounts(maxExamples);
        for (EventType event : EventType.values()) {

            for (Hook hook : set.chain(event)) {
                hooksFor(event).put(hook.name(), new HookTotals(hook.header().audit()));
            }
        }
    }

    void add(EventResult result) {
        boolean rejected = result.isRejected();
        boolean changed = result.isChanged();
        events.computeIfAbsent(result.event(), _ -> new EventCounts()).add(rejected, changed);
        if (result.event() == EventType.QUEUEJOB) {
            users.computeIfAbsent(result.user(), _ -> new EventCounts()).add(rejected, changed);
            queues.computeIfAbsent(result.queue(), _ -> new EventCounts()).add(rejected, changed);
        }
        result.serverRefusal().ifPresent(reason -> {
            refusedByServer++;
            serverRefusals.add(reason, result::example);
        });
        for (Decision.Step step : result.decision().steps()) {
            add(result, step, Objects.requireNonNull(hooksFor(result.event()).get(step.hook())));
        }
    }

    List<EventRow> byEvent() {
        return events.entrySet().stream()
                .map(row -> new EventRow(
                        row.getKey(), row.getValue().events, row.getValue().rejected, row.getValue().changed))
                .toList();
    }

    List<HookRow> byHook() {
        return hooks.keySet().stream()
                .flatMap(event -> hooksFor(event).entrySet().stream().map(row -> {
                    HookTotals hook = row.getValue();
                    EventCounts runs = hook.runs;
                    return new HookRow(
                            row.getKey(), event, hook.audit, runs.events, runs.rejected, runs.changed, hook.failed);
                }))
                .toList();
    }

    List<MessageRow> byMessage() {
        Stream<MessageRow> ofHooks = ReplayReport.MESSAGE_KINDS.stream()
                .flatMap(kind -> hooks.keySet().stream()
                        .flatMap(event -> hooksFor(event).entrySet().stream()
                                .flatMap(hook -> hook.getValue().messages(kind).rows(hook.getKey(), event, kind))));
        return Stream.concat(serverRefusals.rows("", EventType.QUEUEJOB, ReplayReport.REJECTED), ofHooks)
                .toList();
    }

    private Map<String, HookTotals> hooksFor(EventType event) {
        return hooks.computeIfAbsent(event, _ -> new LinkedHashMap<>());
    }

    private void add(EventResult result, Decision.Step step, HookTotals hook) {
        List<Change> changes = result.isRejected()
                ? List.of()
                : EventResult.netChanges(step.outcome().changes());
        hook.runs.add(result.isRejected() && step == result.decision().steps().getLast(), !changes.isEmpty());
        for (Change change : changes) {
            hook.messages(ReplayReport.CHANGED).add(change.key(), () -> exampleFor(result, step, "", List.of(change)));
        }
        for (LogLine line : step.outcome().log()) {
            hook.messages(ReplayReport.LOGGED)
                    .add(line.message(), () -> exampleFor(result, step, line.message(), List.of()));
        }
        switch (step.outcome().verdict()) {
            case Verdict.Accepted _ -> {}
            case Verdict.Rejected(String message) ->
                hook.messages(ReplayReport.REJECTED).add(message, result::example);
            case Verdict.Failed(Verdict.Cause cause, String detail) -> {
                failures++;
                hook.failed++;
                String lastLine = detail.strip().substring(detail.strip().lastIndexOf('\n') + 1);
                hook.messages(ReplayReport.FAILED).add(lastLine, () -> exampleFor(result, step, detail, List.of()));
                if (cause != Verdict.Cause.EXCEPTION && ++hook.timeoutsAndCrashes == MAX_TIMEOUTS_AND_CRASHES) {
                    String time = result.example().time();
                    throw new ReplayAborted(
                            "hook %s has overrun its alarm or crashed %d times, so the replay stopped at %s"
                                    .formatted(step.hook(), MAX_TIMEOUTS_AND_CRASHES, time));
                }
            }
        }
    }

    /** The event, with what one hook said or did. */
    private static Example exampleFor(EventResult result, Decision.Step step, String message, List<Change> changes) {
        Example whole = result.example();
        return whole.with(whole.verdict(), step.hook(), message, changes);
    }
}
