package org.pbshook.daemon.allocations;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.daemon.spool.Backlog;
import org.pbshook.functions.allocations.AllocationFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.PbsClient;

/** Follows the server's jobs for each store that a hook uses. It asks the server, and so needs a thread of its own. */
public final class AllocationTracker {
    public static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    private final LiveAllocations allocations;
    private final LiveCluster cluster;
    private final ServerJobs server;
    private final Supplier<HookSet> hooks;
    private final Backlog backlog;
    private final Map<AllocationStore, StoreTracker> trackers = new HashMap<>();
    private @Nullable LoggedChanges logs;

    public AllocationTracker(
            LiveAllocations allocations,
            PbsClient pbsClient,
            LiveCluster cluster,
            Supplier<HookSet> hooks,
            Backlog backlog) {
        this.allocations = allocations;
        this.cluster = cluster;
        this.server = new ServerJobs.Live(pbsClient, cluster);
        this.hooks = hooks;
        this.backlog = backlog;
    }

    public void poll() throws IOException {
        Map<AllocationStore, Hook> inUse = new HashMap<>();
        for (Hook hook : LiveAllocations.hooksOf(hooks.get())) {
            inUse.put(allocations.storeOf(hook), hook);
        }
        trackers.keySet().retainAll(inUse.keySet());
        if (inUse.isEmpty()) {
            if (logs != null) {
                logs.close();
                logs = null;
            }
            return;
        }
        allocations.freeRefused();
        for (Map.Entry<AllocationStore, Hook> each : inUse.entrySet()) {
            Hook hook = each.getValue();
            trackers.computeIfAbsent(
                            each.getKey(),
                            store -> new StoreTracker(store, server, allocations.ends(), allocations.clock()))
                    .poll(
                            AllocationFunctions.pricing(hook, cluster),
                            this::readChanges,
                            () -> backlog.countFor(hook.name()) == 0);
        }
    }

    private void readChanges() throws IOException {
        if (logs == null) {
            logs = new LoggedChanges(allocations.accounting(), allocations.clock());
        }
        Set<String> jobs = allocations.takeChangedJobs();
        logs.addJobsTo(jobs);
        boolean deletion = logs.takeDeletion();
        trackers.values().forEach(tracker -> tracker.noteChanges(jobs, deletion));
    }
}
