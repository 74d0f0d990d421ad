package org.pbshook.fairshare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.pbshook.files.AtomicFiles;

/**
 * Takes adjustments from the ledger into the usage file exactly once, while the scheduler goes on rewriting that file
 * without a lock. docs/reference/fairshare-ledger.md has the protocol. All of its state is on disk, so any process that
 * holds the directory's lock can go on from where another was killed.
 */
final class UsageFileWriter {
    /** With a shorter decay period, the epoch's shift of one second cannot be told from a decay. */
    private static final long MIN_DECAY_SECONDS = 3;

    private final SchedPriv directory;
    private final UsageSwap swap;
    private final LedgerDatabase database;
    private final AdjustmentTable adjustmentTable;
    private final Checkpoint checkpoint;
    private final AccrualTable accruals;
    private final InstantSource clock;

    UsageFileWriter(SchedPriv directory, UsageSwap swap, LedgerDatabase database, InstantSource clock) {
        this.directory = directory;
        this.swap = swap;
        this.database = database;
        this.clock = clock;
        adjustmentTable = new AdjustmentTable(database);
        checkpoint = new Checkpoint(database);
        accruals = new AccrualTable(database);
    }

    /** Does what can be done without waiting for the scheduler. */
    void step() throws IOException {
        if (tryFinishBatch()) {
            if (adjustmentTable.hasPending() && (!swap.isTouched() || !swap.isSchedulerRunning())) {
                sendBatch();
                tryFinishBatch();
            } else {
                refreshGoodCopy();
            }
        }
    }

    /** Finishes the pending batch if its outcome is known. Returns whether no batch is pending any more. */
    private boolean tryFinishBatch() throws IOException {
        Optional<PendingBatch> sent = checkpoint.pendingBatch();
        if (sent.isEmpty()) {
            return true;
        }
        PendingBatch batch = sent.get();
        if (swap.hasDraft()) {
            return finishBatch(LedgerEntry.State.QUEUED);
        }
        if (!batch.touched()) {
            // The scheduler would forget everything that a damaged file lacks, so this must succeed first.
            swap.read();
            requestLoad();
        }
        // Only a file that is read after this can show what the scheduler has in memory.
        boolean loaded = batch.direct() || !swap.isTouched() || !swap.isSchedulerRunning();
        long pbsfsEdit = directory.lastPbsfsEdit();
        ShareTree tree = swap.read();
        Decay decay = tree.settings().decay();
        PendingBatch.BatchStatus status = batch.statusIn(tree.usage(), decay);
        if (!loaded && status == PendingBatch.BatchStatus.PRESENT) {
            return false;
        }
        Checkpoint.Copy base = checkpoint.lastGoodCopy().orElseThrow();
        boolean edited = directory.lastPbsfsEdit() != base.pbsfsEdit();
        if (!loaded && (edited || status == PendingBatch.BatchStatus.UNCLEAR)) {
            return false;
        }
        if (status == PendingBatch.BatchStatus.UNCLEAR && edited) {
            status = swap.readPbsfsBackup()
                    .map(file -> batch.statusIn(file, decay))
                    .orElse(status);
        }
        return switch (status) {
            case PRESENT -> recordLoaded(base, new Checkpoint.Copy(clock.instant(), pbsfsEdit, tree.usage()), decay);
            case ABSENT -> finishBatch(LedgerEntry.State.QUEUED);
            case UNCLEAR ->
                database.transaction(() -> {
                    checkpoint.save(new Checkpoint.Copy(clock.instant(), pbsfsEdit, tree.usage()));
                    return finishBatch(LedgerEntry.State.UNCERTAIN);
                });
        };
    }

    private boolean recordLoaded(Checkpoint.Copy base, Checkpoint.Copy now, Decay decay) throws IOException {
        UsageFile replaced = swap.readOldFile().orElse(base.usage());
        return database.transaction(() -> {
            for (LedgerEntry entry : adjustmentTable.pending()) {
                if (entry.state() == LedgerEntry.State.SENT
                        && entry.adjustment().kind() == Adjustment.Kind.DECAY) {
                    accruals.decayOnce(decay);
                }
            }
            for (UsageGrowth growth : UsageGrowth.between(base.usage(), replaced, decay)) {
                String why = "charged while the file was being replaced";
                Adjustment carry = new Adjustment(
                        Adjustment.newKey(), Adjustment.Kind.CARRY, growth.entity(), growth.amount(), "scheduler", why);
                adjustmentTable.add(carry, growth.epoch(), now.time());
                accruals.add(List.of(growth), base.time(), now.time());
            }
            recordGrowth(new Checkpoint.Copy(base.time(), base.pbsfsEdit(), checkpoint.batchUsage()), now, decay);
            return finishBatch(LedgerEntry.State.LANDED);
        });
    }

    private boolean finishBatch(LedgerEntry.State state) throws IOException {
        return database.transaction(() -> {
            adjustmentTable.finishSent(state);
            checkpoint.endBatch();
            return true;
        });
    }

