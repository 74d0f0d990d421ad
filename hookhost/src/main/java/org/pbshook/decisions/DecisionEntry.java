package org.pbshook.decisions;

import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.chain.Decision;
import org.pbshook.chain.DecisionSummary;
import org.pbshook.hook.Digests;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.Outcome;
import org.pbshook.model.Owner;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Verdict;

/**
 * A decision as it is kept, and as {@code pbshook log --json} prints it: masked, and cut to size.
 *
 * @param time in ISO 8601, with the daemon's offset
 * @param user the owner of the job or reservation; failing that, the requestor
 * @param job the name of what the event is about; empty if that has no name, as with a refused submission
 * @param message why the event was refused; null if it was not
 * @param changes the changes that the server was to apply
 */
public record DecisionEntry(
        long id,
        String time,
        String user,
        String job,
        DecisionSummary verdict,
        @Nullable String message,
        List<Change> changes,
        List<Run> hooks,
        Event input) {
    static final int MAX_CHANGES = 2000;
    static final int MAX_LINES = 100;

    /**
     * One hook's part.
     *
     * @param version a digest of its script and configuration
     * @param lib a digest of {@code lib/}; null if there is none
     * @param audit whether the hook ran in audit mode, so that none of this took effect
     * @param message its refusal or its traceback; null if it accepted
     * @param effects what else it did through {@code pbs} and {@code pbshook}
     * @param log what it logged, and last what it printed
     * @param omitted how many changes and lines were too many to keep
     */
    public record Run(
            String name,
            String version,
            @Nullable String lib,
            boolean audit,
            DecisionSummary verdict,
            @Nullable String message,
            double ms,
            List<Change> changes,
            List<String> effects,
            List<String> log,
            int omitted) {}

    static DecisionEntry of(Decision decision, ZonedDateTime time) {
        Event event = decision.event();
        DecisionMasker mask = new DecisionMasker(decision);
        return new DecisionEntry(
                0,
                DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time),
                owner(event).orElse(event.requestor()),
                subject(event),
                DecisionSummary.of(decision),
                decision.refusal().map(mask::message).orElse(null),
                changes(decision.changes(), mask),
                decision.steps().stream().map(step -> run(step, mask)).toList(),
                mask.event());
    }

    DecisionEntry withIds(long id, String job) {
        return new DecisionEntry(id, time, user, job, verdict, message, changes, hooks, input);
    }

    private static Run run(Decision.Step step, DecisionMasker mask) {
        Outcome outcome = step.outcome();
        List<String> effects = new ArrayList<>(step.effects());
        if (outcome.restartCycle()) {
            effects.add("restart of the scheduling cycle");
        }
        List<String> log = new ArrayList<>();
        outcome.log().stream().limit(MAX_LINES).forEach(line -> log.add(mask.message(line.message())));
        if (!outcome.output().isEmpty()) {
            log.add(mask.message(outcome.output().stripTrailing()));
        }
        return new Run(
                step.hook(),
                step.digest(),
                step.library() == 0 ? null : Digests.toHex(step.library()),
                step.audited(),
                DecisionSummary.of(step),
                switch (outcome.verdict()) {
                    case Verdict.Accepted _ -> null;
                    case Verdict.Rejected(String message) -> mask.message(message);
                    case Verdict.Failed failed -> mask.message(failed.detail());
                },
                Math.round(step.time().toNanos() / 1e3) / 1e3,
                changes(outcome.changes(), mask),
                effects.stream().map(mask::message).toList(),
                log,
                Math.max(0, outcome.changes().size() - MAX_CHANGES)
                        + Math.max(0, outcome.log().size() - MAX_LINES));
    }

    private static List<Change> changes(List<Change> changes, DecisionMasker mask) {
        return changes.stream().limit(MAX_CHANGES).map(mask::change).toList();
    }

    static String subject(Event event) {
        if (event.management() != null) {
            return event.management().objname();
        }
        return event.subject().map(PbsObject::name).orElse("");
    }

    /** A new request's owner is whoever makes it, whatever the request may say. */
    private static Optional<String> owner(Event event) {
        String first = event.type().parameters().getFirst();
        return Optional.ofNullable(event.objects()
                        .getOrDefault(first + "_o", event.objects().get(first)))
                .filter(object -> !object.name().isEmpty())
                .flatMap(object -> object.get("Job_Owner").or(() -> object.get("Reserve_Owner")))
                .map(owner -> Owner.parse(owner).user());
    }
}
