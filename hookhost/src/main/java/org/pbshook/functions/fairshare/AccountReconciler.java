package org.pbshook.functions.fairshare;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.pbshook.fairshare.AccountEntries;
import org.pbshook.fairshare.Accounts;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.Ledger;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.Owner;
import org.pbshook.model.PbsObject;

/** Keeps the entries of accounts, and the names on queued jobs, as a hook wants them. */
public final class AccountReconciler {
    /** However many users arrive, a scheduler is reloaded no more often than this. */
    private static final Duration MIN_RELOAD_INTERVAL = Duration.ofSeconds(5);
    /** The hook names each new job itself, so a scan of all jobs only repairs what the hook missed. */
    private static final Duration SCAN_INTERVAL = Duration.ofMinutes(10);

    private static final Duration RETRY_INTERVAL = Duration.ofMinutes(1);

    private final SchedulerRegistry schedulers;
    private final Set<String> newMembers = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean requested = new AtomicBoolean();
    private volatile Optional<List<String>> requestedAccounts = Optional.empty();
    private volatile Instant requestedAt = Instant.EPOCH;

    private Map<Ledger, Set<String>> scanned = Map.of();
    private Deadline nextScan = Deadline.after(Duration.ZERO);
    private Deadline nextReload = Deadline.after(Duration.ZERO);
    /** Why the last attempt failed, unless the server was merely down. */
    private Optional<Exception> failure = Optional.empty();

    /** @param notRenamed jobs that could not be renamed, as those that are running cannot */
    public record Outcome(int renamed, int notRenamed) {}

    public AccountReconciler(SchedulerRegistry schedulers) {
        this.schedulers = schedulers;
    }

    void request(Optional<List<String>> accounts, Optional<String> member) {
        requestedAccounts = accounts;
        requestedAt = Instant.now();
        member.ifPresent(newMembers::add);
        requested.set(true);
    }

    void processRequests(Supplier<List<LiveSchedulerFairshare>> localSchedulers) throws IOException {
        if (!nextReload.hasPassed() || !requested.getAndSet(false)) {
            if (failure.isPresent()) {
                throw new IOException(failure.get().getMessage(), failure.get());
            }
            return;
        }
        failure = Optional.empty();
        Set<String> members = Set.copyOf(newMembers);
        try {
            Map<Ledger, Set<String>> wanted = new HashMap<>();
            for (LiveSchedulerFairshare fairshare : localSchedulers.get()) {
                // A request that is older than a merge may be from a hook that has been disabled since.
                if (fairshare.treeOnDisk().settings().isByAccount()
                        && !new AccountEntries(fairshare.ledger()).hasMergedSince(requestedAt)) {
                    Set<String> declared = Accounts.of(fairshare.treeOnDisk()).declared(requestedAccounts);
                    wanted.put(fairshare.ledger(), new AccountEntries(fairshare.ledger()).sharedAccounts(declared));
                }
            }
            if (wanted.equals(scanned) && !nextScan.hasPassed()) {
                startCycles(updateEntries(wanted, members, "pbshook"));
            } else {
                Outcome outcome = reconcile(wanted, members, "pbshook");
                scanned = wanted;
                nextScan = Deadline.after(outcome.notRenamed > 0 ? RETRY_INTERVAL : SCAN_INTERVAL);
            }
            newMembers.removeAll(members);
        } catch (IOException | RuntimeException e) {
            requested.set(true);
            nextReload = Deadline.after(MIN_RELOAD_INTERVAL);
            failure = e instanceof ClusterException cluster && cluster.isOutage() ? Optional.empty() : Optional.of(e);
            throw e;
        }
    }

    /**
     * Makes each of these accounts one entity again, with its users' usage.
     *
     * @param out receives messages about the copy of usage and the renamed jobs
     */
    public void merge(Ledger ledger, Set<String> accounts, String who, Consumer<String> out) throws IOException {
        AccountEntries entries = new AccountEntries(ledger);
        out.accept("Usage from before the merge is kept in " + entries.requestMerge(accounts) + ".");
        try {
            if (!schedulers.refresh().hasDirectory(ledger.directory().root())) {
                throw new IOException(
                        "no scheduler of this server uses " + ledger.directory().root());
            }
            Outcome outcome = reconcile(Map.of(ledger, Set.of()), Set.of(), who);
            out.accept(
                    "Each merged account is one entity again, with its users' usage. %d jobs have their plain account names back."
                            .formatted(outcome.renamed()));
            if (outcome.notRenamed() > 0) {
                out.accept(
                        "%d jobs have started and cannot be renamed. Run this again when they have ended, to move their usage too."
                                .formatted(outcome.notRenamed()));
            }
        } catch (IOException | ClusterException e) {
            entries.updateEntries(Set.of(), Set.of(), who);
            ledger.deliver();
            throw new IOException("No job was renamed, so run this again: " + e.getMessage(), e);
        }
    }

    /**
     * Gives these accounts entries too, and every job that can be altered the name that it should have.
     *
     * @param wanted the accounts, for each scheduler's ledger
     */
    public Outcome reconcile(Map<Ledger, Set<String>> wanted, Set<String> extraMembers, String who) throws IOException {
        Set<String> shared = new HashSet<>();
        Set<String> former = new HashSet<>();
        for (Map.Entry<Ledger, Set<String>> entry : wanted.entrySet()) {
            shared.addAll(new AccountEntries(entry.getKey()).sharedAccounts(entry.getValue()));
            former.addAll(new AccountEntries(entry.getKey()).accountsEverSplit());
        }
        Set<String> members = new HashSet<>(extraMembers);
        Map<String, String> renames = new LinkedHashMap<>();
        int left = 0;
        for (PbsObject job : schedulers.selectJobs(
                List.of(), List.of(FairshareSettings.ACCOUNT_ATTRIBUTE, "Job_Owner", "job_state"))) {
            String name = job.get(FairshareSettings.ACCOUNT_ATTRIBUTE).orElse("");
            String account = Accounts.accountOf(name);
            String wantedName = former.contains(account) ? account : name;
            if (shared.contains(account)) {
                wantedName = Accounts.memberName(account, Owner.of(job).user());
                members.add(wantedName);
            }
            if (!wantedName.equals(name)
                    && job.get("job_state").filter("RESU"::contains).isPresent()) {
                left++;
            } else if (!wantedName.equals(name)) {
                renames.put(job.name(), wantedName);
            }
        }
        List<Ledger> reloaded = updateEntries(wanted, members, who);
        int renamed = (int) renames.entrySet().stream()
                .filter(job -> schedulers.setAccount(job.getKey(), job.getValue()))
                .count();
        startCycles(renamed > 0 ? wanted.keySet() : reloaded);
        return new Outcome(renamed, left + renames.size() - renamed);
    }

    private List<Ledger> updateEntries(Map<Ledger, Set<String>> wanted, Set<String> members, String who)
            throws IOException {
        List<Ledger> reloaded = new ArrayList<>();
        for (Map.Entry<Ledger, Set<String>> entry : wanted.entrySet()) {
            if (new AccountEntries(entry.getKey()).updateEntries(entry.getValue(), members, who)) {
                entry.getKey().deliver();
                reloaded.add(entry.getKey());
                nextReload = Deadline.after(MIN_RELOAD_INTERVAL);
            }
        }
        return reloaded;
    }

    /** A job whose entry was missing has been passed over, and nothing else would bring the scheduler back to it. */
    private void startCycles(Collection<Ledger> ledgers) throws IOException {
        for (Ledger ledger : ledgers) {
            schedulers.startCycle(ledger.directory().root());
        }
    }
}
