package org.pbshook.cli.fs;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.pbshook.fairshare.AccountEntries;
import org.pbshook.fairshare.Accounts;
import org.pbshook.fairshare.Adjustment;
import org.pbshook.fairshare.Ledger;
import org.pbshook.fairshare.LedgerEntry;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.ShareNode;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageCopies;
import org.pbshook.fairshare.UsageDraft;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.files.IoSupplier;
import org.pbshook.files.PbsConf;
import org.pbshook.functions.fairshare.AccountReconciler;
import org.pbshook.functions.fairshare.SchedulerRegistry;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.InputLimit;
import org.pbshook.process.Author;

/** The modes of {@code fs} that change something. */
final class UsageEditor {
    /**
     * With no daemon, the command delivers a change for this long, and then leaves the change to the scheduler's next
     * cycle.
     */
    private static final Duration DELIVERY_TIMEOUT = Duration.ofSeconds(5);

    private static final Duration SYNC_TIMEOUT = Duration.ofSeconds(60);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
    private static final Duration CYCLE_DELAY = Duration.ofMillis(100);

    private final FsOptions options;
    private final SchedPriv directory;
    private final Map<String, String> environment;
    private final PrintWriter out;
    private final PrintWriter err;
    private @Nullable SchedulerRegistry schedulers;

    UsageEditor(
            FsOptions options, SchedPriv directory, Map<String, String> environment, PrintWriter out, PrintWriter err) {
        this.options = options;
        this.directory = directory;
        this.environment = environment;
        this.out = out;
        this.err = err;
    }

    void change() throws IOException {
        ShareTree tree = FsMain.treeWithPending(directory);
        Adjustment adjustment = adjustment(tree);
        if (options.dryRun) {
            printDryRun(adjustment, tree);
            return;
        }
        try (Ledger ledger = new Ledger(directory)) {
            if (ledger.find(adjustment.key()).isEmpty()) {
                saveCopy(ledger, adjustment.kind());
            }
            if (ledger.record(List.of(adjustment), directory.read().usage().lastDecay()) == 0) {
                err.println("A change with this key has been recorded before; it is not made again.");
            }
            String key = adjustment.key();
            deliver(
                    ledger,
                    () -> ledger.find(key).filter(LedgerEntry::isPending).isEmpty());
            if (options.json) {
                FsJson.printHistory(ledger.find(key).stream().toList(), out);
            }
        }
    }

    private static void saveCopy(Ledger ledger, Adjustment.Kind change) throws IOException {
        if (change == Adjustment.Kind.TRIM) {
            UsageCopies.save(ledger, "trim");
        } else if (change != Adjustment.Kind.ADD) {
            UsageCopies.saveAsPrevious(ledger);
        }
    }

    void sync() throws IOException {
        try (Ledger ledger = openLedger()) {
            if (!deliverUntil(ledger, SYNC_TIMEOUT, () -> !directory.hasPendingChanges())) {
                throw new IOException(ledger.pending().size()
                        + " changes are still waiting for a scheduling cycle. Are scheduling and fair_share on?");
            }
        }
    }

    void restore() throws IOException {
        try (Ledger ledger = openLedger()) {
            if (options.operands.isEmpty()) {
                Instant made = ledger.restore();
                out.printf(
                        "Restored usage as it was at %s. What it replaced is in %s.%n",
                        ShareReports.time(made), directory.damagedCopy());
            } else {
                Path source = Path.of(options.operands.getFirst());
                UsageFile saved = UsageFile.parse(InputLimit.PBS_FILE.read(source), source);
                List<Adjustment> sets = new ArrayList<>();
                String why = "restored from " + source;
                saved.byEntity()
                        .forEach((entity, usage) -> sets.add(new Adjustment(
                                Adjustment.newKey(), Adjustment.Kind.SET, entity, usage, Author.of(environment), why)));
                directory.read();
                UsageCopies.save(ledger, "restore");
                out.printf("Restored the usage of %d entities.%n", ledger.record(sets, saved.lastDecay()));
            }
            deliver(ledger, () -> !directory.hasPendingChanges());
        }
    }

