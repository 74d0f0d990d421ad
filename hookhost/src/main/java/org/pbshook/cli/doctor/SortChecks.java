package org.pbshook.cli.doctor;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.chunks.ServerResources;
import org.pbshook.files.SchedConfig;
import org.pbshook.model.Cluster;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;

/** {@code node_sort_key}: whether the scheduler can read it. */
final class SortChecks {
    private static final String KEY = "node_sort_key";
    private static final String PRIORITY = "sort_priority";
    private static final String ORDER = "HIGH|High|high|LOW|Low|low";
    private static final Pattern FORM =
            Pattern.compile("\\s*(\\S+)\\s+(" + ORDER + ")(?:\\s+(total|assigned|unused)(?:\\s.*)?)?\\s*");
    private static final Pattern REVERSED = Pattern.compile("\\s*(" + ORDER + ")\\s+(\\S+)(.*)");

    private SortChecks() {}

    static List<Finding> of(LiveSite site, LocalScheduler scheduler) {

        List<Finding> findings = new ArrayList<>();
        for (SchedConfig.Line line : scheduler.config().all(KEY)) {
            if (line.hasValidPeriod()) {
                checkLine(scheduler, line, site.cluster()).ifPresent(findings::add);
            }
        }
        return findings;
    }

    private static Optional<Finding> checkLine(
            LocalScheduler scheduler, SchedConfig.Line line, Optional<Cluster> cluster) {
        BiFunction<String, String, Optional<Finding>> finding = (cause, value) -> Optional.of(Finding.problem(
                KEY,
                "%s: \"%s\" %s".formatted(scheduler.locationOf(line), line.value(), cause),
                scheduler.thenReload("write %s: \"%s\" ALL".formatted(KEY, value))));
        Matcher reversed = REVERSED.matcher(line.value());
        if (reversed.matches()) {
            return finding.apply(
                    "has its order before its resource, which the scheduler drops or, in some releases, crashes on",
                    reversed.replaceFirst("$2 $1$3"));
        }
        Matcher form = FORM.matcher(line.value());
        if (!form.matches()) {
            return finding.apply("is not a resource, HIGH or LOW, and perhaps total, assigned or unused", "mem LOW");
        }
        boolean numeric = List.of(PRIORITY, "last_used_time").contains(form.group(1))
                || cluster.isEmpty()
                || ServerResources.isNumeric(cluster.get(), form.group(1));
        return numeric ? Optional.empty() : finding.apply("names no numeric resource, so it sorts nothing", "mem LOW");
    }
}
