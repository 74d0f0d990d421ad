package org.pbshook.allocations;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.Optional;
import org.pbshook.model.JobId;
import org.pbshook.model.PbsObject;

/**
 * Reserves hours for requests and for starts, or says why not.
 *
 * <p>A start is checked again, against the runs that have started. That keeps a project within its grants even when its
 * waiting jobs have reserved too much: after a requeue, an expiry, or jobs that were there before the grant.
 */
public record Admission(AllocationStore store) {
    /** How long a job waits after a refused start, unless hours come sooner. */
    public static final Duration DEFERRAL = Duration.ofHours(1);

    /**
     * @param key the same if the request comes again
     * @param job empty for a submission
     * @return why the project cannot pay
     */
    public Optional<String> reserve(Pricing.Request request, String key, String job, ZonedDateTime now)
            throws IOException {
        JobCost cost = request.cost();
        return store.atomically(() -> {
            store.reservations().remove(Reservation.Kind.REQUEST, key);
            Optional<Project> project = store.projects().find(cost.project());
            if (project.isEmpty() || request.increase() < 0) {
                return Optional.empty();
            }
            LocalDate day = now.toLocalDate();
            if (request.increase() > Math.max(0, project.get().available(day))) {
                return Optional.of(Shortfall.ofRequest(project.get(), day, cost, cost.total() - request.increase()));
            }
            store.reservations()
                    .put(
                            job.isEmpty()
                                    ? Reservation.of(
                                            Reservation.Kind.REQUEST,
                                            key,
                                            job,
                                            cost,
                                            now.toInstant().toEpochMilli())
                                    : new Reservation(
                                            Reservation.Kind.REQUEST,
                                            key,
                                            job,
                                            cost.project(),
                                            cost.user(),
                                            cost.rate(),
                                            1,
                                            request.increase(),
                                            now.toInstant().toEpochMilli()));
            return Optional.empty();
        });
    }

    /**
     * Moves one run's hours from a job, or from a subjob's array, to the run.
     *
     * @return why the project cannot pay
     */
    public Optional<String> start(PbsObject job, JobCost cost, ZonedDateTime now) throws IOException {
        Reservations reservations = store.reservations();
        String run = Reservation.runName(job, 1);
        return store.atomically(() -> {
            boolean isRepeat = reservations.find(Reservation.Kind.RUN, run).isPresent();
            reservations.remove(Reservation.Kind.RUN, run);
            Optional<Project> project = store.projects().find(cost.project());
            if (project.isEmpty()) {
                return Optional.empty();
            }
            Optional<Reservation> waiting = waitingRuns(job, cost);
            if (cost.ofRun() > Math.max(0, project.get().availableToStart(now.toLocalDate()))) {
                return Optional.of(Shortfall.ofStart(project.get(), now.toLocalDate(), cost));
            }
            if (waiting.isPresent() && !isRepeat) {
                reservations.put(waiting.get().with(Math.max(0, waiting.get().runs() - 1), 0));
            }
            reservations.put(Reservation.of(
                    Reservation.Kind.RUN, run, job.name(), cost, now.toInstant().toEpochMilli()));
            return Optional.empty();
        });
    }

    /** Notes until when a job waits after a refused start, so that it can be woken when hours come. */
    public void defer(PbsObject job, JobCost cost, Instant until) throws IOException {
        store.atomically(() -> {
            Optional<Reservation> waiting =
                    store.projects().exists(cost.project()) ? waitingRuns(job, cost) : Optional.empty();
            if (waiting.isPresent()) {
                store.reservations().put(waiting.get().with(waiting.get().runs(), until.toEpochMilli()));
            }
            return waiting;
        });
    }

    /** A job can start before it has been seen on the server. A subjob's event does not tell its array's size. */
    private Optional<Reservation> waitingRuns(PbsObject job, JobCost cost) throws IOException {
        JobId id = JobId.parse(job.name());
        Optional<Reservation> known =
                store.reservations().find(Reservation.Kind.JOB, id.array().toString());
        if (known.isPresent() || id.isSubjob()) {
            return known;
        }
        Reservation added = Reservation.of(Reservation.Kind.JOB, job.name(), job.name(), cost, 0);
        store.reservations().removeSubmission(cost, JobUpdates.creationTime(job));
        store.reservations().put(added);
        return Optional.of(added);
    }
}
