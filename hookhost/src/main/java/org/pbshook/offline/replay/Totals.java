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
    private static final List<String> KINDS =
            List.of(ReplayReport.FAILED, ReplayReport.REJECTED, ReplayReport.CHANGED, ReplayReport.LOGGED);
    /**
     * Each timeout costs a whole alarm and each crash an interpreter, so a replay that went on after many would never
     * end.
     */
    private static final int MAX_STALLS = 5;

    final EventCounts submissions = new EventCounts();
    final Map<String, EventCounts> users = new HashMap<>();
    final Map<String, EventCounts> queues = new HashMap<>();
    long refusedByServer;
    long failures;

    private final int examples;
    private final Map<EventType, EventCounts> events = new EnumMap<>(Map.of(EventType.QUEUEJOB, submissions));
    private final Map<EventType, Map<String, OfHook>> hooks = new EnumMap<>(EventType.class);
    private final MessageCounts serverRefusals;

    /** The replay cannot usefully go on. */
    static final class Stalled extends RuntimeException {
        Stalled(String message) {
            super(message);
        }
    }

    private final class OfHook {
        private final boolean audit;
        private final EventCounts runs = new EventCounts();
        private final Map<String, MessageCounts> messages = new HashMap<>();
        private long failed;
        private int stalls;

        OfHook(boolean audit) {
            this.audit = audit;
        }

        MessageCounts messages(String kind) {
            return messages.computeIfAbsent(kind, _ -> new MessageCounts(examples));
        }
    }

    Totals(HookSet set, int examples) {
        this.examples = examples;
        serverRefusals = new MessageCounts(examples);
        for (EventType event : EventType.values()) {

            for (Hook hook : set.chain(event)) {
                hooksFor(event).put(hook.name(), new OfHook(hook.header().audit()));
            }
        }
    }

    void add(EventResult finding) {
        boolean rejected = finding.isRejected();
        boolean changed = finding.isChanged();
        events.computeIfAbsent(finding.event(), _ -> new EventCounts()).add(rejected, changed);
        if (finding.event() == EventType.QUEUEJOB) {
            users.computeIfAbsent(finding.user(), _ -> new EventCounts()).add(rejected, changed);
            queues.computeIfAbsent(finding.queue(), _ -> new EventCounts()).add(rejected, changed);
        }
        finding.serverRefusal().ifPresent(reason -> {
            refusedByServer++;
            serverRefusals.add(reason, finding::example);
        });
        for (Decision.Step step : finding.decision().steps()) {
            add(finding, step, Objects.requireNonNull(hooksFor(finding.event()).get(step.hook())));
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
                    OfHook hook = row.getValue();
                    EventCounts runs = hook.runs;
                    return new HookRow(
                            row.getKey(), event, hook.audit, runs.events, runs.rejected, runs.changed, hook.failed);
                }))
                .toList();
    }

    List<MessageRow> byMessage() {
        Stream<MessageRow> ofHooks = KINDS.stream()
                .flatMap(kind -> hooks.keySet().stream()
                        .flatMap(event -> hooksFor(event).entrySet().stream()
                                .flatMap(hook -> hook.getValue().messages(kind).rows(hook.getKey(), event, kind))));
        return Stream.concat(serverRefusals.rows("", EventType.QUEUEJOB, ReplayReport.REJECTED), ofHooks)
                .toList();
    }

    private Map<String, OfHook> hooksFor(EventType event) {
        return hooks.computeIfAbsent(event, _ -> new LinkedHashMap<>());
    }

    private void add(EventResult finding, Decision.Step step, OfHook hook) {
        List<Change> changes = finding.isRejected()
                ? List.of()
                : EventResult.net(step.outcome().changes());
        hook.runs.add(finding.isRejected() && step == finding.decision().steps().getLast(), !changes.isEmpty());
        for (Change change : changes) {
            hook.messages(ReplayReport.CHANGED).add(change.key(), () -> told(finding, step, "", List.of(change)));
        }
        for (LogLine line : step.outcome().log()) {
            hook.messages(ReplayReport.LOGGED)
                    .add(line.message(), () -> told(finding, step, line.message(), List.of()));
        }
        switch (step.outcome().verdict()) {
            case Verdict.Accepted _ -> {}
            case Verdict.Rejected(String message) ->
                hook.messages(ReplayReport.REJECTED).add(message, finding::example);
            case Verdict.Failed(Verdict.Cause cause, String detail) -> {
                failures++;
                hook.failed++;
                String gist = detail.strip().substring(detail.strip().lastIndexOf('\n') + 1);
                hook.messages(ReplayReport.FAILED).add(gist, () -> told(finding, step, detail, List.of()));
                if (cause != Verdict.Cause.EXCEPTION && ++hook.stalls == MAX_STALLS) {
                    throw new Stalled("hook %s has overrun its alarm or crashed %d times, so the replay stopped at %s"
                            .formatted(
                                    step.hook(), MAX_STALLS, finding.example().time()));
                }
            }
        }
    }

    /** The event, with what one hook said or did. */
    private static Example told(EventResult finding, Decision.Step step, String message, List<Change> changes) {
        Example whole = finding.example();
        return new Example(
                whole.time(),
                whole.event(),
                whole.job(),
                whole.user(),
                whole.queue(),
                whole.verdict(),
                step.hook(),
                message,
                changes);
    }
}
