package org.pbshook.fairshare;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.pbshook.model.Durations;
import org.pbshook.model.JobId;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Size;

/** One run of a job, from a start to its end or its requeue. */
public record JobRun(PbsObject job) {
    /** The attributes that are read here. */
    public static final List<String> ATTRIBUTES = List.of(
            "ctime",
            "stime",
            "run_count",
            "resources_used",
            "Resource_List",
            "queue",
            "euser",
            "egroup",
            "Account_Name");

    /** Empty for a job that has not started, and for an array's parent, which runs nothing itself. */
    public static Optional<JobRun> of(PbsObject job) {
        return JobId.parse(job.name()).isArray() || job.get("stime").isEmpty()
                ? Optional.empty()
                : Optional.of(new JobRun(job));
    }

    /** Identifies the run. The key includes the job's time of creation, since the server reuses ids. */
    public String key() {
        return job.name() + "/" + job.get("run_count").orElse("1") + "/"
                + job.get("ctime").orElse("");
    }

    public long start() {
        return Long.parseLong(job.get("stime").orElseThrow());
    }

    /** When the run ended, or {@code now} if the server has not said. An earlier run's end does not count. */
    public long endOr(Instant now) {
        return job.get("obittime")
                .map(Long::parseLong)
                .filter(end -> end >= start())
                .orElse(now.getEpochSecond());
    }

    /** The resources used. Empty until the job's host has reported, and after a requeue or a forced deletion. */
    public Map<String, Double> used() {
        return numericValues(job.entries("resources_used"));
    }

    /** What the scheduler gives its formula: once any use is reported, the request stands in for what is not. */
    public Map<String, Double> withRequest(Map<String, Double> used) {
        if (used.isEmpty()) {
            return used;
        }
        Map<String, Double> values = numericValues(job.entries("Resource_List"));
        values.putAll(used);
        return values;
    }

    /**
     * What the run has probably used in all, judging by its times, its request and what it was last seen to have used.
     */
    public Map<String, Double> estimate(Map<String, Double> lastSeen, Instant now) {
        double walltime = Math.max(endOr(now) - start(), lastSeen.getOrDefault("walltime", 0.0));
        double ncpus = numericValues(job.entries("Resource_List")).getOrDefault("ncpus", 1.0);
        double seenFor = lastSeen.getOrDefault("walltime", 0.0);
        Map<String, Double> estimate = new HashMap<>(lastSeen);
        estimate.put("walltime", walltime);
        estimate.putIfAbsent("ncpus", ncpus);
        estimate.put("cput", walltime * (seenFor > 0 ? lastSeen.getOrDefault("cput", 0.0) / seenFor : ncpus));
        return estimate;
    }

    /** The resources that are numbers, in the scheduler's units: seconds and kilobytes. */
    public static Map<String, Double> numericValues(Map<String, String> resources) {
        Map<String, Double> numbers = new TreeMap<>();
        resources.forEach((name, text) -> {
            try {
                if (text.contains(":")) {
                    numbers.put(name, (double) Durations.parse(text));
                } else if (!text.isEmpty() && Character.isLetter(text.charAt(text.length() - 1))) {
                    numbers.put(name, Size.parse(text).kilobytes().doubleValue());
                } else {
                    numbers.put(name, Double.parseDouble(text));
                }
            } catch (IllegalArgumentException _) {
                // Text has no place in a formula.
            }
        });
        return numbers;
    }
}
