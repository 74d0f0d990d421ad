package org.pbshook.allocations;

import java.io.IOException;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.pbshook.fairshare.JobRun;
import org.pbshook.model.JobId;
import org.pbshook.model.PbsObject;
import org.pbshook.shares.JobAttributes;

/** Makes a job's reservations agree with what the server says of it. */
public record JobUpdates(AllocationStore store, Pricing pricing) {
    private static final Set<String> OVER = Set.of("F", "X", "M");

    /** The substates of staging in and of provisioning, in which {@code run_count} does not count the run yet. */
    private static final Set<String> PREPARING = Set.of("15", "71");

    /**
     * @param difference what the job has reserved now, less what it had
     * @param runsOver the runs that have ended, or that never began. They stay reserved, since a charge may be on its way.
     */
    public record Result(String project, long difference, List<Reservation> runsOver) {}

    /**
     * Must be called within a transaction.
     *
     * @param found empty if the server no longer has the job
     * @param asked when the server was asked, in milliseconds since 1970. What was reserved since then stays.
     */
    public Result update(String id, Optional<PbsObject> found, long asked) throws IOException {
        List<Reservation> old = store.reservations().ofJob(id);
        Optional<PbsObject> job = found.filter(each -> !OVER.contains(JobAttributes.state(each)));
        List<Reservation> wanted = job.isPresent() ? wantedFor(job.get(), old, asked) : List.of();
        List<Reservation> runsOver = new ArrayList<>();
        long difference = 0;
        for (Reservation held : old) {
            if (wanted.contains(held) || (held.kind() == Reservation.Kind.REQUEST && held.time() >= asked)) {
                continue;
            }
            if (held.kind() == Reservation.Kind.RUN
                    && wanted.stream().noneMatch(each -> each.name().equals(held.name()))) {
                runsOver.add(held);
            } else {
                store.reservations().remove(held);
                difference -= held.amount();
            }
        }
        for (Reservation reservation : wanted) {
            if (!old.contains(reservation)) {
                store.reservations().put(reservation);
                difference += reservation.amount();
            }
        }
        String project = Stream.concat(wanted.stream(), old.stream())
                .map(Reservation::project)
                .findFirst()
                .orElse("");
        return new Result(project, difference, runsOver);
    }

    /** Notes in the history that an update found what no event or record had told. */
    public void recordRepair(String id, Result result, ZonedDateTime now) throws IOException {
        String detail = "%s %s hours"
                .formatted(result.difference() > 0 ? "reserved" : "freed", Hours.format(Math.abs(result.difference())));
        store.history()
                .add(
                        new History.Change(result.project(), History.Kind.REPAIR, 0, 0, id, "", detail),
                        new Origin(now, "periodic check", "the server's job differed from its reservation", ""));
    }

    /** Has the grants that have become valid pay their projects' debts. */
    public void payDebts(LocalDate day) throws IOException {
        for (String project : store.projects().namesInDebt()) {
            if (store.projects().require(project).grantsOn(day).stream().anyMatch(grant -> grant.left() > 0)) {
                store.atomically(() -> {
                    store.payments().payDebt(project, day);
                    return project;
                });
            }
        }
    }

    static long creationTime(PbsObject job) {
        return millis(job, "ctime").orElse(0L);
    }

    private static Optional<Long> millis(PbsObject job, String attribute) {
        return job.get(attribute).map(seconds -> 1000 * Long.parseLong(seconds));
    }

    private List<Reservation> wantedFor(PbsObject job, List<Reservation> old, long asked) throws IOException {
        JobCost cost = pricing.of(job);
        if (!store.projects().exists(cost.project())) {
            return List.of();
        }
        List<Reservation> wanted = new ArrayList<>();
        boolean started = JobAttributes.hasStarted(job);
        // A subjob that waits is one of its array's remaining indices.
        if (!JobId.parse(job.name()).isSubjob()) {
            wanted.add(waiting(job, started ? cost.withRuns(0) : cost, old));
        }
        if (started) {
            boolean isPreparing = PREPARING.contains(job.get("substate").orElse(""));
            String name = Reservation.runName(job, isPreparing ? 1 : 0);
            Optional<Reservation> run =
                    old.stream().filter(held -> held.name().equals(name)).findFirst();
            // The run keeps the rate that it started with, but an operator may change its walltime.
            JobCost present = new JobCost(
                    cost.project(), cost.user(), run.map(Reservation::rate).orElse(cost.rate()), cost.walltime(), 1);
            long start =
                    run.map(Reservation::time).or(() -> millis(job, "stime")).orElse(asked);
            if (run.isPresent()
                    || isPreparing
                    || store.history().withKey(Charges.keyOf(new JobRun(job))).isEmpty()) {
                wanted.add(Reservation.of(Reservation.Kind.RUN, name, job.name(), present, start));
            }
        }
        return wanted;
    }

    private Reservation waiting(PbsObject job, JobCost cost, List<Reservation> old) throws IOException {
        Optional<Reservation> known =
                old.stream().filter(held -> held.kind() == Reservation.Kind.JOB).findFirst();
        Reservation waiting = Reservation.of(Reservation.Kind.JOB, job.name(), job.name(), cost, 0);
        if (known.isEmpty()) {
            store.reservations().removeSubmission(cost, creationTime(job));
            return waiting;
        }
        // A log does not tell which of an array's subjobs remain, so in a replay they are counted down.
        boolean isUncounted =
                JobId.parse(job.name()).isArray() && job.get(Pricing.REMAINING).isEmpty();
        boolean isDeferred = JobAttributes.state(job).equals("W")
                && millis(job, "Execution_Time").equals(Optional.of(known.get().time()));
        return waiting.with(
                isUncounted ? known.get().runs() : cost.runs(),
                isDeferred ? known.get().time() : 0);
    }
}
