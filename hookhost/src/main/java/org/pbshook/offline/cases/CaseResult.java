package org.pbshook.offline.cases;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.pbshook.chain.Decision;
import org.pbshook.model.Problem;

/**
 * How a case ended, or why a file could not be used.
 *
 * @param line where the case starts; 0 for a file as a whole
 * @param name empty for a file
 */
public record CaseResult(String file, int line, String name, Duration time, Optional<Fault> fault) {
    public enum Status {
        PASSED,
        /** The hooks ran, but the result was not as expected. */
        FAILED,
        /** A hook raised an exception or overran its alarm. */
        CRASHED,
        /** The case, or a file that it needs, makes no sense. */
        INVALID;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Both sides are written as expectations are. */
    public record Mismatch(int line, String expected, String actual) {}

    /**
     * What ended a case.
     *
     * @param command the line that went wrong, if it ran
     * @param decisions what the hooks did on that line
     */
    public record Fault(
            Status status,
            int line,
            String message,
            String command,
            List<Mismatch> mismatches,
            List<Decision> decisions) {
        static Fault invalid(int line, String message) {
            return new Fault(Status.INVALID, line, message, "", List.of(), List.of());
        }
    }

    static CaseResult of(Problem problem) {
        Fault fault = Fault.invalid(problem.line(), problem.message());
        return new CaseResult(problem.file(), problem.line(), "", Duration.ZERO, Optional.of(fault));
    }

    public Status status() {
        return fault.map(Fault::status).orElse(Status.PASSED);
    }
}
