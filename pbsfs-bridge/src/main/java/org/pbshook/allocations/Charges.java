package org.pbshook.allocations;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.pbshook.fairshare.JobRun;
import org.pbshook.model.Durations;
import org.pbshook.model.JobId;
import org.pbshook.model.PbsObject;

/** Charges runs, and refunds them. */
public record Charges(AllocationStore store) {
    /**
     * Charges a run at the rate that it started with, and frees its reservation.
     *
     * @param factor what the run's cost is multiplied by
     * @return empty if the project has no grant, or the run was charged before
     */
    public Optional<History.Entry> charge(
            EndedRun ended, BigDecimal factor, Pricing pricing, ZoneId zone, String author) throws IOException {
        PbsObject job = ended.run().job();
        String key = keyOf(ended.run());
        Optional<History.Entry> charged = store.atomically(() -> {
            Optional<Reservation> held = store.reservations().find(Reservation.Kind.RUN, Reservation.runName(job, 0));
            if (held.isPresent()) {
                store.reservations().remove(held.get());
            }
            JobCost cost = pricing.of(job);
            Optional<Project> project =
                    store.projects().find(held.map(Reservation::project).orElse(cost.project()));
            if (project.isEmpty() || store.history().withKey(key).isPresent()) {
                return Optional.empty();
            }
            BigDecimal rate = held.map(Reservation::rate).orElse(cost.rate()).multiply(factor);
            String detail = "%s at %s an hour%s"
                    .formatted(
                            Durations.format(ended.seconds()),
                            rate.stripTrailingZeros().toPlainString(),
                            ended.isEstimated() ? ", from its start to its end" : "");
            History.Change change = new History.Change(
                    project.get().name(),
                    History.Kind.CHARGE,
                    -Hours.cost(rate, ended.seconds()),
                    0,
                    job.name(),
                    held.map(Reservation::user).orElse(cost.user()),
                    detail);
            Origin origin = new Origin(Instant.ofEpochSecond(ended.end()).atZone(zone), author, "", key);
            History.Entry entry = store.history().add(change, origin);
            LocalDate start =
                    LocalDate.ofInstant(Instant.ofEpochSecond(ended.run().start()), zone);
            store.payments().pay(entry, project.get(), start, origin.day());
            store.payments().payDebt(change.project(), origin.day());
            return Optional.of(entry);
        });
        if (charged.isPresent()) {
            store.sqlite().sync();
        }
        return charged;
    }

    /** The time of the start is part of a run's key, since a user can set {@code run_count} back. */
    static String keyOf(JobRun run) {
        return "run " + run.job().get("stime").orElse("") + "/" + run.key();
    }

    /**
     * Gives a job's charges back to the grants that paid them, its last run first.
     *
     * @param job an array stands for all its subjobs
     * @param amount empty for all that has not been refunded yet
     * @return an entry for each run; none if the key shows that the refund was made before
     * @throws IllegalArgumentException if the job's charges do not cover the refund
     */
    public List<History.Entry> refund(String job, Optional<Long> amount, Origin origin) throws IOException {
        if (amount.isPresent() && amount.get() <= 0) {
            throw new IllegalArgumentException("a refund must be of more than 0 hours");
        }
        return store.durably(() -> {
            List<History.Entry> charges = chargesOf(job);
            Predicate<History.Change> isSame = earlier -> earlier.kind() == History.Kind.REFUND
                    && charges.stream().anyMatch(charge -> charge.change().job().equals(earlier.job()));
            if (store.history().isRepeat(origin.key(), isSame)) {
                return List.of();
            }
            long paid = 0;
            for (History.Entry charge : charges) {
                paid += store.payments().paidFor(charge);
            }
            if (paid == 0 || amount.orElse(paid) > paid) {
                throw new IllegalArgumentException(
                        "job %s has %s hours left to refund".formatted(job, Hours.format(paid)));
            }
            return refund(charges, amount.orElse(paid), origin);
        });
    }

    private List<History.Entry> refund(List<History.Entry> charges, long amount, Origin origin) throws IOException {
        List<History.Entry> refunds = new ArrayList<>();
        long rest = amount;
        for (History.Entry charge : charges.reversed()) {
            long part = store.payments().refund(charge, rest);
            if (part > 0) {
                rest -= part;
                History.Change of = charge.change();
                History.Change change = new History.Change(
                        of.project(), History.Kind.REFUND, part, 0, of.job(), of.user(), "of entry " + charge.id());
                String key = refunds.isEmpty() ? origin.key() : "";
                refunds.add(store.history().add(change, new Origin(origin.time(), origin.author(), origin.why(), key)));
            }
        }
        for (History.Entry refund : refunds) {
            store.payments().payDebt(refund.change().project(), origin.day());
        }
        return refunds;
    }

    /** The server reuses ids. A job's key ends with its time of creation, and an array's subjobs share their owner. */
    private List<History.Entry> chargesOf(String job) throws IOException {
        List<History.Entry> charges = store.history().ofJob(job).stream()
                .filter(entry -> entry.change().kind() == History.Kind.CHARGE)
                .toList();
        if (charges.isEmpty()) {
            throw new IllegalArgumentException(
                    "job %s has not been charged; a run is charged when it ends".formatted(job));
        }
        Function<History.Entry, String> identity = JobId.parse(job).isArray()
                ? entry -> entry.change().user()
                : entry -> entry.key().substring(entry.key().lastIndexOf('/'));
        String latest = identity.apply(charges.getLast());
        return charges.stream()
                .filter(entry -> identity.apply(entry).equals(latest))
                .toList();
    }
}
