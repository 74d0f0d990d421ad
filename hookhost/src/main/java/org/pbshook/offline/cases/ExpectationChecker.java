package org.pbshook.offline.cases;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.chain.Decision;
import org.pbshook.model.ErrorText;
import org.pbshook.model.Verdict;
import org.pbshook.offline.sandbox.CommandResult;

/** Compares a line's results with its expectations. */
final class ExpectationChecker {
    private final CaseLine line;
    private final ActualValues actual;
    private final CommandResult result;
    private final List<CaseResult.Mismatch> mismatches = new ArrayList<>();

    private ExpectationChecker(CaseLine line, ActualValues actual) {
        this.line = line;
        this.actual = actual;
        this.result = actual.result();
    }

    /** Empty if all is as expected. */
    static Optional<CaseResult.Fault> check(CaseLine line, ActualValues actual) {
        return new ExpectationChecker(line, actual).findFault();
    }

    private Optional<CaseResult.Fault> findFault() {
        List<Decision.Step> crashes = actual.steps()
                .filter(step -> step.outcome().verdict() instanceof Verdict.Failed)
                .toList();
        if (!crashes.isEmpty() && expectationsOf(Expectation.CRASH).isEmpty()) {
            return fault(
                    CaseResult.Status.CRASHED,
                    line.number(),
                    "hook %s crashed".formatted(crashes.getFirst().hook()));
        }
        expectationsOf(Expectation.CRASH).forEach(crash -> checkCrash(crash, crashes));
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
            addMismatch(crash, crashes.isEmpty() ? describeVerdict() : "another crash");
        }
    }

    /** A line that names no verdict must be accepted, unless it expects a crash. */
    private void checkVerdict() {
        List<Expectation> rejections = expectationsOf(Expectation.REJECT);
        boolean mustPass = !expectationsOf(Expectation.ACCEPT).isEmpty()
                || (rejections.isEmpty() && expectationsOf(Expectation.CRASH).isEmpty());
        if (mustPass && !result.accepted()) {
            mismatches.add(new CaseResult.Mismatch(line.number(), Expectation.ACCEPT, describeVerdict()));
        }
        // A bare "reject" must come from a hook. Otherwise a misspelt option, which qsub refuses, would pass the case.
        boolean isSourceKnown = actual.rejectingHook().isPresent()
                || line.expectations().stream()
                        .anyMatch(other -> Expectation.CRASH.equals(other.key())
                                || (ActualValues.MESSAGE.equals(other.key()) && !other.negated()));
        for (Expectation rejection : rejections) {
            if (result.accepted() || !result.message().contains(rejection.value())) {
                addMismatch(rejection, describeVerdict());
            } else if (rejection.value().isEmpty() && !isSourceKnown) {
                addMismatch(rejection, describeVerdict() + "; to expect that, give its text");
            }
        }
    }

    private void compare(Expectation expectation) {
        if (!expectation.isVerdict()) {
            ActualValue value = actual.lookUp(expectation.key());
            if (!value.meets(expectation)) {
                addMismatch(expectation, value.describe(expectation.key()));
            }
        }
    }

    private String describeVerdict() {
        String source = actual.rejectingHook().map(hook -> "by=" + hook).orElse("(from PBS, not from a hook)");
        return result.accepted()
                ? Expectation.ACCEPT
                : String.join(" ", Expectation.REJECT, ActualValue.quoted(result.message()), source);
    }

    private List<Expectation> expectationsOf(String verdict) {
        return line.expectations().stream()
                .filter(expectation -> verdict.equals(expectation.key()))
                .toList();
    }

    private void addMismatch(Expectation expectation, String actual) {
        mismatches.add(new CaseResult.Mismatch(expectation.line(), expectation.toString(), actual));
    }

    private Optional<CaseResult.Fault> fault(CaseResult.Status status, int number, String message) {
        return Optional.of(
                new CaseResult.Fault(status, number, message, line.toString(), mismatches, result.decisions()));
    }
}
