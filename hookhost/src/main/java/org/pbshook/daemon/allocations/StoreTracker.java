package org.pbshook.daemon.allocations;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Gatherers;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.allocations.Charges;
import org.pbshook.allocations.EndedRun;
import org.pbshook.allocations.JobUpdates;
import org.pbshook.allocations.Pricing;
import org.pbshook.allocations.Reservation;
import org.pbshook.model.JobId;
import org.pbshook.model.PbsObject;
import org.pbshook.shares.JobAttributes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one store's reservations equal to what the server's jobs may still cost. */
final class StoreTracker {
    private static final Logger LOG = LoggerFactory.getLogger(StoreTracker.class);

    /** A submission that has not become a job by then was refused, or its client has gone. */
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(7);

    private static final Duration CHECK_INTERVAL = Duration.ofMinutes(10);
    private static final Duration REVIEW_INTERVAL = Duration.ofSeconds(2);
    private static final int JOBS_PER_REQUEST = 500;

    /** A submission may have to wait for a whole transaction. */
    private static final int JOBS_PER_TRANSACTION = 10;

    private final AllocationStore store;
    private final ServerJobs server;
    private final EndRecords ends;
    private final Clock clock;

    /** The jobs that an event or a log has named. */
    private final Set<String> changed = new LinkedHashSet<>();

    /** The jobs of a check that have yet to be asked for. */
    private final Set<String> unchecked = new LinkedHashSet<>();

    /** The jobs that are between two states, and so may change without a record. */
    private final Set<String> unsettled = new HashSet<>();

    /** When each run was first seen to be over without having been charged. */
    private final Map<Reservation, Instant> overSince = new HashMap<>();

    /** The projects and the prices of the last check. */
    private List<Object> checkedWith = List.of();

    private Set<String> projects = Set.of();
    private Instant nextCheck = Instant.MIN;
    private Instant nextReview = Instant.MIN;
    private boolean isRepairing;
    private boolean isActive;
    private boolean sawDeletion;

    /** Calls {@link #noteChanges} with what is new. */
    @FunctionalInterface
    interface Changes {
        void read() throws IOException;
    }

    /** @param clock in the server's time zone */
    StoreTracker(AllocationStore store, ServerJobs server, EndRecords ends, Clock clock) {
        this.store = store;
        this.server = server;
        this.ends = ends;
        this.clock = clock;
    }

    /** @param deletion whether any array may have lost subjobs */
    void noteChanges(Set<String> jobs, boolean deletion) {
        if (!projects.isEmpty()) {
            for (String job : jobs) {
                changed.add(job);
                changed.add(JobId.parse(job).array().toString());
            }
            sawDeletion |= deletion;
            isActive |= deletion || !jobs.isEmpty();
        }
    }

    /** @param hasAllEnds whether the hook has had every job end that the server has raised */
    void poll(Pricing pricing, Changes changes, BooleanSupplier hasAllEnds) throws IOException {
        Instant start = clock.instant();
        projects = store.projects().names();
        changes.read();
        if (projects.isEmpty()) {
            return;
        }
        JobUpdates updates = new JobUpdates(store, pricing);
        if (start.isAfter(nextReview)) {
            review(updates, hasAllEnds);
            nextReview = start.plus(REVIEW_INTERVAL);
        }
        for (int rest = changed.size(); rest > 0; rest -= JOBS_PER_REQUEST) {
            update(changed, updates);
        }
        store.reservations().expireRequests(start.minus(REQUEST_TIMEOUT).toEpochMilli());
        List<Object> conditions = List.of(projects, pricing.settings());
        if (!conditions.equals(checkedWith) || (start.isAfter(nextCheck) && isActive && unchecked.isEmpty())) {
            startCheck(pricing);
            isRepairing = conditions.equals(checkedWith);
            checkedWith = conditions;
        }
        if (!unchecked.isEmpty()) {
            Map<String, JobUpdates.Result> differences = update(unchecked, updates);
            changes.read();
            differences.keySet().removeAll(changed);
            for (var each : isRepairing ? differences.entrySet() : Set.<Map.Entry<String, JobUpdates.Result>>of()) {
                updates.recordRepair(each.getKey(), each.getValue(), ZonedDateTime.now(clock));
                LOG.warn(
                        "the reservation of job {} differed from the server's job, and has been repaired",
                        each.getKey());
            }
        }
    }

