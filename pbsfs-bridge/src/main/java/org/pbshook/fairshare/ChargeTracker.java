package org.pbshook.fairshare;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.pbshook.fairshare.RunTable.Run;
import org.pbshook.files.TimedLock;
import org.pbshook.model.PbsObject;

/**
 * Works out what the scheduler has charged each run. PBS records that nowhere, but the usage file shows exactly what
 * each entity has gained. That gain is shared among the entity's runs, none getting more than the usage formula gives
 * for its use. So the runs of an entity never add up to more than it was really charged.
 */
public final class ChargeTracker {
    /** How far outside its own time a run may claim a charge that the entity's other runs have left, in seconds. */
    private static final long MATCH_MARGIN_SECONDS = 300;

    private final Ledger ledger;
    private final LedgerDatabase database;
    private final AccrualTable accruals;
    private final RunTable runs;
    private final TimedLock lock = new TimedLock("the record of charges", LedgerDatabase.LOCK_TIMEOUT);

    public ChargeTracker(Ledger ledger) {
        this.ledger = ledger;
        database = ledger.database();
        accruals = new AccrualTable(database);
        runs = new RunTable(database);
    }

    /**
     * Shares the scheduler's latest charges among the running jobs, and starts recording charges if that has not begun.
     *
     * @param running is asked only if there is something to share
     */
    public void track(Supplier<List<PbsObject>> running) throws IOException {
        lock.withLock(() -> {
            distributeNewCharges(running);
            return this;
        });
    }

    private void distributeNewCharges(Supplier<List<PbsObject>> running) throws IOException {
        boolean starting = accruals.trackingSince().isEmpty();
        List<AccrualTable.Accrual> undistributed = accruals.undistributed();
        if (!starting && undistributed.isEmpty()) {
            return;
        }
        ShareTree tree = ledger.treeOnDisk();
        UsageFormula formula = new UsageFormula(tree.settings().formula());
        List<JobRun> jobs =
                running.get().stream().flatMap(job -> JobRun.of(job).stream()).toList();
        Instant now = ledger.clock().instant();
        database.transaction(() -> {
            if (starting) {
                accruals.startTracking(now);
            }
            Map<String, Run> known = new HashMap<>();
            runs.running().forEach(run -> known.put(run.key(), run));
            Map<String, Run> current = new HashMap<>();
            known.forEach(
                    (key, run) -> current.put(key, run.withUse(run.used(), run.cost(), false, RunTable.State.GONE)));
            for (JobRun job : jobs) {
                Run run = known.containsKey(job.key()) ? known.get(job.key()) : findOrEstimate(job, tree, formula);
                if (run.state() != RunTable.State.ENDED) {
                    double cost = formula.cost(job.withRequest(job.used()));
                    current.put(job.key(), run.withUse(job.used(), cost, false, RunTable.State.RUNNING));
                }
            }
            Map<String, List<Run>> byEntity = current.values().stream()
                    .collect(Collectors.groupingBy(run -> run.charged().entity()));
            for (AccrualTable.Accrual accrual : undistributed) {
                distribute(
                        accrual, byEntity.getOrDefault(accrual.growth().entity(), new ArrayList<>()), tree.settings());
            }
            for (Run run : byEntity.values().stream().flatMap(List::stream).toList()) {
                if (!run.equals(known.get(run.key()))) {
                    runs.save(run, now);
                }
            }
            return now;
        });
    }

    /** Stops recording the scheduler's charges. */
    public void stopTracking() throws IOException {
        if (accruals.trackingSince().isPresent()) {
            lock.withLock(() -> database.transaction(() -> {
                accruals.stopTracking();
                runs.deleteRunning();
                return this;
            }));
        }
    }

    /** The charge so far of a run that may still be going. This changes nothing. */
    public Charge chargeSoFar(JobRun job) throws IOException {
        ShareTree tree = ledger.treeOnDisk();
        UsageFormula formula = new UsageFormula(tree.settings().formula());
        Run run = findOrEstimate(job, tree, formula);
        if (run.state() != RunTable.State.ENDED) {
            double cost = Math.max(run.cost(), formula.cost(job.withRequest(job.used())));
            run = run.withUse(job.used(), cost, false, run.state());
        }
        return toCharge(run, tree);
    }

    /** The charge of a run that has ended. Asking again gives the same answer, apart from later decay. */
    public Charge finalCharge(JobRun job) throws IOException {
        return lock.withLock(() -> finishRun(job));
    }

