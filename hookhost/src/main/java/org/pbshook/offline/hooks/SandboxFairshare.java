package org.pbshook.offline.hooks;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.pbshook.fairshare.Accounts;
import org.pbshook.fairshare.Adjustment;
import org.pbshook.fairshare.Charge;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.JobRun;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageDraft;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.fairshare.UsageFormula;
import org.pbshook.functions.HostFunctions;
import org.pbshook.functions.fairshare.FairshareFunctions;
import org.pbshook.functions.fairshare.SchedulerFairshare;
import org.pbshook.functions.fairshare.SiteFairshare;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.RecentEntries;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;

/**
 * A fairshare that exists only in memory, for hooks that run against the sandbox. Its scheduler charges each running
 * job every ten minutes from the job's start, as an idle one would, and so misses tails and short jobs. Nothing decays.
 *
 * <p>To show a refund, as in the demo, run {@code refund_at_end} enabled, {@code qrun} a job, move the clock on by ten
 * minutes or more, and {@code end} it. The hook logs what it gave back and the usage that is left. {@link #tree} has
 * the usage at any moment.
 */
public final class SandboxFairshare implements SiteFairshare, SchedulerFairshare {
    /** Charges each user's cpu-seconds. */
    public static final String SCHED_CONFIG = """
            fair_share: true ALL
            fairshare_usage_res: ncpus*walltime
            unknown_shares: 10
            """;

    private static final long CYCLE_SECONDS = 600;
    /** How many runs and keys are kept, so that a replay of years needs no more memory than one of weeks. */
    private static final int MAX_REMEMBERED = 200_000;

    private final Set<String> appliedKeys = Collections.newSetFromMap(new RecentEntries<>(MAX_REMEMBERED));
    /** What each run has been charged so far, by the run's key. */
    private final Map<String, Double> charged = new RecentEntries<>(MAX_REMEMBERED);

    private @Nullable UsageFormula formula;
    private ShareTree tree;
    private Function<String, Optional<PbsObject>> savedJobs = _ -> Optional.empty();

    /** Starts with no usage, and charges each user's cpu-seconds. */
    public SandboxFairshare() {
        this(new ShareTree(FairshareSettings.parse(SCHED_CONFIG), ResourceGroup.parse(""), UsageFile.EMPTY));
    }

    /** Starts as a copy of a site's own. */
    public SandboxFairshare(ShareTree start) {
        tree = start;
    }

    /**
     * @param jobs looks up a job by id as it was when the usage was saved. The saved usage includes what the job had
     *     used by then.
     */
    public void assumeCharged(Function<String, Optional<PbsObject>> jobs) {
        savedJobs = jobs;
    }

    public HostFunctions addTo(HostFunctions hostFunctions) {
        FairshareFunctions.addTo(hostFunctions, this);
        return hostFunctions;
    }

    /** The tree at the sandbox's time, with the running jobs charged. */
    public ShareTree tree(Cluster cluster) {
        List<Adjustment> due = new ArrayList<>();
        running(DEFAULT, cluster).forEach(job -> JobRun.of(job).ifPresent(run -> accrue(run, false, cluster, due)));
        apply(due);
        return tree;
    }

    /** Charges a run that has ended. A real scheduler charges every run, whether or not a hook reads the usage. */
    public void chargeEndedRun(PbsObject job, Cluster cluster) {
        if (UsageFormula.isSupported(tree.settings().formula())) {
            JobRun.of(job).ifPresent(run -> charge(run, true, cluster));
        }
    }

    /** As {@code pbsfs -s} does. What running jobs have been charged so far is included. */
    public void setUsage(String entity, double amount, Cluster cluster) {
        tree(cluster).requireLeaf(entity);
        apply(List.of(new Adjustment("", Adjustment.Kind.SET, entity, amount, "pbshook", "")));
    }

    @Override
    public ShareTree treeOnDisk() {
        return tree;
    }

    @Override
    public ShareTree treeWithPending(Cluster cluster) {
        return tree(cluster);
    }

    @Override
    public int record(List<Adjustment> adjustments, long epoch) {
        return apply(adjustments.stream()
                .filter(adjustment -> appliedKeys.add(adjustment.key()))
                .toList());
    }

    @Override
    public Charge charge(JobRun run, boolean ended, Cluster cluster) {
        List<Adjustment> due = new ArrayList<>();
        Charge charge = accrue(run, ended, cluster, due);
        apply(due);
        return charge;
    }

