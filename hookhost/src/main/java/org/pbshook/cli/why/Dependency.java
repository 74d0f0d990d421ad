package org.pbshook.cli.why;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.pbshook.model.PbsObject;

/**
 * One condition that a job's {@code depend} still has. The server removes a condition once it is met.
 *
 * @param target a job, or for {@code on} a number of jobs
 */
record Dependency(String type, String target) {
    private static final Map<String, String> CONDITIONS = Map.of(
            "after", "job %s has started",
            "afterok", "job %s has ended without an error",
            "afternotok", "job %s has ended with an error",
            "afterany", "job %s has ended",
            "runone", "job %s is not running, as only one of the two may run",
            "on", "%s more of the jobs that name it in a \"before\" dependency have released it");

    /** Without the conditions that hold other jobs, such as {@code beforeok}. */
    static List<Dependency> of(PbsObject job) {
        List<Dependency> found = new ArrayList<>();
        for (String clause : job.get("depend").orElse("").split(",")) {
            // A server's port comes after an escaped colon.
            String[] parts = clause.split("(?<!\\\\):");
            if (CONDITIONS.containsKey(parts[0])) {
                Stream.of(parts)
                        .skip(1)
                        .forEach(target -> found.add(new Dependency(parts[0], target.split("@", -1)[0])));
            }
        }
        return found;
    }

    /** Follows the words "waits until". */
    String condition() {
        return Objects.requireNonNull(CONDITIONS.get(type)).formatted(target);
    }
}
