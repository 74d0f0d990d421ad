package org.pbshook.offline.cases;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.chain.Decision;
import org.pbshook.format.ErrorText;
import org.pbshook.model.Verdict;
import org.pbshook.offline.sandbox.CommandResult;

/** Compares a line's results with its expectations. */
final class ExpectationChecker {
    private final CaseLine line;
    private final ActualValues facts;
    private final CommandResult answer;
    private final List<CaseResult.Mismatch> mismatches = new ArrayList<>();

    private ExpectationChecker(CaseLine line, ActualValues facts) {
        this.line = line;
        this.facts = facts;
        this.answer = facts.answer();
    }

    /** Empty if all is as expected. */
    static Optional<CaseResult.Fault> of(CaseLine line, ActualValues facts) {
        return new ExpectationChecker(line, facts).judge();
    }

    private Optional<CaseResult.Fault> judge() {
        List<Decision.Step> crashes = facts.steps()
                .filter(step -> step.outcome().verdict() instanceof Verdict.Failed)
                .toList();
        if (!crashes.isEmpty() && expected(Expectation.CRASH).isEmpty()) {
            return fault(
                    CaseResult.Status.CRASHED,
                    line.number(),
                    "hook %s crashed".formatted(crashes.getFirst().hook()));
        }
        expected(Expectation.CRASH).forEach(crash -> checkCrash(crash, crashes));
        checkVerdict();
        // After a wrong verdict, the other expectations would only fail for the same reason.
        for (Expectation expectation : mismatches.isEmpty() ? line.expectations() : List.<Expectation>of()) {
            try {
                compare(expectation);
            } catch (IllegalArgumentException e) {
                return Optional.of(CaseResult.Fault.invalid(expectation.line(), ErrorText.of(e)));
            }
        }
        return mismatches.isEmpty()
                ? Optional.empty()
                : fault(CaseResult.Status.FAILED, mismatches.getFirst().line(), "wrong answer");
    }

    private void checkCrash(Expectation crash, List<Decision.Step> crashes) {
        if (crashes.stream()
                .noneMatch(step ->
                        ((Verdict.Failed) step.outcome().verdict()).detail().contains(crash.value()))) {
            mismatch(crash, crashes.isEmpty() ? verdict() : "another crash");
        }
    }

    /** A line that names no verdict must be accepted, unless it expects a crash. */
    private void checkVerdict() {
        List<Expectation> rejections = expected(Expectation.REJECT);
        boolean mustPass = !expected(Expectation.ACCEPT).isEmpty()
                || (rejections.isEmpty() && expected(Expectation.CRASH).isEmpty());
        if (mustPass && !answer.accepted()) {
            mismatches.add(new CaseResult.Mismatch(line.number(), Expectation.ACCEPT, verdict()));
        }
        // A bare "reject" must come from a hook. Otherwise a misspelt option, which qsub refuses, would pass the case.
        boolean anyoneMay = facts.rejectingHook().isPresent()
                || line.expectations().stream()
                        .anyMatch(other -> Expectation.CRASH.equals(other.key())
                                || (ActualValues.MESSAGE.equals(other.key()) && !other.negated()));
        for (Expectation rejection : rejections) {
            if (answer.accepted() || !answer.message().contains(rejection.value())) {
                mismatch(rejection, verdict());
            } else if (rejection.value().isEmpty() && !anyoneMay) {
                mismatch(rejection, verdict() + "; to expect that, give its text");
            }
        }
    }

    private void compare(Expectation expectation) {
        if (!expectation.isVerdict()) {
            ActualValue fact = facts.of(expectation.key());
            if (!fact.meets(expectation)) {
                mismatch(expectation, fact.describe(expectation.key()));
            }
        }
    }

    private String verdict() {
        return answer.accepted()
                ? Expectation.ACCEPT
                : "%s %s %s"
                        .formatted(
                                Expectation.REJECT,
                                ActualValue.quoted(answer.message()),
                                facts.rejectingHook().map(hook -> "by=" + hook).orElse("(from PBS, not from a hook)"));
    }

    private List<Expectation> expected(String verdict) {
        return line.expectations().stream()
                .filter(expectation -> verdict.equals(expectation.key()))
                .toList();
    }

    private void mismatch(Expectation expectation, String actual) {
        mismatches.add(new CaseResult.Mismatch(expectation.line(), expectation.toString(), actual));
    }

    private Optional<CaseResult.Fault> fault(CaseResult.Status status, int number, String message) {
        return Optional.of(
                new CaseResult.Fault(status, number, message, line.toString(), mismatches, answer.decisions()));
    }
}