    /** @param due receives what the scheduler would add to usage now */
    private Charge accrue(JobRun run, boolean ended, Cluster cluster, List<Adjustment> due) {
        boolean reported = ended && !run.used().isEmpty();
        Map<String, Double> used =
                reported ? run.used() : run.estimate(run.used(), Instant.now().plus(cluster.clockOffset()));
        double walltime = used.getOrDefault("walltime", 0.0);
        double chargedSeconds = walltime - walltime % CYCLE_SECONDS;
        Map<String, Double> chargedUse = new HashMap<>(used);
        chargedUse.put("walltime", chargedSeconds);
        chargedUse.computeIfPresent("cput", (_, cput) -> cput * chargedSeconds / walltime);

        String entity = Accounts.chargedEntity(tree, tree.settings().entityOf(run.job()));
        double before = Objects.requireNonNullElseGet(charged.get(run.key()), () -> chargedBeforeSnapshot(run));
        double total = Math.max(
                before,
                chargedSeconds > 0 && tree.settings().isEverOn() ? formula().cost(run.withRequest(chargedUse)) : 0);
        if (total > before) {
            // Re-inserting the run keeps it from being evicted while it is still being charged.
            charged.remove(run.key());
            charged.put(run.key(), total);
            due.add(new Adjustment("", Adjustment.Kind.ADD, entity, total - before, "scheduler", ""));
        }
        return new Charge(
                run.key(),
                entity,
                total,
                Math.max(0, formula().cost(run.withRequest(used)) - total),
                ended && !reported,
                tree.usage().lastDecay());
    }

    /**
     * Parsed on first use, so that a site with an unsupported formula can still try hooks that do not use fairshare.
     */
    private UsageFormula formula() {
        if (formula == null) {
            formula = new UsageFormula(tree.settings().formula());
        }
        return formula;
    }

    private double chargedBeforeSnapshot(JobRun run) {
        return savedJobs
                .apply(run.job().name())
                .flatMap(JobRun::of)
                .filter(saved -> saved.key().equals(run.key()) && !saved.used().isEmpty())
                .map(saved -> formula().cost(saved.withRequest(saved.used())))
                .orElse(0.0);
    }

    @Override
    public void saveCopyFor(String hook) {
        // The files that the sandbox started from are never written.
    }

    @Override
    public boolean areAccountsMerged() {
        return false;
    }

    @Override
    public SchedulerFairshare of(String scheduler) {
        if (!scheduler.equals(DEFAULT)) {
            throw new IllegalArgumentException("the sandbox has only the default scheduler, not " + scheduler);
        }
        return this;
    }

    @Override
    public List<SchedulerFairshare> all() {
        return List.of(this);
    }

    @Override
    public String schedulerOf(String queue, boolean mayAsk) {
        return DEFAULT;
    }

    @Override
    public List<PbsObject> running(String scheduler, Cluster cluster) {
        return cluster.list(ObjectKind.JOB, "").stream()
                .filter(job -> StateCodes.toWord(
                                ValueType.JOB_STATE, job.get("job_state").orElse(""))
                        .equals("R"))
                .toList();
    }

    /** Adds the member's entry at once. Jobs that are already queued keep their names. */
    @Override
    public void shareAccounts(Optional<List<String>> only, Optional<String> member) {
        member.ifPresent(name -> {
            String account = Accounts.accountOf(name);
            List<ResourceGroup.Declaration> lines = new ArrayList<>(tree.group().declarations());
            Accounts.entries(Set.of(account), Set.of(name)).stream()
                    .filter(line -> !lines.contains(line))
                    .forEach(lines::add);
            Double usage = tree.usage().byEntity().get(account);
            tree = new ShareTree(
                    tree.settings(), new ResourceGroup(lines, tree.group().problems()), tree.usage());
            if (usage != null) {
                apply(Accounts.moveUsage(account, Accounts.pastUsageEntry(account), usage, "pbshook"));
            }
        });
    }

    private int apply(List<Adjustment> adjustments) {
        if (adjustments.isEmpty()) {
            return 0;
        }
        long epoch = tree.usage().lastDecay();
        UsageDraft balances = new UsageDraft(tree);
        adjustments.forEach(adjustment -> balances.apply(adjustment, epoch));
        tree = tree.with(balances.toFile(epoch));
        return adjustments.size();
    }
}
