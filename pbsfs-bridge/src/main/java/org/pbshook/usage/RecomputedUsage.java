package org.pbshook.usage;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.pbshook.accounting.LoggedRun;
import org.pbshook.fairshare.Accounts;
import org.pbshook.fairshare.Decay;
import org.pbshook.fairshare.JobRun;
import org.pbshook.fairshare.ShareNode;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.fairshare.UsageFormula;
import org.pbshook.model.PbsObject;

/** The usage that a scheduler would have, had it watched every run without a pause. */
public final class RecomputedUsage {
    /** These grow while a job runs. Any other resource counts in full from the start. */
    private static final Set<String> GROWING = Set.of("walltime", "cput");

    /** What has decayed to less than this part of itself is not worked out in detail. */
    private static final double NEGLIGIBLE = 1e-12;

    private final ShareTree tree;
    private final UsageFormula formula;
    private final Decay decay;
    private final long lastDecay;
    private final Map<String, Amount> byEntity = new HashMap<>();
    private final Set<String> chargedGroups = new TreeSet<>();

    /** @param period counted from {@link #lastDecay}; the usage has decayed up to that period */
    private record Amount(double usage, long period) {}

    /**
     * @param lastDecay any time at which usage decayed, in seconds since 1970
     * @throws IllegalArgumentException if the settings cannot be followed
     */
    public RecomputedUsage(ShareTree tree, long lastDecay) {
        this.tree = tree;
        this.lastDecay = lastDecay;
        formula = new UsageFormula(tree.settings().formula());
        decay = tree.settings().decay();
        if (decay.period() <= 0) {
            throw new IllegalArgumentException("fairshare_decay_time is 0, on which the scheduler would hang");
        }
    }

    /** The entity that pays for a run. An account's user pays as the account if the tree has no entry for that user. */
    public static String entityOf(ShareTree tree, PbsObject job) {
        String entity = tree.settings().entityOf(job);
        boolean lacksEntry = tree.settings().isByAccount()
                && tree.find(entity).isEmpty()
                && tree.find(Accounts.accountOf(entity)).isPresent();
        return Accounts.chargedEntity(tree, lacksEntry ? Accounts.accountOf(entity) : entity);
    }

    public void add(LoggedRun logged) {
        JobRun run = new JobRun(logged.job());
        String entity = entityOf(tree, run.job());
        if (tree.find(entity).filter(ShareNode::isGroup).isPresent()) {
            chargedGroups.add(entity);
            return;
        }
        Map<String, Double> reported = run.used();
        Map<String, Double> used =
                run.withRequest(reported.isEmpty() ? run.estimate(Map.of(), Instant.EPOCH) : reported);
        long last = periodOf(logged.end());
        long first =
                Math.max(periodOf(logged.start()), last - (long) (Math.log(NEGLIGIBLE) / Math.log(decay.factor())) - 1);
        double charged = 0;
        for (long period = first; period <= last; period++) {
            long elapsed = lastDecay + (period + 1) * decay.period() - logged.start();
            double cost = formula.cost(
                    period == last ? used : partOf(used, (double) elapsed / (logged.end() - logged.start())));
            byEntity.merge(entity, new Amount(Math.max(0, cost - charged), period), this::sum);
            charged = cost;
        }
    }

    /** The tree with each entity's usage at a time. */
    public ShareTree at(long time) {
        long period = periodOf(time);
        Map<String, Double> usage = new TreeMap<>();
        byEntity.forEach((entity, amount) -> usage.put(
                entity,
                Math.max(UsageFile.FLOOR, sum(amount, new Amount(0, period)).usage())));
        return tree.with(new UsageFile(
                lastDecay + period * decay.period(),
                usage.entrySet().stream()
                        .map(each -> new UsageFile.Entry(each.getKey(), each.getValue()))
                        .toList()));
    }

    /** The groups that runs named as their entity. The scheduler does not keep such usage. */
    public Set<String> chargedGroups() {
        return chargedGroups;
    }

    private long periodOf(long time) {
        return Math.floorDiv(time - lastDecay, decay.period());
    }

    private Amount sum(Amount one, Amount other) {
        long period = Math.max(one.period(), other.period());
        return new Amount(
                one.usage() * Math.pow(decay.factor(), period - one.period())
                        + other.usage() * Math.pow(decay.factor(), period - other.period()),
                period);
    }

    private static Map<String, Double> partOf(Map<String, Double> used, double part) {
        Map<String, Double> scaled = new HashMap<>(used);
        GROWING.forEach(name -> scaled.computeIfPresent(name, (_, amount) -> amount * part));
        return scaled;
    }
}