    private Charge finishRun(JobRun job) throws IOException {
        ShareTree tree = ledger.treeOnDisk();
        UsageFormula formula = new UsageFormula(tree.settings().formula());
        Instant now = ledger.clock().instant();
        return database.transaction(() -> {
            Run run = findOrEstimate(job, tree, formula);
            if (run.state() != RunTable.State.ENDED) {
                boolean unreported = job.used().isEmpty();
                Map<String, Double> used = unreported ? job.estimate(run.used(), now) : job.used();
                run = run.withUse(used, formula.cost(job.withRequest(used)), unreported, RunTable.State.ENDED);
                for (AccrualTable.Accrual accrual : accruals.of(
                        run.charged().entity(),
                        job.start() - MATCH_MARGIN_SECONDS,
                        job.endOr(now) + MATCH_MARGIN_SECONDS)) {
                    double taken = Math.min(run.uncharged(), accrual.growth().gross());
                    if (taken > 0) {
                        run = run.plusCharge(
                                accrual.growth(), taken, tree.settings().decay());
                        accruals.keepRemainder(accrual, accrual.growth().gross() - taken);
                    }
                }
                runs.save(run, now);
            }
            return toCharge(run, tree);
        });
    }

    /**
     * Gives a charge first to the runs most likely to have caused it. Equally likely runs share it in proportion to
     * their uncharged use.
     */
    private void distribute(AccrualTable.Accrual accrual, List<Run> entityRuns, FairshareSettings settings)
            throws IOException {
        Decay decay = settings.decay();
        List<Predicate<Run>> likeliest = List.of(
                run -> run.state() == RunTable.State.RUNNING && run.start() < accrual.until() - 1,
                run -> run.state() == RunTable.State.GONE,
                run -> run.start() <= accrual.until());
        double left = accrual.growth().gross();
        for (Predicate<Run> likely : likeliest) {
            double owed = entityRuns.stream()
                    .filter(likely)
                    .mapToDouble(Run::uncharged)
                    .sum();
            double taken = Math.min(left, owed);
            if (taken > 0) {
                entityRuns.replaceAll(run -> likely.test(run) && run.uncharged() > 0
                        ? run.plusCharge(accrual.growth(), run.uncharged() * (taken / owed), decay)
                        : run);
                left -= taken;
            }
        }
        // With a job_sort_formula, a scheduler whose fair_share was switched off charges the runs of that time again in
        // every cycle, and so more than they have used. The oldest run is one of them.
        Optional<Run> oldest = entityRuns.stream()
                .filter(run -> run.state() == RunTable.State.RUNNING)
                .min(Comparator.comparingLong(Run::start));
        if (left > 0 && !settings.isEverOn() && oldest.isPresent()) {
            entityRuns.set(entityRuns.indexOf(oldest.get()), oldest.get().plusCharge(accrual.growth(), left, decay));
            left = 0;
        }
        accruals.keepRemainder(accrual, left);
    }

    /**
     * A run that began before charges were recorded is taken to have been charged, as early and so as little as can be,
     * if {@code fair_share} has been on all along. If {@code fair_share} only may have been on, the earlier use counts
     * as neither charged nor missed.
     */
    private Run findOrEstimate(JobRun job, ShareTree tree, UsageFormula formula) throws IOException {
        Optional<Run> known = runs.find(job.key());
        if (known.isPresent()) {
            return known.get();
        }
        boolean untracked =
                accruals.trackingSince().map(since -> job.start() < since).orElse(true);
        boolean sameSettings = untracked && !ledger.directory().isConfiguredAfter(job.start());
        boolean free = !untracked || (sameSettings && !tree.settings().isEverOn());
        double gross = free ? 0 : formula.cost(job.withRequest(job.used()));
        double paid = sameSettings && tree.settings().isAlwaysOn() ? gross : 0;
        Decay decay = tree.settings().decay();
        long epoch = tree.usage().lastDecay();
        long decays = epoch > job.start() && decay.period() > 0 ? Math.ceilDiv(epoch - job.start(), decay.period()) : 0;
        UsageGrowth charged = new UsageGrowth(
                tree.settings().entityOf(job.job()), paid * Math.pow(decay.factor(), decays), gross, epoch);
        return new Run(job.key(), job.start(), Map.of(), gross, charged, untracked, RunTable.State.GONE);
    }

    private static Charge toCharge(Run run, ShareTree tree) {
        UsageGrowth charged = run.charged();
        long epoch = tree.usage().lastDecay();
        double amount = tree.settings().decay().convert(charged.amount(), charged.epoch(), epoch);
        String entity = Accounts.chargedEntity(tree, charged.entity());
        return new Charge(run.key(), entity, amount, run.uncharged(), run.estimated(), epoch);
    }
}
