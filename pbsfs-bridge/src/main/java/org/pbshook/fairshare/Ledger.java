package org.pbshook.fairshare;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.AtomicFiles;
import org.pbshook.files.DatabaseHolder;
import org.pbshook.files.IoSupplier;
import org.pbshook.files.Sqlite;

/** One scheduler's durable list of changes to usage, in its own directory. Threads and processes may share it. */
public final class Ledger implements AutoCloseable, DatabaseHolder.Handle {
    /** For how long history is kept, and so for how long a key is remembered. */
    public static final Duration RETENTION = Duration.ofDays(90);

    private static final int MAX_ROWS_PER_PURGE = 5000;

    private final SchedPriv directory;
    private final UsageSwap swap;
    private final InstantSource clock;
    private final LedgerDatabase database;
    private final AdjustmentTable adjustmentTable;
    private final Checkpoint checkpoint;
    private final UsageFileWriter writer;
    private final ChargeTracker charges;
    private volatile @Nullable FileChannel daemonLock;

    public Ledger(SchedPriv directory) throws IOException {
        this(directory, new UsageSwap(directory), InstantSource.system());
    }

    Ledger(SchedPriv directory, UsageSwap swap, InstantSource clock) throws IOException {
        this.directory = directory;
        this.swap = swap;
        this.clock = clock;
        Path home = directory.ownDirectory();
        try {
            Files.createDirectory(
                    home, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            AtomicFiles.copyOwner(directory.root(), home);
        } catch (FileAlreadyExistsException _) {
            // Whoever came first has made it.
        }
        database = withLock(() -> new LedgerDatabase(directory.ledgerFile()));
        adjustmentTable = new AdjustmentTable(database);
        checkpoint = new Checkpoint(database);
        writer = new UsageFileWriter(directory, swap, database, clock);
        charges = new ChargeTracker(this);
    }

    /**
     * Holds the ledger for a long-running process, during which the ledger's file may be damaged, replaced or removed.
     */
    public static DatabaseHolder<Ledger> holder(SchedPriv directory) {
        return new DatabaseHolder<>(directory.ledgerFile(), LedgerDatabase.LOCK_TIMEOUT, () -> new Ledger(directory));
    }

    public SchedPriv directory() {
        return directory;
    }

    public ChargeTracker charges() {
        return charges;
    }

    /**
     * Records adjustments durably, all or none. This never waits for the scheduler.
     *
     * @param epoch of their amounts
     * @return how many had new keys
     */
    public int record(List<Adjustment> adjustments, long epoch) throws IOException {
        return database.transaction(() -> {
            int added = 0;
            for (Adjustment adjustment : adjustments) {
                added += adjustmentTable.add(adjustment, epoch, clock.instant()) ? 1 : 0;
            }
            if (added > 0) {
                SchedulerOwnedFiles.createIfMissing(directory.pendingFlag());
            }
            return added;
        });
    }

    /**
     * Moves changes towards the scheduler as far as they go without waiting. Returns whether the scheduler has loaded
     * them all.
     */
    public boolean deliver() throws IOException {
        return withLock(() -> {
            writer.step();
            return database.transaction(() -> {
                if (adjustmentTable.hasPending()) {
                    SchedulerOwnedFiles.createIfMissing(directory.pendingFlag());
                    return false;
                }
                Files.deleteIfExists(directory.pendingFlag());
                return true;
            });
        });
    }

    /**
     * The tree as it will be once the scheduler has loaded every recorded change. This takes no lock that is held for
     * long.
     */
    public ShareTree treeWithPending() throws IOException {
        while (true) {
            long generation = checkpoint.generation();
            Optional<PendingBatch> batch = checkpoint.pendingBatch();
            List<LedgerEntry> pending = adjustmentTable.pending();
            boolean installed = !swap.hasDraft();
            ShareTree tree = treeOnDisk();
            if (generation != checkpoint.generation() || (batch.isPresent() && installed == swap.hasDraft())) {
                continue;
            }
            Decay decay = tree.settings().decay();
            boolean inFile = installed
                    && batch.isPresent()
                    && batch.get().statusIn(tree.usage(), decay) != PendingBatch.BatchStatus.ABSENT;
            List<LedgerEntry> missing = pending.stream()
                    .filter(entry -> !inFile || entry.state() == LedgerEntry.State.QUEUED)
                    .toList();
            if (missing.isEmpty()) {
                return tree;
            }
            UsageDraft balances = new UsageDraft(tree);
            missing.forEach(entry -> balances.apply(entry.adjustment(), entry.epoch()));
            return tree.with(balances.toFile(balances.lastDecay(clock.instant())));
        }
    }

    /** The tree as the files have it, or as they last did when whole. */
    public ShareTree treeOnDisk() throws IOException {
        try {
            return directory.readOrLast();
        } catch (DamagedUsageException e) {
            return directory.readWith(
                    checkpoint.lastGoodCopy().orElseThrow(() -> e).usage());
        }
    }

    public List<LedgerEntry> pending() throws IOException {
        return adjustmentTable.pending();
    }

    /** Whether any change has yet to be sent in a batch. */
    public boolean hasQueued() throws IOException {
        return adjustmentTable.hasQueued();
    }

    public Optional<LedgerEntry> find(String key) throws IOException {
        return adjustmentTable.find(key);
    }

    /** The latest changes, oldest first. */
    public List<LedgerEntry> history(Optional<String> entity, int limit) throws IOException {
        return adjustmentTable.history(entity, limit);
    }

    /** Changes whenever a batch is sent or finished. */
    public long generation() throws IOException {
        return checkpoint.generation();
    }

    /** Replaces a damaged or missing usage file with its last good copy, and returns when that was made. */
    public Instant restore() throws IOException {
        return withLock(writer::restore);
    }

    /** Deletes some of the rows that are older than {@link #RETENTION}. */
    public void purgeOldRows() throws IOException {
        Instant limit = clock.instant().minus(RETENTION);
        adjustmentTable.deleteBefore(limit, MAX_ROWS_PER_PURGE);
        new RunTable(database).deleteBefore(limit, MAX_ROWS_PER_PURGE);
        new AccrualTable(database).deleteBefore(limit);
    }

    /**
     * Takes a lock that tells other processes that a daemon delivers the changes, until the ledger is closed or the
     * process ends.
     */
    public void holdDaemonLock() throws IOException {
        if (daemonLock == null) {
            daemonLock = withLock(() -> {
                FileChannel channel = openDaemonLock();
                channel.lock(0, Long.MAX_VALUE, true);
                return channel;
            });
        }
    }

    /** Whether another process holds {@linkplain #holdDaemonLock the daemon's lock}. */
    public boolean hasDaemon() throws IOException {
        return withLock(() -> {
            try (FileChannel channel = openDaemonLock()) {
                return channel.tryLock() == null;
            }
        });
    }

    private FileChannel openDaemonLock() throws IOException {
        Path file = directory.ownFile("daemon");
        SchedulerOwnedFiles.createIfMissing(file);
        return FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
    }

    @Override
    public void close() throws IOException {
        try (FileChannel _ = daemonLock) {
            database.close();
        }
    }

    @Override
    public Sqlite sqlite() {
        return database;
    }

    LedgerDatabase database() {
        return database;
    }

    InstantSource clock() {
        return clock;
    }

    <T> T withLock(IoSupplier<T> work) throws IOException {
        return SchedulerOwnedFiles.withLock(directory.ownFile("lock"), work);
    }
}