    private void sendBatch() throws IOException {
        swap.read();
        boolean direct = !swap.isSchedulerRunning();
        swap.linkOldFile();
        ShareTree tree = refreshGoodCopy();
        Decay decay = tree.settings().decay();
        if (!direct && decay.period() < MIN_DECAY_SECONDS) {
            throw new IOException(
                    "usage cannot be changed safely while fairshare_decay_time is under " + MIN_DECAY_SECONDS + " s");
        }
        UsageDraft draft = new UsageDraft(tree);
        Map<LedgerEntry, OptionalDouble> results = new LinkedHashMap<>();
        for (LedgerEntry entry : adjustmentTable.pending()) {
            Adjustment adjustment = entry.adjustment();
            draft.apply(adjustment, entry.epoch());
            boolean all = adjustment.kind().affectsAllEntities();
            results.put(entry, all ? OptionalDouble.empty() : OptionalDouble.of(draft.usageOf(adjustment.entity())));
        }
        long before = tree.usage().lastDecay();
        long wanted = draft.lastDecay(clock.instant());
        UsageFile written = draft.toFile(direct ? wanted : acknowledgementEpoch(before, wanted, decay));
        swap.writeDraft(written);
        database.transaction(() -> {
            for (Map.Entry<LedgerEntry, OptionalDouble> result : results.entrySet()) {
                adjustmentTable.markSent(result.getKey(), result.getValue());
            }
            checkpoint.beginBatch(
                    new PendingBatch(before, written.lastDecay(), decay.period(), direct, false), written);
            return written;
        });
        // Writing took time, in which a scheduler may have started or pbsfs may have run.
        if ((direct ? !swap.isSchedulerRunning() : !swap.isTouched()) && swap.isOldFileInPlace()) {
            swap.install();
            requestLoad();
        }
    }

    /** A time of last decay whose phase the scheduler cannot have already. */
    private long acknowledgementEpoch(long before, long wanted, Decay decay) {
        if (before == 0) {
            return clock.instant().getEpochSecond() + 1;
        }
        return decay.isSamePhase(before, wanted) ? decay.shifted(wanted) : wanted;
    }

    private void requestLoad() throws IOException {
        swap.touch();
        checkpoint.markTouched();
    }

    /** Brings the good copy up to date. No batch may be on its way. */
    private ShareTree refreshGoodCopy() throws IOException {
        ShareTree tree = swap.read();
        Checkpoint.Copy now = new Checkpoint.Copy(clock.instant(), directory.lastPbsfsEdit(), tree.usage());
        Optional<Checkpoint.Copy> last = checkpoint.lastGoodCopy();
        if (last.isEmpty()) {
            checkpoint.save(now);
        } else if (last.get().pbsfsEdit() != now.pbsfsEdit()
                || !last.get().usage().equals(now.usage())) {
            database.transaction(
                    () -> recordGrowth(last.get(), now, tree.settings().decay()));
        }
        return tree;
    }

    /** Whatever the file has gained is the scheduler's doing, unless pbsfs has run. */
    private Checkpoint.Copy recordGrowth(Checkpoint.Copy last, Checkpoint.Copy now, Decay decay) throws IOException {
        UsageFile earlier = last.usage();
        UsageFile later = now.usage();
        if (last.pbsfsEdit() == directory.lastPbsfsEdit()) {
            accruals.add(UsageGrowth.between(earlier, later, decay), last.time(), now.time());
        }
        // A scheduler that has loaded a damaged file goes on to write a whole one, without the history.
        if (later.total() < decay.convert(earlier.total(), earlier.lastDecay(), later.lastDecay()) / 2) {
            AtomicFiles.writeLike(directory.usageFile(), directory.copyBeforeLoss(), earlier.encode());
        }
        checkpoint.save(now);
        return now;
    }

    /** Puts the last good copy in the usage file's place, and returns when it was made. */
    Instant restore() throws IOException {
        if (swap.isIntact()) {
            Path earlier = directory.copyBeforeLoss();
            throw new IOException(directory.usageFile() + " is not damaged"
                    + (Files.exists(earlier)
                            ? ". To go back to before it last lost most of its usage: pbshook fs --restore " + earlier
                            : ""));
        }
        Optional<Checkpoint.Copy> copy = checkpoint.lastGoodCopy();
        if (copy.isEmpty() && swap.readPbsfsBackup().isPresent()) {
            Instant time = Files.getLastModifiedTime(directory.pbsfsBackup()).toInstant();
            copy = Optional.of(new Checkpoint.Copy(
                    time, directory.lastPbsfsEdit(), swap.readPbsfsBackup().orElseThrow()));
        }
        Checkpoint.Copy good =
                copy.orElseThrow(() -> new IOException("there is no good copy of " + directory.usageFile()));
        // The copy is from before any batch that is on its way, so that batch has to be sent again.
        finishBatch(LedgerEntry.State.QUEUED);
        swap.writeDraft(good.usage());
        if (Files.exists(directory.usageFile())) {
            AtomicFiles.writeLike(
                    directory.usageFile(), directory.damagedCopy(), Files.readAllBytes(directory.usageFile()));
        }
        swap.install();
        swap.touch();
        return good.time();
    }
}
