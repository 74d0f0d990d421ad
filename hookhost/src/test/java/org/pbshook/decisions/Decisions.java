package org.pbshook.decisions;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.chain.Decision;
import org.pbshook.interpreter.ScriptFixture;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;

/** Decisions that no script has made. */
public final class Decisions {
    private Decisions() {}

    public static Event event(EventType type, String requestor, String job, String... attributes) {
        return Event.of(type, requestor, "head", Map.of("job", ScriptFixture.object(ObjectKind.JOB, job, attributes)));
    }

    public static Decision.Step step(String hook, Verdict verdict, boolean audited, Change... changes) {
        return new Decision.Step(
                hook, new Outcome(verdict, List.of(changes), List.of(), "", false), Duration.ofMillis(2), audited);
    }

    public static Decision of(Event event, Decision.Step... steps) {
        Decision.Step last = steps[steps.length - 1];
        Optional<String> refusal = Optional.empty();
        if (!last.audited() && last.outcome().verdict() instanceof Verdict.Rejected(String message)) {
            refusal = Optional.of(message);
        }
        return new Decision(
                event, refusal, last.audited() ? List.of() : last.outcome().changes(), List.of(steps));
    }

    public static Decision accepted(Event event) {
        return of(event, step("h", new Verdict.Accepted(), false));
    }
}