    void mergeAccounts() throws IOException {
        try (Ledger ledger = openLedger()) {
            AccountEntries entries = new AccountEntries(ledger);
            Set<String> split = new HashSet<>(entries.accountsEverSplit());
            split.addAll(Accounts.of(ledger.treeOnDisk()).splitAccounts());
            for (String account : options.operands) {
                if (!split.contains(account)) {
                    throw new IllegalArgumentException(
                            "\"%s\" has never been shared among its users".formatted(account));
                }
            }
            if (options.operands.isEmpty()) {
                entries.setMerged(true);
            } else {
                split.retainAll(options.operands);
            }
            new AccountReconciler(schedulers()).merge(ledger, split, Author.of(environment), out::println);
            deliver(ledger, () -> !directory.hasPendingChanges());
        }
    }

    void splitAccounts() throws IOException {
        try (Ledger ledger = openLedger()) {
            new AccountEntries(ledger).setMerged(false);
            out.println("A hook that shares within accounts now takes effect again.");
        }
    }

    private Ledger openLedger() throws IOException {
        if (options.dryRun) {
            throw new IllegalArgumentException("--dry-run goes with -s, -a, -d and -e, not with " + options.mode);
        }
        return new Ledger(directory);
    }

    private Adjustment adjustment(ShareTree tree) {
        String key = options.key.map(given -> "/" + given).orElseGet(Adjustment::newKey);
        if (options.entity().isEmpty()) {
            Adjustment.Kind kind = options.mode == FsMode.DECAY ? Adjustment.Kind.DECAY : Adjustment.Kind.TRIM;
            return new Adjustment(key, kind, "", 0, Author.of(environment), options.why);
        }
        String entity = FsMain.require(tree, options.entity().get()).name();
        tree.requireLeaf(entity);
        Adjustment.Kind kind = options.mode == FsMode.SET ? Adjustment.Kind.SET : Adjustment.Kind.ADD;
        return new Adjustment(key, kind, entity, options.amount(), Author.of(environment), options.why);
    }

    private void printDryRun(Adjustment adjustment, ShareTree tree) throws IOException {
        UsageDraft after = new UsageDraft(tree);
        if (!isRepeat(adjustment)) {
            after.apply(adjustment, tree.usage().lastDecay());
        }
        UsageDraft before = new UsageDraft(tree);
        for (ShareNode share : tree.all()) {
            String name = share.name();
            if (before.usageOf(name) != after.usageOf(name) || name.equals(adjustment.entity())) {
                if (options.json) {
                    FsJson.printDryRun(name, before.usageOf(name), after.usageOf(name), out);
                } else {
                    out.println(name + ": " + ShareReports.number(before.usageOf(name)) + " -> "
                            + ShareReports.number(after.usageOf(name)));
                }
            }
        }
    }

    private boolean isRepeat(Adjustment adjustment) throws IOException {
        if (options.key.isEmpty() || !directory.hasLedger()) {
            return false;
        }
        try (Ledger ledger = new Ledger(directory)) {
            return ledger.find(adjustment.key()).isPresent();
        }
    }

    /** Starts delivering the recorded changes. A daemon, if there is one, does the waiting. */
    private void deliver(Ledger ledger, IoSupplier<Boolean> goal) throws IOException {
        try {
            if (!ledger.deliver() && !ledger.hasDaemon() && !deliverUntil(ledger, DELIVERY_TIMEOUT, goal)) {
                err.println(
                        "The change is recorded, but the scheduler has not taken it yet. The daemon would see it through; without one, run pbshook fs --sync.");
            }
        } catch (IOException e) {
            throw new IOException(
                    "The change is recorded, so do not repeat it, but it could not be written yet: " + e.getMessage(),
                    e);
        }
    }

    /** Pushes until the goal is met, starting one cycle for each batch that the scheduler does not take by itself. */
    private boolean deliverUntil(Ledger ledger, Duration timeout, IoSupplier<Boolean> goal) throws IOException {
        Deadline deadline = Deadline.after(timeout);
        Deadline cycleDue = Deadline.after(CYCLE_DELAY);
        long cycledGeneration = -1;
        while (!ledger.deliver() && !goal.run()) {

            if (deadline.hasPassed()) {
                return false;
            }
            if (cycleDue.hasPassed() && cycledGeneration != ledger.generation()) {
                cycledGeneration = ledger.generation();
                try {
                    schedulers().startCycle(directory.root());
                } catch (IOException | ClusterException _) {
                    // With no server to ask, the scheduler's own next cycle will do.
                }
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
        return true;
    }

    private SchedulerRegistry schedulers() throws IOException {
        if (schedulers == null) {
            schedulers = SchedulerRegistry.connect(PbsConf.load(environment));
        }
        return schedulers;
    }
}
