package org.pbshook.cli.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.fairshare.Standing;

/** The table of {@code whatif}: each entity under the new settings, beside today's standing. */
public final class StandingTable {
    static final List<Table.Column> FIGURES = List.of(
            new Table.Column("usage", "Usage", Table.Kind.COUNT),
            new Table.Column("target", "Target", Table.Kind.FRACTION),
            new Table.Column("actual", "Actual", Table.Kind.FRACTION),
            new Table.Column("factor", "Factor", Table.Kind.FACTOR),
            new Table.Column("rank", "Rank", Table.Kind.COUNT));

    private StandingTable() {}

    /** In the order of the new ranks. Groups have no rank, and are left out. */
    public static Table of(List<Standing> recomputed, List<Standing> today) {
        Map<String, Standing> before = leavesByName(today);
        Map<String, Standing> after = leavesByName(recomputed);
        List<Table.Column> columns = new ArrayList<>(List.of(new Table.Column("entity", "Entity", Table.Kind.NAME)));
        columns.addAll(FIGURES);
        FIGURES.forEach(
                each -> columns.add(new Table.Column("today_" + each.key(), each.title() + " today", each.kind())));
        List<List<@Nullable Object>> rows = new ArrayList<>();
        Stream.concat(after.keySet().stream(), before.keySet().stream())
                .distinct()
                .forEach(entity -> {
                    List<@Nullable Object> row = new ArrayList<>(List.of(entity));
                    row.addAll(figures(after.get(entity)));
                    row.addAll(figures(before.get(entity)));
                    rows.add(row);
                });
        return new Table(columns, rows);
    }

    private static Map<String, Standing> leavesByName(List<Standing> all) {
        Map<String, Standing> leaves = new LinkedHashMap<>();
        all.stream()
                .filter(each -> each.rank() != null)
                .sorted(Comparator.comparing((Standing each) -> Objects.requireNonNull(each.rank()))
                        .thenComparing(Standing::entity))
                .forEach(each -> leaves.put(each.entity(), each));
        return leaves;
    }

    private static List<@Nullable Object> figures(@Nullable Standing standing) {
        return standing == null
                ? Collections.nCopies(FIGURES.size(), null)
                : Arrays.asList(
                        standing.usage(), standing.target(), standing.actual(), standing.factor(), standing.rank());
    }
}
