package org.pbshook.daemon.allocations;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.allocations.Balance;
import org.pbshook.allocations.EndedRun;
import org.pbshook.allocations.GroupMembership;
import org.pbshook.allocations.Reservation;
import org.pbshook.chain.Decision;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.files.DatabaseHolder;
import org.pbshook.functions.FunctionCall;
import org.pbshook.functions.allocations.AllocationFunctions;
import org.pbshook.functions.allocations.HookStores;
import org.pbshook.functions.allocations.SiteAllocations;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.RecentEntries;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.posix.NameService;

/** The daemon's allocations, as hooks and the {@link AllocationTracker} share them. */
public final class LiveAllocations implements SiteAllocations, DecisionPublisher.Subscriber, AutoCloseable {
    private static final int MAX_CHANGED_JOBS = 100_000;

    private final DatabaseHolder<AllocationStore> database;
    private final HookStores stores;
    private final MembershipCache groups = new MembershipCache(new NameService(), MonotonicClock.SYSTEM);
    private final EndRecords ends;
    private final LiveCluster cluster;
    private final Path accounting;
    private final Clock clock;

    /** What the event that the server is waiting for has reserved. */
    private final Queue<Reserved> undecided = new ConcurrentLinkedQueue<>();

    private final Queue<Reserved> refused = new ConcurrentLinkedQueue<>();
    private final Map<String, String> changedJobs = new RecentEntries<>(MAX_CHANGED_JOBS);

    private record Reserved(Event event, Hook hook, Reservation.Kind kind, String name) {}

    /** @param clock in the server's time zone */
    public LiveAllocations(StateDirectory state, LiveCluster cluster, Clock clock) {
        this.cluster = cluster;
        this.clock = clock;
        database = AllocationStore.holder(state.root().resolve(AllocationStore.NAME));
        stores = new HookStores(database::get);
        accounting = state.root().resolveSibling("server_priv/accounting");
        ends = new EndRecords(accounting, clock);
    }

    @Override
    public AllocationStore storeFor(FunctionCall call) throws IOException {
        freeRefused();
        return stores.of(call.hook());
    }

    @Override
    public ZoneId zone() {
        return clock.getZone();
    }

    @Override
    public GroupMembership groups() {
        return groups;
    }

    @Override
    public EndedRun complete(EndedRun run) throws IOException {
        // The server raises the event just before it writes the record, and answers a request only after both.
        cluster.scan(ObjectKind.SERVER, null, List.of("server_state"), _ -> {});
        return ends.find(Reservation.runName(run.run().job(), 0), Instant.ofEpochSecond(run.end()))
                .map(run::withWalltimeOf)
                .orElse(run);
    }

    @Override
    public void onReserved(FunctionCall call, Reservation.Kind kind, String name) {
        undecided.add(new Reserved(call.event(), call.hook(), kind, name));
        String job = AllocationFunctions.jobId(call.event());
        if (!job.isEmpty()) {
            synchronized (changedJobs) {
                changedJobs.put(job, job);
            }
        }
    }

    @Override
    public void onDecision(Decision decision) {
        if (decision.event().type().delivery() == EventType.Delivery.ANSWERED) {
            for (Reserved each = undecided.poll(); each != null; each = undecided.poll()) {
                if (decision.refusal().isPresent() && each.event().equals(decision.event())) {
                    refused.add(each);
                }
            }
        }
    }

    /** The balances that users may see; none while no hook enforces them. */
    public List<Balance> balances(HookSet hooks) throws IOException {
        return hooksOf(hooks).stream().anyMatch(hook -> !hook.header().audit())
                ? Balance.of(database.get().projects().all(), database.get(), ZonedDateTime.now(clock))
                : List.of();
    }

    /** One hook for each store that is in use. */
    static List<Hook> hooksOf(HookSet hooks) {
        List<Hook> all = hooks.hooks().stream()
                .filter(hook -> hook.header().enabled() && AllocationFunctions.SCHEMA.isUsedBy(hook))
                .toList();
        return Stream.concat(
                        all.stream().filter(hook -> !hook.header().audit()).limit(1),
                        all.stream().filter(hook -> hook.header().audit()))
                .toList();
    }

    /** Frees what was reserved for events that a later hook has refused. */
    void freeRefused() throws IOException {
        for (Reserved each = refused.poll(); each != null; each = refused.poll()) {
            stores.of(each.hook()).reservations().remove(each.kind(), each.name());
        }
    }

    /** The jobs for which hooks have reserved since the last call. */
    Set<String> takeChangedJobs() {
        synchronized (changedJobs) {
            Set<String> taken = new LinkedHashSet<>(changedJobs.keySet());
            changedJobs.clear();
            return taken;
        }
    }

    AllocationStore storeOf(Hook hook) throws IOException {
        return stores.of(hook);
    }

    EndRecords ends() {
        return ends;
    }

    Path accounting() {
        return accounting;
    }

    Clock clock() {
        return clock;
    }

    @Override
    public void close() throws IOException {
        groups.close();
        stores.close();
        database.close();
    }
}
