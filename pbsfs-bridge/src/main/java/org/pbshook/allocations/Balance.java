package org.pbshook.allocations;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Where a project stands, in cpu-hours. Only the grants that are valid today count. Its fields are those of {@code
 * --json}.
 *
 * @param dailyUse what the project has been charged on an average day lately
 * @param runsOut the day on which its hours are used up at that rate; null if they expire first, or last for years
 * @param expires the last day of its last grant; null if that never expires
 * @param members empty if anyone may charge the project
 */
public record Balance(
        String project,
        double granted,
        double spent,
        double reserved,
        double available,
        double dailyUse,
        @Nullable String runsOut,
        @Nullable String expires,
        List<String> members) {
    private static final Duration RATE_PERIOD = Duration.ofDays(30);
    private static final int FORECAST_YEARS = 10;

    public static List<Balance> of(List<Project> projects, AllocationStore store, ZonedDateTime now)
            throws IOException {
        List<Balance> balances = new ArrayList<>();
        for (Project project : projects) {
            balances.add(of(project, store, now));
        }
        return balances;
    }

    public static Balance of(Project project, AllocationStore store, ZonedDateTime now) throws IOException {
        LocalDate day = now.toLocalDate();
        long dailyUse = dailyUse(project, store, now.toInstant());
        return new Balance(
                project.name(),
                Hours.of(project.granted(day)),
                Hours.of(project.spent(day)),
                Hours.of(project.reserved()),
                Hours.of(project.available(day)),
                Hours.of(dailyUse),
                runsOut(project, day, dailyUse).map(LocalDate::toString).orElse(null),
                project.grants()
                        .getLast()
                        .validity()
                        .until()
                        .map(LocalDate::toString)
                        .orElse(null),
                project.members().names());
    }

    /** A new project's use is averaged over its age, but over no less than a day. */
    private static long dailyUse(Project project, AllocationStore store, Instant now) throws IOException {
        long earliest = now.minus(RATE_PERIOD).truncatedTo(ChronoUnit.DAYS).getEpochSecond();
        long since =
                Math.max(earliest, store.history().firstTime(project.name()).orElse(earliest));
        double days = Math.max(
                1, (now.getEpochSecond() - since) / (double) Duration.ofDays(1).toSeconds());
        return Math.round(store.payments().useSince(project.name(), since) / days);
    }

    /** Spends the grants in their order, from one day on which a grant starts or ends to the next. */
    static Optional<LocalDate> runsOut(Project project, LocalDate today, long dailyUse) {
        List<Grant> grants = project.grants();
        long[] left = grants.stream().mapToLong(Grant::left).toArray();
        LocalDate end = today.plusYears(FORECAST_YEARS);
        NavigableSet<LocalDate> changes = new TreeSet<>(List.of(end));
        for (Grant grant : grants) {
            changes.add(grant.validity().from());
            grant.validity().until().ifPresent(last -> changes.add(last.plusDays(1)));
        }
        LocalDate from = today;
        for (LocalDate next : changes.subSet(today, false, end, true)) {
            long wanted = Hours.times(dailyUse, ChronoUnit.DAYS.between(from, next));
            long paid = 0;
            long unspent = 0;
            for (int i = 0; i < left.length; i++) {
                if (grants.get(i).validity().includes(from)) {
                    long part = Math.min(wanted - paid, left[i]);
                    left[i] -= part;
                    paid += part;
                    unspent += left[i];
                }
            }
            if (project.grantsOn(from).isEmpty()) {
                return Optional.empty();
            }
            if (paid < wanted || (paid == 0 && unspent == 0)) {
                return Optional.of(from.plusDays(paid / Math.max(1, dailyUse)));
            }
            from = next;
        }
        return Optional.empty();
    }
}
