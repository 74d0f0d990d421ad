package org.pbshook.usage;

import java.time.YearMonth;
import java.time.ZoneId;
import java.time.temporal.TemporalAdjusters;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.accounting.LoggedRun;

/** Sums runs by some groupings. A run is cut at the period's edges and between months, and is counted in its first part. */
public final class UsageReport {
    private final List<Grouping> groupings;
    private final Period period;
    private final ZoneId zone;
    private final int monthIndex;
    private final Map<List<String>, UsageTotals> rows = new HashMap<>();
    private long first = Long.MAX_VALUE;
    private long last;

    /** @param keys one for each grouping */
    public record Row(List<String> keys, UsageTotals totals) {}

    public UsageReport(List<Grouping> groupings, Period period, ZoneId zone) {
        this.groupings = groupings;
        this.period = period;
        this.zone = zone;
        monthIndex = groupings.indexOf(Grouping.MONTH);
    }

    public void add(LoggedRun run) {
        if (!period.overlaps(run.start(), run.end())) {
            return;
        }
        Period part = period.clip(run.start(), run.end());
        first = Math.min(first, part.since());
        last = Math.max(last, part.until());
        String[] keys = new String[groupings.size()];
        Arrays.setAll(keys, i -> groupings.get(i).valueOf().apply(run));
        if (monthIndex < 0) {
            add(keys, run, part.seconds(), true);
            return;
        }
        part.cut(zone, day -> day.with(TemporalAdjusters.firstDayOfNextMonth()), (day, seconds) -> {
            boolean isFirst = keys[monthIndex].isEmpty();
            keys[monthIndex] = YearMonth.from(day).toString();
            add(keys, run, seconds, isFirst);
        });
    }

    public List<Grouping> groupings() {
        return groupings;
    }

    /** By month, and then with the most cpu-hours first. */
    public List<Row> rows() {
        return rows.entrySet().stream()
                .map(row -> new Row(row.getKey(), row.getValue()))
                .sorted(Comparator.comparing(
                                (Row row) -> monthIndex < 0 ? "" : row.keys().get(monthIndex))
                        .thenComparingDouble(row -> -row.totals().cpuHours())
                        .thenComparing(row -> row.keys().toString()))
                .toList();
    }

    public UsageTotals total() {
        UsageTotals total = new UsageTotals();
        rows.values().forEach(total::add);
        return total;
    }

    /** From the first moment of any run to the last, unless the report's own period has that edge. Empty without runs. */
    public Optional<Period> covered() {
        return Optional.of(new Period(
                        period.since() == Period.ALWAYS.since() ? first : period.since(),
                        period.until() == Period.ALWAYS.until() ? last : period.until()))
                .filter(_ -> !rows.isEmpty());
    }

    private void add(String[] keys, LoggedRun run, long seconds, boolean isFirstPart) {
        UsageTotals totals = rows.computeIfAbsent(List.of(keys), _ -> new UsageTotals());
        totals.addUse(run, seconds);
        if (isFirstPart) {
            totals.count(run, run.start() >= period.since());
        }
    }
}
