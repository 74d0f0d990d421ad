package org.pbshook.functions.fairshare;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.fairshare.Adjustment;
import org.pbshook.fairshare.Charge;
import org.pbshook.fairshare.DamagedUsageException;
import org.pbshook.fairshare.JobRun;
import org.pbshook.fairshare.Ledger;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageCopies;
import org.pbshook.fairshare.UsageFormula;
import org.pbshook.files.DamagedDatabaseException;
import org.pbshook.files.DatabaseHolder;
import org.pbshook.model.Cluster;
import org.pbshook.model.Deadline;

/** A real scheduler's fairshare, in the daemon. The ledger is created only when it is first needed. */
final class LiveSchedulerFairshare implements SchedulerFairshare, AutoCloseable {
    /** A cycle that saw a job just before its end may take this long to write what it charged. */
    private static final Duration LAST_CHARGE_DELAY = Duration.ofSeconds(2);
    /** For how long changes wait behind a batch before a cycle is started to take it. */
    private static final Duration EXTRA_CYCLE_DELAY = Duration.ofSeconds(1);

    private static final Duration PURGE_INTERVAL = Duration.ofMinutes(10);

    private final String name;
    private final SchedPriv directory;
    private final SchedulerRegistry schedulers;
    private final DatabaseHolder<Ledger> ledger;

    // These belong to the thread that calls maintain().
    private @Nullable Ledger lastLedger;
    private @Nullable ShareTree lastTree;
    private long generation;
    private Optional<Deadline> cycleDue = Optional.empty();
    private Deadline nextPurge = Deadline.after(Duration.ZERO);

    LiveSchedulerFairshare(String name, Path directory, SchedulerRegistry schedulers) {
        this.name = name;
        this.directory = new SchedPriv(directory);
        this.schedulers = schedulers;
        ledger = Ledger.holder(this.directory);
    }

    String name() {
        return name;
    }

    SchedPriv directory() {
        return directory;
    }

    Ledger ledger() throws IOException {
        return ledger.get();
    }

    @Override
    public ShareTree treeOnDisk() throws IOException {
        try {
            return directory.readOrLast();
        } catch (DamagedUsageException e) {
            if (!directory.hasLedger()) {
                throw e;
            }
            return ledger().treeOnDisk();
        }
    }

    @Override
    public ShareTree treeWithPending(Cluster cluster) throws IOException {
        try {
            return directory.hasPendingChanges() ? ledger().treeWithPending() : treeOnDisk();
        } catch (DamagedDatabaseException _) {
            // No change is on its way from a damaged ledger, so the files have the scheduler's own figures.
            return treeOnDisk();
        }
    }

    @Override
    public int record(List<Adjustment> adjustments, long epoch) throws IOException {
        return ledger().record(adjustments, epoch);
    }

    @Override
    public Charge charge(JobRun run, boolean ended, Cluster cluster) throws IOException {
        if (!ended) {
            return ledger().charges().chargeSoFar(run);
        }
        Instant now = Instant.now();
        Duration left =
                Duration.between(now, Instant.ofEpochSecond(run.endOr(now)).plus(LAST_CHARGE_DELAY));
        try {
            // If the deadline cuts this short, the ledger refuses what follows, and the event is delivered again.
            Thread.sleep(
                    Deadline.within(Duration.ofMillis(Math.clamp(left.toMillis(), 0, LAST_CHARGE_DELAY.toMillis())))
                            .left());
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the daemon is stopping");
        }
        try {
            ledger().deliver();
        } catch (DamagedUsageException _) {
            // What was charged before the damage is known, and other events should not wait for a repair.
        }
        trackCharges();
        return ledger().charges().finalCharge(run);
    }

    @Override
    public void saveCopyFor(String hook) throws IOException {
        UsageCopies.saveOnceFor(ledger(), hook);
    }

    @Override
    public boolean areAccountsMerged() {
        return directory.areAccountsMerged();
    }

    /** @param trackCharges whether any hook may ask what a run was charged */
    void maintain(boolean trackCharges) throws IOException {
        boolean fairShareOn = directory.settings().isEverOn();
        if (!fairShareOn && !directory.hasLedger()) {
            return;
        }
        Ledger open = ledger();
        open.holdDaemonLock();
        ShareTree tree = directory.read();
        if (open != lastLedger || tree != lastTree || directory.hasPendingChanges()) {
            open.deliver();
            lastLedger = open;
            lastTree = tree;
        }
        startCycleIfOverdue(open);
        if (trackCharges && UsageFormula.isSupported(tree.settings().formula())) {
            trackCharges();
        } else {
            open.charges().stopTracking();
        }
        if (nextPurge.hasPassed()) {
            nextPurge = Deadline.after(PURGE_INTERVAL);
            open.purgeOldRows();
        }
    }

    private void trackCharges() throws IOException {
        ledger().charges().track(() -> schedulers.runningJobs(name, JobRun.ATTRIBUTES));
    }

    /**
     * The next cycle takes one batch. Changes that wait behind it would miss that cycle, so this starts an extra cycle,
     * once for each batch.
     */
    private void startCycleIfOverdue(Ledger open) throws IOException {

        if (!directory.hasPendingChanges() || !open.hasQueued()) {
            generation = -1;
        } else if (generation != open.generation()) {
            generation = open.generation();
            cycleDue = Optional.of(Deadline.after(EXTRA_CYCLE_DELAY));
        } else if (cycleDue.filter(Deadline::hasPassed).isPresent()) {
            cycleDue = Optional.empty();
            schedulers.startCycle(directory.root());
        }
    }

    @Override
    public void close() throws IOException {
        ledger.close();
    }
}
