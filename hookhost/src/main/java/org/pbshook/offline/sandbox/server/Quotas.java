package org.pbshook.offline.sandbox.server;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.site.EntityLimitEdits;

/** {@code max_queued}, {@code queued_jobs_threshold} and their {@code _res} forms, on a queue or on the server. */
record Quotas(Server server) {
    private static final String JOB_COUNT = "";

    private enum Entity {
        OVERALL('o', ""),
        USER('u', "euser"),
        GROUP('g', "egroup"),
        PROJECT('p', "project");

        private final char letter;
        private final String attribute;

        Entity(char letter, String attribute) {
            this.letter = letter;
            this.attribute = attribute;
        }

        String keyOf(Job job) {
            return letter + ":" + (this == OVERALL ? "PBS_ALL" : job.text(attribute));
        }
    }

    /** @param threshold true for {@code queued_jobs_threshold}, which does not count running jobs */
    private record Quota(String scope, boolean threshold, String resource, ValueType type) implements Jobs.Meter {
        @Override
        public Map<String, BigDecimal> read(Job job) {
            Map<String, BigDecimal> amounts = new HashMap<>();
            if (Jobs.isWithin(scope, job) && !job.isHistory() && !(threshold && job.isInState("RE"))) {
                for (Entity entity : Entity.values()) {
                    amounts.put(entity.keyOf(job), amountOf(job));
                }
            }
            return amounts;
        }

        /** An array counts once for each subjob that has not started. */
        BigDecimal amountOf(Job job) {
            BigDecimal each = JOB_COUNT.equals(resource)
                    ? BigDecimal.ONE
                    : job.resource(resource)
                            .map(value -> StoredValues.amount(type, value))
                            .orElse(BigDecimal.ZERO);
            return job.isArray()
                    ? each.multiply(BigDecimal.valueOf(Subjobs.remaining(job).size()))
                    : each;
        }
    }

    void checkCount(Job job, String scope) {
        for (boolean threshold : List.of(false, true)) {
            settingsOf(scope)
                    .get(attribute(threshold))
                    .ifPresent(limits -> check(
                            job, new Quota(scope, threshold, JOB_COUNT, ValueType.PBS_INT), limits, Optional.empty()));
        }
    }

    /** @param replaced the job as it is counted now, if this is an alteration */
    void checkResources(Job job, String scope, Optional<Job> replaced) {
        for (boolean threshold : List.of(false, true)) {
            settingsOf(scope).entries(attribute(threshold) + "_res").forEach((resource, limits) -> {
                ValueType type = server.site().typeOf(resource);
                if (job.resource(resource).isPresent() && StoredValues.isQuantity(type)) {
                    check(job, new Quota(scope, threshold, resource, type), limits, replaced);
                }
            });
        }
    }

    private static String attribute(boolean threshold) {
        return threshold ? "queued_jobs_threshold" : "max_queued";
    }

    private Attributes settingsOf(String scope) {
        return server.site().queue(scope).orElse(server.settings());
    }

    private void check(Job job, Quota quota, String text, Optional<Job> replaced) {
        Map<String, String> limits = EntityLimitEdits.parse(text);
        BigDecimal added =
                quota.amountOf(job).subtract(replaced.map(quota::amountOf).orElse(BigDecimal.ZERO));
        for (Entity entity : Entity.values()) {
            String key = entity.keyOf(job);
            String limit = limits.getOrDefault(key, limits.get(entity.letter + ":PBS_GENERIC"));
            if (limit != null
                    && server.jobs().total(quota, key).add(added).compareTo(StoredValues.amount(quota.type(), limit))
                            > 0) {
                throw PbsError.QUOTA.withMessage(message(
                        quota, entity, limits.containsKey(key) ? Optional.of(key.substring(2)) : Optional.empty()));
            }
        }
    }

    /** @param name of the entity, if the limit is its own and not the generic one */
    private static String message(Quota quota, Entity entity, Optional<String> name) {
        String where = Jobs.WHOLE_SERVER.equals(quota.scope()) ? "complex" : "queue " + quota.scope();
        String kind = entity.name().toLowerCase(Locale.ROOT);
        String state = quota.threshold() ? " in 'Q' state" : "";
        if (!JOB_COUNT.equals(quota.resource())) {
            String whose = entity == Entity.OVERALL
                    ? ""
                    : name.map(own -> kind + " " + own + "'s ").orElse("per-" + kind + " ");
            return "would exceed %slimit on resource %s in %s%s"
                    .formatted(whose, quota.resource(), where, quota.threshold() ? " for jobs" + state : "");
        }
        return name.map(own -> "Maximum number of jobs%s%s already in %s"
                        .formatted(state, entity == Entity.OVERALL ? "" : " for " + kind + " " + own, where))
                .orElse("would exceed %s's per-%s limit%s"
                        .formatted(where, kind, quota.threshold() ? " of jobs" + state : ""));
    }
}
