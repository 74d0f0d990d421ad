package org.pbshook.daemon.publish;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.pbshook.model.JobId;
import org.pbshook.model.PbsObject;
import org.pbshook.published.Amounts;
import org.pbshook.published.Key;
import org.pbshook.published.RecordWriter;
import org.pbshook.published.RunLimit;

/** What is running under the limits that have stopped a job, so that {@code why} need not list jobs. */
final class RunningRecords {
    private static final List<String> ATTRIBUTES = List.of("euser", "egroup", "project", "queue");
    private static final String RESOURCES = "Resource_List";

    private RunningRecords() {}

    private record Total(String scheduler, String queue, String entity) {}

    /**
     * @param running lists a scheduler's running jobs, with the given attributes
     * @param isPrivate whether users may see only their own totals, and those of all jobs together
     */
    static RecordWriter of(
            Map<String, CycleLog.Cycle> cycles,
            BiFunction<String, List<String>, List<PbsObject>> running,
            boolean isPrivate) {
        RecordWriter records = new RecordWriter();
        cycles.forEach((scheduler, cycle) -> {
            List<RunLimit> limits = cycle.messages().values().stream()
                    .distinct()
                    .flatMap(message -> RunLimit.namedIn(message).stream())
                    .toList();
            if (!limits.isEmpty()) {
                totals(scheduler, limits, running).forEach((total, sum) -> {
                    Key<Key.Running> key = Key.running(total.scheduler(), total.queue(), total.entity());
                    if (!isPrivate || total.entity().equals(RunLimit.Holder.OVERALL.entity(""))) {
                        records.add(key, sum);
                    } else if (total.entity().startsWith(RunLimit.Holder.USER.entity(""))) {
                        records.addFor(total.entity().substring(2), key, sum);
                    }
                });
            }
        });
        return records;
    }

    private static Map<Total, Key.Running> totals(
            String scheduler, List<RunLimit> limits, BiFunction<String, List<String>, List<PbsObject>> running) {
        Set<String> resources = new HashSet<>();
        Set<RunLimit.Holder> holders = new HashSet<>();
        for (RunLimit limit : limits) {
            limit.resource().ifPresent(resources::add);
            holders.add(limit.holder());
        }
        List<String> attributes = new ArrayList<>(ATTRIBUTES);
        if (!resources.isEmpty()) {
            attributes.add(RESOURCES);
        }
        Map<Total, Key.Running> totals = new HashMap<>();
        for (PbsObject job : running.apply(scheduler, attributes)) {
            if (JobId.parse(job.name()).isArray()) {
                // The server lists an array along with its running subjobs.
                continue;
            }
            Map<String, Double> amounts = new HashMap<>();
            resources.forEach(name -> amounts.put(
                    name, Amounts.parse(job.get(RESOURCES + "." + name).orElse("0"))));
            for (String queue : List.of("", job.get("queue").orElse("?"))) {
                holders.forEach(holder -> totals.merge(
                        new Total(scheduler, queue, holder.entityOf(job)),
                        new Key.Running(1, amounts),
                        RunningRecords::sum));
            }
        }
        return totals;
    }

    private static Key.Running sum(Key.Running one, Key.Running other) {
        Map<String, Double> amounts = new HashMap<>(one.resources());
        other.resources().forEach((name, amount) -> amounts.merge(name, amount, Double::sum));
        return new Key.Running(one.jobs() + other.jobs(), amounts);
    }
}
