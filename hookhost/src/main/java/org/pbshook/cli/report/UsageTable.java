package org.pbshook.cli.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.usage.Grouping;
import org.pbshook.usage.UsageReport;
import org.pbshook.usage.UsageTotals;

/** The table of {@code report}. */
public final class UsageTable {
    private static final List<Table.Column> FIGURES = List.of(
            new Table.Column("jobs", "Jobs", Table.Kind.COUNT),
            new Table.Column("requeued", "Requeued", Table.Kind.COUNT),
            new Table.Column("cpu_hours", "CPU-hours", Table.Kind.AMOUNT),
            new Table.Column("gpu_hours", "GPU-hours", Table.Kind.AMOUNT),
            new Table.Column("efficiency", "Efficiency", Table.Kind.FRACTION),
            new Table.Column("mean_wait_seconds", "Mean wait", Table.Kind.SECONDS),
            new Table.Column("max_wait_seconds", "Longest wait", Table.Kind.SECONDS));

    private UsageTable() {}

    public static Table of(UsageReport report) {
        Stream<Table.Column> keys = report.groupings().stream()
                .map(grouping -> new Table.Column(
                        grouping.name(),
                        grouping.name().substring(0, 1).toUpperCase(Locale.ROOT)
                                + grouping.name().substring(1),
                        grouping == Grouping.MONTH ? Table.Kind.LABEL : Table.Kind.NAME));
        return new Table(
                Stream.concat(keys, FIGURES.stream()).toList(),
                report.rows().stream().map(row -> row(row.keys(), row.totals())).toList());
    }

    public static Table totalOf(UsageReport report) {
        return new Table(FIGURES, List.of(row(List.of(), report.total())));
    }

    /** The table with a last row for the total. */
    public static Table withTotal(UsageReport report) {
        Table table = of(report);
        List<String> keys =
                new ArrayList<>(Collections.nCopies(report.groupings().size(), " "));
        keys.set(0, "(total)");
        return new Table(
                table.columns(),
                Stream.concat(table.rows().stream(), Stream.of(row(keys, report.total())))
                        .toList());
    }

    private static List<@Nullable Object> row(List<String> keys, UsageTotals totals) {
        List<@Nullable Object> row = new ArrayList<>(keys);
        row.addAll(List.of(totals.runs(), totals.requeued(), totals.cpuHours(), totals.gpuHours()));
        for (OptionalDouble figure :
                List.of(totals.efficiency(), totals.meanWaitSeconds(), totals.longestWaitSeconds())) {
            row.add(figure.isPresent() ? figure.getAsDouble() : null);
        }
        return row;
    }
}
