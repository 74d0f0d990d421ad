package org.pbshook.daemon.answer;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.chain.Decision;
import org.pbshook.model.Change;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.RecentEntries;
import org.pbshook.model.Variables;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.Message;

/**
 * Asks the server about a hook's changes before the next hook sees them. Only the server knows whether it takes a
 * value, such as a path on a host that it must resolve. A value that it refuses is a failure of the hook that set it.
 */
final class ChangeValidator {
    private static final int MAX_CACHED_VALUES = 5000;
    private static final int MAX_CACHED_LENGTH = 500;

    private final Connection forwarder;
    private final Map<Assignment, Boolean> valid = new RecentEntries<>(MAX_CACHED_VALUES);

    private record Assignment(
            ObjectKind kind, String key, @Nullable String value) {
        static Assignment of(Change change) {
            return new Assignment(change.kind(), change.key(), change.after());
        }

        boolean isShort() {
            return key.length() + String.valueOf(value).length() <= MAX_CACHED_LENGTH;
        }
    }

    ChangeValidator(Connection forwarder) {
        this.forwarder = forwarder;
    }

    Outcome validated(Outcome outcome) {
        List<Change> unknown = outcome.changes().stream()
                .filter(change -> !valid.containsKey(Assignment.of(change)))
                .toList();
        if (unknown.isEmpty()) {
            return outcome;
        }
        try {
            if (forwarder.ask(new Message.Validate(unknown), Message.class) instanceof Message.Invalid invalid) {
                return outcome.failed(failure(invalid));
            }
        } catch (IOException _) {
            // The forwarder has gone, so the outcome is never applied.
            return outcome;
        }
        unknown.stream().map(Assignment::of).filter(Assignment::isShort).forEach(known -> valid.put(known, true));
        return outcome;
    }

    /** Refuses the request after the server has refused a change on assignment, since other changes are made by then. */
    static Decision corrected(Decision decision, Message.Invalid invalid) {
        Decision.Step step = decision.steps().reversed().stream()
                .filter(each -> !each.audited() && each.outcome().changes().contains(invalid.change()))
                .findFirst()
                .orElseThrow();
        Verdict.Failed failure = failure(invalid);
        Decision.Step failed = new Decision.Step(
                step.hook(),
                Outcome.failed(failure.cause(), failure.detail()),
                step.time(),
                false,
                List.of(),
                step.digest(),
                step.library());
        return new Decision(
                decision.event(), Optional.of(failure.cause().message(step.hook())), List.of(), List.of(failed));
    }

    private static Verdict.Failed failure(Message.Invalid invalid) {
        Change change = invalid.change();
        // A variable's value may be a secret.
        String value = change.attribute().equals(Variables.ATTRIBUTE) ? "" : " = " + change.after();
        return new Verdict.Failed(
                Verdict.Cause.EXCEPTION,
                "the server does not take %s%s (%s)".formatted(change.key(), value, invalid.error()));
    }
}