    /** Running jobs come first, since each start is checked against them. */
    private void startCheck(Pricing pricing) throws IOException {
        List<PbsObject> jobs = server.list(pricing.settings().attribute());
        unchecked.clear();
        jobs.stream()
                .filter(job -> projects.contains(pricing.settings().projectOf(job)))
                .sorted(Comparator.comparing(job -> !JobAttributes.hasStarted(job)))
                .forEach(job -> unchecked.add(job.name()));
        for (List<String> held = store.reservations().jobsAfter("", JOBS_PER_REQUEST);
                !held.isEmpty();
                held = store.reservations().jobsAfter(held.getLast(), JOBS_PER_REQUEST)) {
            unchecked.addAll(held);
        }
        nextCheck = clock.instant().plus(CHECK_INTERVAL);
        isActive = false;
    }

    /** Takes one request's worth of jobs from a set, and returns the results for those whose reservations changed. */
    private Map<String, JobUpdates.Result> update(Set<String> jobs, JobUpdates updates) throws IOException {
        List<String> ids = jobs.stream().limit(JOBS_PER_REQUEST).toList();
        Instant asked = clock.instant();
        Map<String, PbsObject> found = server.find(ids, updates.pricing().attributes());
        Map<String, JobUpdates.Result> results = new HashMap<>();
        for (List<String> some :
                ids.stream().gather(Gatherers.windowFixed(JOBS_PER_TRANSACTION)).toList()) {
            store.atomically(() -> {
                for (String id : some) {
                    results.put(id, updates.update(id, Optional.ofNullable(found.get(id)), asked.toEpochMilli()));
                }
                return results;
            });
        }
        overSince
                .keySet()
                .removeIf(run -> results.containsKey(run.job())
                        && !results.get(run.job()).runsOver().contains(run));
        results.forEach((id, result) -> {
            result.runsOver().forEach(run -> overSince.putIfAbsent(run, asked));
            if (found.containsKey(id) && isBetweenStates(found.get(id)) && projects.contains(result.project())) {
                unsettled.add(id);
            }
        });
        ids.forEach(jobs::remove);
        results.values().removeIf(result -> result.difference() == 0);
        return results;
    }

    /** A start that fails on the job's host puts the job back without any record. */
    private static boolean isBetweenStates(PbsObject job) {
        String state = JobAttributes.state(job);
        return state.equals("T")
                || (state.equals("R") && !job.get("substate").orElse("").equals("42"));
    }

    private void review(JobUpdates updates, BooleanSupplier hasAllEnds) throws IOException {
        ZonedDateTime now = ZonedDateTime.now(clock);
        changed.addAll(unsettled);
        unsettled.clear();
        if (sawDeletion) {
            changed.addAll(store.reservations().waitingArrays());
            sawDeletion = false;
        }
        closeRuns(updates.pricing(), hasAllEnds);
        updates.payDebts(now.toLocalDate());
        List<String> fitting = store.reservations().deferredThatFit(now.toLocalDate()).stream()
                .map(Reservation::job)
                .toList();
        if (!fitting.isEmpty()) {
            server.wake(fitting, now.toInstant());
            changed.addAll(fitting);
        }
    }

    /**
     * Frees each run that never began, and so has no record. A run whose end has not reached the hook is charged from
     * its record.
     */
    private void closeRuns(Pricing pricing, BooleanSupplier hasAllEnds) throws IOException {
        Instant due = clock.instant().minus(REVIEW_INTERVAL);
        boolean mayCharge = !overSince.isEmpty() && hasAllEnds.getAsBoolean();
        for (Map.Entry<Reservation, Instant> each : Map.copyOf(overSince).entrySet()) {
            Reservation run = each.getKey();
            if (!store.reservations().find(Reservation.Kind.RUN, run.name()).equals(Optional.of(run))) {
                overSince.remove(run);
            } else if (!changed.contains(run.job()) && each.getValue().isBefore(due)) {
                Optional<EndedRun> logged = ends.find(run.name(), Instant.ofEpochMilli(run.time()));
                if (logged.isEmpty()) {
                    store.reservations().removeIfUnchanged(run);
                    changed.add(JobId.parse(run.job()).array().toString());
                } else if (mayCharge) {
                    new Charges(store)
                            .charge(logged.get(), BigDecimal.ONE, pricing, clock.getZone(), "periodic check")
                            .ifPresent(_ -> LOG.warn(
                                    "no hook has charged a run of job {}, so it was charged from the accounting log",
                                    run.job()));
                }
            }
        }
    }
}
