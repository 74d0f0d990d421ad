package org.pbshook.daemon.allocations;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.accounting.LoggedJob;
import org.pbshook.allocations.EndedRun;
import org.pbshook.allocations.Reservation;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.RecentEntries;

/**
 * Finds the ends of runs in the accounting log. A user can forge a record but cannot remove the real one, so of several
 * records for a run the one with the most walltime counts.
 */
final class EndRecords {
    private static final int MAX_RUNS = 20_000;
    private static final List<String> KEPT =
            List.of("ctime", "stime", "obittime", "run_count", "resources_used.walltime", "Resource_List.walltime");

    private final Path directory;
    private final Clock clock;
    private final Map<String, EndedRun> byName = new RecentEntries<>(MAX_RUNS);
    private AccountingTail tail;

    /** The earliest end from which on none is missing here. */
    private Instant completeSince = Instant.MAX;

    /** @param clock in the server's time zone */
    EndRecords(Path directory, Clock clock) {
        this.directory = directory;
        this.clock = clock;
        tail = AccountingTail.atEnd(directory, clock);
    }

    /**
     * @param name as a run's reservation has it
     * @param since a time at which the run had not ended yet, or was just ending
     */
    synchronized Optional<EndedRun> find(String name, Instant since) throws IOException {
        LocalDate day = LocalDate.ofInstant(since, clock.getZone());
        if (since.isBefore(completeSince) || tail.day().isBefore(day.minusDays(1))) {
            byName.clear();
            tail = new AccountingTail(directory, clock, day);
            completeSince = day.atStartOfDay(clock.getZone()).toInstant();
        }
        List<EndedRun> found =
                new ArrayList<>(Stream.ofNullable(byName.get(name)).toList());
        tail.poll(record -> endOf(record).ifPresent(run -> {
            String its = Reservation.runName(run.run().job(), 0);
            if (byName.size() == MAX_RUNS && !byName.containsKey(its)) {
                completeSince =
                        Instant.ofEpochSecond(byName.values().iterator().next().end() + 1);
            }
            byName.merge(its, run, BinaryOperator.maxBy(Comparator.comparingLong(EndedRun::seconds)));
            if (its.equals(name)) {
                found.add(run);
            }
        }));
        return found.stream()
                .filter(run -> run.end() >= since.getEpochSecond() - 1)
                .max(Comparator.comparingLong(EndedRun::seconds));
    }

    private Optional<EndedRun> endOf(AccountingRecord record) {
        if (!AccountingRecord.endsRun(record.type())) {
            return Optional.empty();
        }
        Map<String, String> attributes = LoggedJob.attributes(record);
        attributes.keySet().retainAll(KEPT);
        try {
            return EndedRun.of(new PbsObject(ObjectKind.JOB, record.id(), Map.copyOf(attributes)), clock.instant())
                    .filter(run -> run.run().start() > 0);
        } catch (IllegalArgumentException _) {
            // PBS writes no such value.
            return Optional.empty();
        }
    }
}
