package org.pbshook.functions.fairshare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.pbshook.fairshare.JobRun;
import org.pbshook.fairshare.LedgerEntry;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.files.PbsConf;
import org.pbshook.functions.HostFunctions;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.PbsClient;

/** The daemon's side of fairshare, for each scheduler whose directory is on this host. */
public final class LiveFairshare implements SiteFairshare, AutoCloseable {
    private static final Duration REFRESH_INTERVAL = Duration.ofSeconds(10);

    private final SchedulerRegistry schedulers;
    private final AccountReconciler accounts;
    private final Map<Path, LiveSchedulerFairshare> byDirectory = new ConcurrentHashMap<>();
    private Deadline nextRefresh = Deadline.after(Duration.ZERO);

    public LiveFairshare(PbsConf conf, PbsClient pbsClient, HostFunctions hostFunctions) {
        schedulers = new SchedulerRegistry(pbsClient, conf);
        accounts = new AccountReconciler(schedulers);
        FairshareFunctions.addTo(hostFunctions, this);
    }

    /**
     * Delivers each ledger's changes and records new charges. One scheduler's failure does not hold up the others.
     *
     * @param trackCharges whether any hook may ask what a run was charged
     */
    public void maintain(boolean trackCharges) throws IOException {
        if (nextRefresh.hasPassed()) {
            refresh();
        }
        List<String> failures = new ArrayList<>();
        Optional<ClusterException> outage = Optional.empty();
        for (LiveSchedulerFairshare fairshare : localSchedulers()) {
            try {
                fairshare.maintain(trackCharges);
            } catch (IOException e) {
                failures.add(e.getMessage());
            } catch (ClusterException e) {
                if (e.isOutage()) {
                    outage = Optional.of(e);
                } else {
                    failures.add(e.getMessage());
                }
            }
        }
        if (!failures.isEmpty()) {
            throw new IOException(String.join("; ", failures));
        }
        if (outage.isPresent()) {
            throw outage.get();
        }
    }

    /** Does what hooks have asked for accounts. This can take long, so it needs a thread of its own. */
    public void reconcileAccounts() throws IOException {
        accounts.processRequests(this::localSchedulers);
    }

    /** The changes that have not reached each scheduler yet, oldest first. This asks no server. */
    public Map<String, List<LedgerEntry>> pending() throws IOException {
        Map<String, List<LedgerEntry>> pending = new TreeMap<>();
        for (LiveSchedulerFairshare fairshare : localSchedulers()) {
            boolean any = fairshare.directory().hasPendingChanges();
            pending.put(fairshare.name(), any ? fairshare.ledger().pending() : List.of());
        }
        return pending;
    }

    /** The tree of each scheduler that has fairshare on, as its files have it. This asks no server. */
    public Map<String, ShareTree> treesInUse() {
        Map<String, ShareTree> trees = new TreeMap<>();
        for (LiveSchedulerFairshare fairshare : localSchedulers()) {
            try {
                if (fairshare.directory().settings().isEverOn()) {
                    trees.put(fairshare.name(), fairshare.treeOnDisk());
                }
            } catch (IOException _) {
                // maintain() reports files that cannot be read.
            }
        }
        return trees;
    }

    /** Asks the server for some attributes of one scheduler's running jobs, which must include their queue. */
    public List<PbsObject> runningJobs(String scheduler, List<String> attributes) {
        return schedulers.runningJobs(scheduler, attributes);
    }

    @Override
    public LiveSchedulerFairshare of(String scheduler) {
        Path directory = schedulers.directory(scheduler);
        if (!isLocal(directory)) {
            throw new IllegalArgumentException(
                    "scheduler %s has no resource_group in %s on this host".formatted(scheduler, directory));
        }
        return byDirectory.computeIfAbsent(
                directory, _ -> new LiveSchedulerFairshare(scheduler, directory, schedulers));
    }

    @Override
    public List<SchedulerFairshare> all() {
        return List.copyOf(localSchedulers());
    }

    @Override
    public String schedulerOf(String queue, boolean mayAsk) {
        if (mayAsk && !schedulers.knowsQueue(queue)) {
            schedulers.refresh();
        }
        return schedulers.schedulerOf(queue);
    }

    @Override
    public List<PbsObject> running(String scheduler, Cluster cluster) {
        return schedulers.runningJobs(scheduler, JobRun.ATTRIBUTES);
    }

    @Override
    public void shareAccounts(Optional<List<String>> only, Optional<String> member) {
        accounts.request(only, member);
    }

    @Override
    public void close() throws IOException {
        for (LiveSchedulerFairshare fairshare : byDirectory.values()) {
            fairshare.close();
        }
    }

    private List<LiveSchedulerFairshare> localSchedulers() {
        return schedulers.directories().entrySet().stream()
                .filter(entry -> isLocal(entry.getValue()))
                .map(entry -> of(entry.getKey()))
                .toList();
    }

    private static boolean isLocal(Path directory) {
        return Files.exists(directory.resolve("resource_group"));
    }

    private void refresh() {
        try {
            nextRefresh = Deadline.after(REFRESH_INTERVAL);
            schedulers.refresh();
        } catch (ClusterException _) {
            // The schedulers stay as they were last known. The daemon reports a server that is down.
        }
    }
}
