package org.pbshook.replay;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.pbshook.dispatch.Decision;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookSet;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.Verdict;
import org.pbshook.replay.Report.EventRow;
import org.pbshook.replay.Report.Example;
import org.pbshook.replay.Report.HookRow;
import org.pbshook.replay.Report.MessageRow;

/** Adds up the findings of one hook directory. */
final class Totals {
    private static final List<String> KINDS = List.of(Report.FAILED, Report.REJECTED, Report.CHANGED, Report.LOGGED);
    /** Each overrun costs a whole alarm and each crash an interpreter, so a month of them would never end. */
    private static final int MAX_STALLS = 5;

    final Counts submissions = new Counts();
    final Map<String, Counts> users = new HashMap<>();
    final Map<String, Counts> queues = new HashMap<>();
    long refusedByServer;
    long failures;

    private final int examples;
    private final Map<EventType, Counts> events = new EnumMap<>(Map.of(EventType.QUEUEJOB, submissions));
    private final Map<EventType, Map<String, OfHook>> hooks = new EnumMap<>(EventType.class);
    private final Messages serverRefusals;

    /** The replay cannot usefully go on. */
    static final class Stalled extends RuntimeException {
        Stalled(String message) {
            super(message);
        }
    }

    private final class OfHook {
        private final boolean audit;
        private final Counts runs = new Counts();
        private final Map<String, Messages> messages = new HashMap<>();
        private long failed;
        private int stalls;

        OfHook(boolean audit) {
            this.audit = audit;
        }

        Messages messages(String kind) {
            return messages.computeIfAbsent(kind, _ -> new Messages(examples));
        }
    }

    Totals(HookSet set, int examples) {
        this.examples = examples;
        serverRefusals = new Messages(examples);
        for (EventType event : EventType.values()) {
            hooks.put(event, new LinkedHashMap<>());
            for (Hook hook : set.chain(event)) {
                hooks.get(event).put(hook.name(), new OfHook(hook.header().audit()));
            }
        }
    }

    void add(Finding finding) {
        boolean rejected = finding.isRejected();
        boolean changed = finding.isChanged();
        events.computeIfAbsent(finding.event(), _ -> new Counts()).add(rejected, changed);
        if (finding.event() == EventType.QUEUEJOB) {
            users.computeIfAbsent(finding.user(), _ -> new Counts()).add(rejected, changed);
            queues.computeIfAbsent(finding.queue(), _ -> new Counts()).add(rejected, changed);
        }
        finding.serverRefusal().ifPresent(reason -> {
            refusedByServer++;
            serverRefusals.add(reason, finding::example);
        });
        for (Decision.Step step : finding.decision().steps()) {
            add(finding, step, hooks.get(finding.event()).get(step.hook()));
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
                .flatMap(event -> hooks.get(event).entrySet().stream().map(row -> {
                    OfHook hook = row.getValue();
                    Counts runs = hook.runs;
                    return new HookRow(
                            row.getKey(), event, hook.audit, runs.events, runs.rejected, runs.changed, hook.failed);
                }))
                .toList();
    }

    List<MessageRow> byMessage() {
        Stream<MessageRow> ofHooks = KINDS.stream()
                .flatMap(kind -> hooks.keySet().stream()
                        .flatMap(event -> hooks.get(event).entrySet().stream()
                                .flatMap(hook -> hook.getValue().messages(kind).rows(hook.getKey(), event, kind))));
        return Stream.concat(serverRefusals.rows("", EventType.QUEUEJOB, Report.REJECTED), ofHooks)
                .toList();
    }

    private void add(Finding finding, Decision.Step step, OfHook hook) {
        List<Change> changes =
                finding.isRejected() ? List.of() : Finding.net(step.outcome().changes());
        hook.runs.add(finding.isRejected() && step == finding.decision().steps().getLast(), !changes.isEmpty());
        for (Change change : changes) {
            hook.messages(Report.CHANGED).add(change.key(), () -> told(finding, step, "", List.of(change)));
        }
        for (LogLine line : step.outcome().log()) {
            hook.messages(Report.LOGGED).add(line.message(), () -> told(finding, step, line.message(), List.of()));
        }
        switch (step.outcome().verdict()) {
            case Verdict.Accepted _ -> {}
            case Verdict.Rejected(String message) ->
                hook.messages(Report.REJECTED).add(message, finding::example);
            case Verdict.Failed(Verdict.Cause cause, String detail) -> {
                failures++;
                hook.failed++;
                String gist = detail.strip().substring(detail.strip().lastIndexOf('\n') + 1);
                hook.messages(Report.FAILED).add(gist, () -> told(finding, step, detail, List.of()));
                if (cause != Verdict.Cause.EXCEPTION && ++hook.stalls == MAX_STALLS) {
                    throw new Stalled("hook %s has overrun its alarm or crashed %d times, so the replay stopped at %s"
                            .formatted(
                                    step.hook(), MAX_STALLS, finding.example().time()));
                }
            }
        }
    }

    /** The event, with what one hook said or did. */
    private static Example told(Finding finding, Decision.Step step, String message, List<Change> changes) {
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
