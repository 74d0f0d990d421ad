package org.pbshook.allocations;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.pbshook.model.Durations;

/** Tells a user why a project cannot pay for a job, and what would fit. */
public final class Shortfall {
    /** Part of the comment of a job that waits for hours. */
    public static final String WAITS = " has too few cpu-hours for this job to start";

    private Shortfall() {}

    /** @param held what the job has reserved of this project already */
    static String ofRequest(Project project, LocalDate day, JobCost cost, long held) {
        long available = Math.max(0, project.available(day));
        String need = held > 0
                ? "This change needs %s more cpu-hours".formatted(Hours.format(cost.total() - held))
                : cost.runs() > 1
                        ? "This array needs %s cpu-hours for its %d subjobs"
                                .formatted(Hours.format(cost.total()), cost.runs())
                        : "This job needs %s cpu-hours".formatted(Hours.format(cost.total()));
        if (project.grantsOn(day).isEmpty()) {
            return "%s, and project %s has none. %s".formatted(need, project.name(), whenGrantsAreValid(project, day));
        }
        return "%s, and project %s has %s available (%s granted, %s spent, %s reserved for other jobs).%s"
                .formatted(
                        need,
                        project.name(),
                        Hours.format(available),
                        Hours.format(project.granted(day)),
                        Hours.format(project.spent(day)),
                        Hours.format(project.reserved() - held),
                        whatFits(cost, available + held));
    }

    static String ofStart(Project project, LocalDate day, JobCost cost) {
        return "Project %s%s: it needs %s, and %s are left beside the running jobs.%s"
                .formatted(
                        project.name(),
                        WAITS,
                        Hours.format(cost.ofRun()),
                        Hours.format(Math.max(0, project.availableToStart(day))),
                        project.grantsOn(day).isEmpty() ? " " + whenGrantsAreValid(project, day) : "");
    }

    private static String whatFits(JobCost cost, long amount) {
        BigDecimal perSecond =
                cost.rate().multiply(BigDecimal.valueOf(cost.runs())).movePointRight(3);
        long seconds = BigDecimal.valueOf(amount)
                .divide(perSecond, 0, RoundingMode.DOWN)
                .longValue();
        long subjobs = amount / cost.ofRun();
        List<String> options = new ArrayList<>();
        if (seconds > 0) {
            options.add("walltime=" + Durations.format(seconds));
        }
        if (subjobs > 0) {
            options.add(subjobs + (subjobs == 1 ? " subjob" : " subjobs"));
        }
        return options.isEmpty() ? "" : " It would fit with " + String.join(", or with ", options) + ".";
    }

    private static String whenGrantsAreValid(Project project, LocalDate day) {
        List<Validity> all = project.grants().stream().map(Grant::validity).toList();
        return all.stream()
                .map(Validity::from)
                .filter(day::isBefore)
                .min(Comparator.naturalOrder())
                .map("Its next grant starts on %s."::formatted)
                .orElseGet(() ->
                        "Its last grant ended on %s.".formatted(all.getLast().lastDay()));
    }
}
