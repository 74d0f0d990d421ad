package org.pbshook.offline.hooks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.allocations.Balance;
import org.pbshook.allocations.EndedRun;
import org.pbshook.allocations.Grants;
import org.pbshook.allocations.GroupMembership;
import org.pbshook.allocations.JobUpdates;
import org.pbshook.allocations.NewGrant;
import org.pbshook.allocations.Origin;
import org.pbshook.allocations.Project;
import org.pbshook.allocations.Reservation;
import org.pbshook.functions.FunctionCall;
import org.pbshook.functions.allocations.AllocationFunctions;
import org.pbshook.functions.allocations.GrantsFile;
import org.pbshook.functions.allocations.HookStores;
import org.pbshook.functions.allocations.SiteAllocations;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.ChangedJobs;
import org.pbshook.model.Cluster;
import org.pbshook.model.EventType;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.posix.PosixFunctions;

/**
 * A sandbox's allocations, in memory. A request has its outcome before the next event, so the reservations are brought
 * up to date with the sandbox's jobs whenever they are needed.
 */
public final class SandboxAllocations implements SiteAllocations, AutoCloseable {
    /** The first day of a grant that names none, so that it is valid at any time that a sandbox may have. */
    public static final LocalDate DEFAULT_START = LocalDate.EPOCH;

    private final ZoneId zone;
    private final HookStores stores = new HookStores(this::store);
    private final Map<AllocationStore, FunctionCall> lastCalls = new HashMap<>();
    private final Map<AllocationStore, Set<String>> lastProjects = new HashMap<>();
    private List<Project> initial = List.of();

    /** Made at first use, since most sandboxes need none. */
    private @Nullable AllocationStore store;

    SandboxAllocations(ZoneId zone) {
        this.zone = zone;
    }

    /** The projects that a file of grants describes. */
    public static List<Project> read(Path file) throws IOException {
        try (AllocationStore loaded = AllocationStore.inMemory()) {
            GrantsFile.load(
                    file, GrantsFile.read(file, DEFAULT_START), loaded, origin(ZonedDateTime.now(ZoneOffset.UTC)));
            return loaded.projects().all();
        }
    }

    private static Origin origin(ZonedDateTime now) {
        return new Origin(now, "sandbox", "", "");
    }

    public void startWith(List<Project> projects) {
        initial = projects;
    }

    public void add(NewGrant grant, ZonedDateTime now) throws IOException {
        new Grants(store()).add(grant, origin(now));
    }

    /** Empty for a project without a grant. */
    public Optional<Balance> balance(String name, HookSet hooks, Cluster cluster) throws IOException {
        ZonedDateTime now = ZonedDateTime.now(zone).plus(cluster.clockOffset());
        for (Hook hook : hooks.hooks()) {
            if (hook.header().enabled() && !hook.header().audit() && AllocationFunctions.SCHEMA.isUsedBy(hook)) {
                update(store(), hook, cluster, "", now.plusSeconds(1));
            }
        }
        Optional<Project> project = store().projects().find(name);
        return project.isPresent() ? Optional.of(Balance.of(project.get(), store(), now)) : Optional.empty();
    }

    @Override
    public AllocationStore storeFor(FunctionCall call) throws IOException {
        AllocationStore own = stores.of(call.hook());
        FunctionCall last = lastCalls.get(own);
        if (AllocationFunctions.SCHEMA.isUsedBy(call.hook()) && (last == null || last.runNotes() != call.runNotes())) {
            lastCalls.put(own, call);
            String ending = call.event().type() == EventType.JOBOBIT ? AllocationFunctions.jobId(call.event()) : "";
            update(own, call.hook(), call.cluster(), ending, call.now().atZone(zone));
        }
        return own;
    }

    /** @param ending the job whose run is about to be charged, and so stays reserved */
    private void update(AllocationStore own, Hook hook, Cluster cluster, String ending, ZonedDateTime now)
            throws IOException {
        if (!(cluster instanceof ChangedJobs.Source source)) {
            return;
        }
        Set<String> projects = own.projects().names();
        if (!projects.equals(lastProjects.put(own, projects))) {
            source.changedJobs().reset();
        }
        JobUpdates updates = new JobUpdates(own, AllocationFunctions.pricing(hook, cluster));
        own.atomically(() -> {
            own.reservations().expireRequests(Long.MAX_VALUE);
            for (String id : source.changedJobs().takeFor(own)) {
                if (id.equals(ending)) {
                    source.changedJobs().add(id);
                    continue;
                }
                for (Reservation run : updates.update(id, cluster.find(ObjectKind.JOB, id), Long.MAX_VALUE)
                        .runsOver()) {
                    own.reservations().remove(run);
                }
            }
            updates.payDebts(now.toLocalDate());
            return own;
        });
    }

    @Override
    public ZoneId zone() {
        return zone;
    }

    @Override
    public GroupMembership groups() {
        return (user, group) ->
                GroupMembership.groupsOf(user, PosixFunctions.currentUsers()).contains(group);
    }

    @Override
    public EndedRun complete(EndedRun run) {
        return run;
    }

    @Override
    public void onReserved(FunctionCall call, Reservation.Kind kind, String name) {
        if (kind == Reservation.Kind.RUN && call.cluster() instanceof ChangedJobs.Source source) {
            JobId id = JobId.parse(AllocationFunctions.jobId(call.event()));
            source.changedJobs().add(id.toString());
            source.changedJobs().add(id.array().toString());
        }
    }

    private AllocationStore store() throws IOException {
        if (store == null) {
            store = AllocationStore.inMemory();
            store.projects().copy(initial);
        }
        return store;
    }

    @Override
    public void close() {
        try (AllocationStore _ = store) {
            stores.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
