package org.pbshook.offline.sandbox.server;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ChangedJobs;
import org.pbshook.offline.sandbox.protocol.AttributeNames;

/** The jobs that a server holds, with running totals so that no request has to walk them all. */
final class Jobs {
    /** The scope of a total that covers every queue. */
    static final String WHOLE_SERVER = "";

    /** A set of totals that is kept up to date as jobs change. Equal meters share their totals. */
    interface Meter {
        /** What the job adds to each of the meter's totals. */
        Map<String, BigDecimal> read(Job job);
    }

    private record States(String scope) implements Meter {
        @Override
        public Map<String, BigDecimal> read(Job job) {
            return isWithin(scope, job) ? Map.of(job.text(AttributeNames.JOB_STATE), BigDecimal.ONE) : Map.of();
        }
    }

    private final Map<String, Job> byId = new LinkedHashMap<>();
    private final ChangedJobs changed = new ChangedJobs(byId::keySet);
    private final Map<Meter, Map<String, BigDecimal>> totals = new HashMap<>();
    /**
     * The shared jobs that these were copied from. Their totals are computed once, for all the sandboxes that start
     * from them.
     */
    private @Nullable Jobs origin;

    static boolean isWithin(String scope, Job job) {
        return WHOLE_SERVER.equals(scope) || scope.equals(job.queue());
    }

    /** The stored job, which the caller must not change. */
    Optional<Job> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    /** The jobs in the order in which they entered their queues. */
    Stream<Job> stream() {
        return byId.values().stream();
    }

    void save(Job job) {
        Job stored = job.copy();
        Job before = byId.get(job.id());
        if (before != null) {
            updateTotals(before, -1);
            if (!before.text("queue_rank").equals(job.text("queue_rank"))) {
                byId.remove(job.id());
            }
        }
        byId.put(job.id(), stored);
        changed.add(job.id());
        updateTotals(stored, 1);
    }

    /** Adds shared jobs, which nobody may change from then on. A job that is here already stays as it is. */
    void addShared(Jobs others) {
        if (byId.isEmpty() && totals.isEmpty() && !others.byId.isEmpty()) {
            origin = others;
            changed.reset();
            byId.putAll(others.byId);
        } else {
            others.stream().filter(job -> !byId.containsKey(job.id())).forEach(this::save);
        }
    }

    ChangedJobs changed() {
        return changed;
    }

    void remove(String id) {
        changed.add(id);
        Optional.ofNullable(byId.remove(id)).ifPresent(job -> updateTotals(job, -1));
    }

    BigDecimal total(Meter meter, String key) {
        return totalsOf(meter).getOrDefault(key, BigDecimal.ZERO);
    }

    private Map<String, BigDecimal> totalsOf(Meter meter) {
        return totals.computeIfAbsent(meter, _ -> {
            Map<String, BigDecimal> amounts = new HashMap<>(origin == null ? Map.of() : origin.totalsOf(meter));
            Map<String, Job> counted = origin == null ? Map.of() : origin.byId;
            differing(counted, byId).forEach(job -> add(amounts, meter, job, -1));
            differing(byId, counted).forEach(job -> add(amounts, meter, job, 1));
            return amounts;
        });
    }

    /**
     * The jobs that the other map lacks or holds in another version. Identity is enough, since saving a job copies it.
     */
    private static Stream<Job> differing(Map<String, Job> jobs, Map<String, Job> from) {
        return jobs.values().stream().filter(job -> from.get(job.id()) != job);
    }

    /** How many jobs are in any of the states, given by their letters. */
    long countInStates(String scope, String states) {
        Meter meter = new States(scope);
        return states.chars()
                .mapToLong(state -> total(meter, Character.toString(state)).longValue())
                .sum();
    }

    long countUnfinished(String scope) {
        return countInStates(scope, "TQHWREB");
    }

    private void updateTotals(Job job, int sign) {
        totals.forEach((meter, amounts) -> add(amounts, meter, job, sign));
    }

    private static void add(Map<String, BigDecimal> amounts, Meter meter, Job job, int sign) {
        meter.read(job)
                .forEach((key, amount) -> amounts.merge(key, sign < 0 ? amount.negate() : amount, BigDecimal::add));
    }
}
