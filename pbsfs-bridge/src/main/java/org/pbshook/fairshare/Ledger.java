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
    public static final Duration MEMORY = Duration.ofDays(90);

    private static final int FORGET_AT_ONCE = 5000;

    private final SchedPriv directory;
    private final UsageSwap swap;
    private final InstantSource clock;
    private final LedgerDatabase database;
    private final PostingTable postings;
    private final Checkpoint checkpoint;
    private final UsageFileWriter writer;
    private final Charges charges;
    private volatile @Nullable FileChannel keeper;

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
        database = locked(() -> new LedgerDatabase(directory.ledgerFile()));
        postings = new PostingTable(database);
        checkpoint = new Checkpoint(database);
        writer = new UsageFileWriter(directory, swap, database, clock);
        charges = new Charges(this);
    }

    /**
     * Holds the ledger for a long-running process, during which the ledger's file may be damaged, replaced or removed.
     */
    public static DatabaseHolder<Ledger> reopener(SchedPriv directory) {
        return new DatabaseHolder<>(directory.ledgerFile(), LedgerDatabase.PATIENCE, () -> new Ledger(directory));
    }

    public SchedPriv directory() {
        return directory;
    }

    public Charges charges() {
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
                added += postings.add(adjustment, epoch, clock.instant()) ? 1 : 0;
            }
            if (added > 0) {
                SchedulerOwnedFiles.create(directory.pendingFlag());
            }
            return added;
        });
    }

    /**
     * Moves changes towards the scheduler as far as they go without waiting. Returns whether the scheduler has loaded
     * them all.
     */
    public boolean push() throws IOException {
        return locked(() -> {
            writer.step();
            return database.transaction(() -> {
                if (postings.hasPending()) {
                    SchedulerOwnedFiles.create(directory.pendingFlag());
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
    public ShareTree standing() throws IOException {
        while (true) {
            long generation = checkpoint.generation();
            Optional<PendingBatch> shipment = checkpoint.shipment();
            List<Posting> pending = postings.pending();
            boolean installed = !swap.hasDraft();
            ShareTree tree = files();
            if (generation != checkpoint.generation() || (shipment.isPresent() && installed == swap.hasDraft())) {
                continue;
            }
            boolean inFile = installed
                    && shipment.filter(sent ->
                                    sent.in(tree.usage(), tree.settings().decay()) != PendingBatch.BatchStatus.ABSENT)
                            .isPresent();
            List<Posting> missing = pending.stream()
                    .filter(posting -> !inFile || posting.state() == Posting.State.QUEUED)
                    .toList();
            if (missing.isEmpty()) {
                return tree;
            }
            UsageDraft balances = new UsageDraft(tree);
            missing.forEach(posting -> balances.apply(posting.adjustment(), posting.epoch()));
            return tree.with(balances.toFile(balances.lastDecay(clock.instant())));
        }
    }

    /** The tree as the files have it, or as they last did when whole. */
    public ShareTree files() throws IOException {
        try {
            return directory.readOrLast();
        } catch (DamagedUsage e) {
            return directory.readWith(checkpoint.copy().orElseThrow(() -> e).usage());
        }
    }

    public List<Posting> pending() throws IOException {
        return postings.pending();
    }

    /** Whether any change has yet to be sent in a batch. */
    public boolean hasQueued() throws IOException {
        return postings.hasQueued();
    }

    public Optional<Posting> find(String key) throws IOException {
        return postings.find(key);
    }

    /** The latest changes, oldest first. */
    public List<Posting> history(Optional<String> entity, int limit) throws IOException {
        return postings.history(entity, limit);
    }

    /** Changes whenever a batch is sent or finished. */
    public long generation() throws IOException {
        return checkpoint.generation();
    }

    /** Replaces a damaged or missing usage file with its last good copy, and returns when that was made. */
    public Instant restore() throws IOException {
        return locked(writer::restore);
    }

    /** Deletes some of the rows that are older than {@link #MEMORY}. */
    public void forget() throws IOException {
        Instant limit = clock.instant().minus(MEMORY);
        postings.forgetBefore(limit, FORGET_AT_ONCE);
        new RunTable(database).forgetBefore(limit, FORGET_AT_ONCE);
        new Accruals(database).forgetBefore(limit);
    }

    /**
     * Takes a lock that tells other processes that a daemon delivers the changes, until the ledger is closed or the
     * process ends.
     */
    public void keep() throws IOException {
        if (keeper == null) {
            keeper = locked(() -> {
                FileChannel channel = openKeeperLock();
                channel.lock(0, Long.MAX_VALUE, true);
                return channel;
            });
        }
    }

    /** Whether another process holds {@linkplain #keep the daemon's lock}. */
    public boolean isKept() throws IOException {
        return locked(() -> {
            try (FileChannel channel = openKeeperLock()) {
                return channel.tryLock() == null;
            }
        });
    }

    private FileChannel openKeeperLock() throws IOException {
        Path file = directory.own("daemon");
        SchedulerOwnedFiles.create(file);
        return FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
    }

    @Override
    public void close() throws IOException {
        try (FileChannel _ = keeper) {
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

    <T> T locked(IoSupplier<T> work) throws IOException {
        return SchedulerOwnedFiles.locked(directory.own("lock"), work);
    }
}
