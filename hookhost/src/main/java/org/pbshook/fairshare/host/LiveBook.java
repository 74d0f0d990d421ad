package org.pbshook.fairshare.host;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pbshook.fairshare.Adjustment;
import org.pbshook.fairshare.Charge;
import org.pbshook.fairshare.Charges;
import org.pbshook.fairshare.DamagedUsage;
import org.pbshook.fairshare.Formula;
import org.pbshook.fairshare.JobRun;
import org.pbshook.fairshare.Ledger;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.model.Cluster;

/** A real scheduler's fairshare, in the daemon. Its ledger is made only once there is a use for one. */
final class LiveBook implements Book, AutoCloseable {
    /** A cycle that saw a job just before its end may take this long to write what it charged. */
    private static final Duration LAST_CHARGE = Duration.ofSeconds(2);
    /** For how long changes wait behind a batch before a cycle is started to take it. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private static final Duration FORGET_EVERY = Duration.ofMinutes(10);

    private final String name;
    private final SchedPriv directory;
    private final Schedulers schedulers;
    private volatile @Nullable Open open;

    // These belong to the thread that tends.
    private @Nullable ShareTree pushed;
    private long generation;
    private Instant waitingSince = Instant.MAX;
    private Instant forgotten = Instant.MIN;

    private record Open(Ledger ledger, Charges charges) {}

    LiveBook(String name, Path directory, Schedulers schedulers) {
        this.name = name;
        this.directory = new SchedPriv(directory);
        this.schedulers = schedulers;
    }

    String name() {
        return name;
    }

    SchedPriv directory() {
        return directory;
    }

    Ledger ledger() throws IOException {
        return open().ledger;
    }

    @Override
    public ShareTree files() throws IOException {
        return directory.hasLedger() ? ledger().files() : directory.readOrLast();
    }

    @Override
    public ShareTree standing(Cluster cluster) throws IOException {
        return directory.hasPendingChanges() ? ledger().standing() : files();
    }

    @Override
    public int record(List<Adjustment> adjustments, long epoch) throws IOException {
        return ledger().record(adjustments, epoch);
    }

    @Override
    public Charge charge(JobRun run, boolean ended, Cluster cluster) throws IOException {
        if (!ended) {
            return open().charges.soFar(run);
        }
        Instant now = Instant.now();
        Duration left =
                Duration.between(now, Instant.ofEpochSecond(run.endOr(now)).plus(LAST_CHARGE));
        try {
            Thread.sleep(Math.clamp(left.toMillis(), 0, LAST_CHARGE.toMillis()));
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the daemon is stopping");
        }
        try {
            ledger().push();
        } catch (DamagedUsage _) {
            // What was charged before the damage is known, and other events should not wait for a repair.
        }
        follow();
        return open().charges.close(run);
    }

    @Override
    public boolean areAccountsMerged() {
        return directory.areAccountsMerged();
    }

    /** @param watching whether any hook may ask what a run was charged */
    void tend(boolean watching) throws IOException {
        boolean accrues = directory.settings().accrues();
        if (!accrues && !directory.hasLedger()) {
            return;
        }
        Ledger ledger = ledger();
        ledger.keep();
        ShareTree tree = directory.read();
        if (tree != pushed || directory.hasPendingChanges()) {
            ledger.push();
            pushed = tree;
        }
        hurry(ledger);
        if (watching && accrues && Formula.isSupported(tree.settings().formula())) {
            follow();
        } else {
            open().charges.stop();
        }
        if (Steady.now().isAfter(forgotten.plus(FORGET_EVERY))) {
            forgotten = Steady.now();
            ledger.forget();
        }
    }

    private void follow() throws IOException {
        open().charges.follow(() -> schedulers.running(name, JobRun.ATTRIBUTES));
    }

    /** The next cycle takes one batch. Changes that wait behind it would miss that cycle, so start one, once. */
    private void hurry(Ledger ledger) throws IOException {
        Instant now = Steady.now();
        if (!directory.hasPendingChanges() || !ledger.hasQueued()) {
            generation = -1;
        } else if (generation != ledger.generation()) {
            generation = ledger.generation();
            waitingSince = now;
        } else if (now.minus(PATIENCE).isAfter(waitingSince)) {
            waitingSince = Instant.MAX;
            schedulers.startCycle(directory.root());
        }
    }

    private Open open() throws IOException {
        Open opened = open;
        return opened != null ? opened : openOnce();
    }

    private synchronized Open openOnce() throws IOException {
        if (open == null) {
            Ledger ledger = new Ledger(directory);
            open = new Open(ledger, new Charges(ledger));
        }
        return open;
    }

    @Override
    public synchronized void close() throws IOException {
        if (open != null) {
            open.ledger.close();
        }
    }
}
