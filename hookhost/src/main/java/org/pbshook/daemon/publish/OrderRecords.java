package org.pbshook.daemon.publish;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.ObjectScanner;
import org.pbshook.published.Key;
import org.pbshook.published.RecordWriter;

/** The place of each waiting job in its scheduler's last cycle. */
final class OrderRecords {
    private static final String OWNER = "Job_Owner";

    private final ObjectScanner server;

    /** Of the jobs that were last published privately. Empty for a job that has left. */
    private final Map<String, String> owners = new HashMap<>();

    OrderRecords(ObjectScanner server) {
        this.server = server;
    }

    /** @param isPrivate whether only a job's owner may see its place. The server is then asked who owns new jobs. */
    RecordWriter of(Map<String, CycleLog.Cycle> cycles, boolean isPrivate) {
        if (isPrivate) {
            learnOwners(cycles.values());
        }
        RecordWriter records = new RecordWriter();
        cycles.forEach((scheduler, cycle) -> {
            records.add(
                    Key.cycle(scheduler),
                    new Key.Cycle(cycle.time(), cycle.messages().size()));
            int place = 0;
            for (Map.Entry<String, String> job : cycle.messages().entrySet()) {
                Key.Place value = new Key.Place(++place, job.getValue());
                if (isPrivate) {
                    records.addFor(owners.getOrDefault(job.getKey(), ""), Key.place(job.getKey()), value);
                } else {
                    records.add(Key.place(job.getKey()), value);
                }
            }
        });
        return records;
    }

    private void learnOwners(Collection<CycleLog.Cycle> cycles) {
        Set<String> jobs = new HashSet<>();
        cycles.forEach(cycle -> jobs.addAll(cycle.messages().keySet()));
        owners.keySet().retainAll(jobs);
        List<String> unknown = jobs.stream()
                .filter(job -> !owners.containsKey(job) && JobId.parse(job).isValid())
                .toList();
        server.scan(
                ObjectKind.JOB,
                unknown,
                List.of(OWNER),
                job -> owners.put(job.name(), userOf(job).intern()));
        unknown.forEach(job -> owners.putIfAbsent(job, ""));
    }

    private static String userOf(PbsObject job) {
        return job.get(OWNER).orElse("").replaceFirst("@[^@]*$", "");
    }
}
