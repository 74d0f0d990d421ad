package org.pbshook.cli.report;

import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.allocations.Balance;
import org.pbshook.allocations.Grant;
import org.pbshook.allocations.Hours;
import org.pbshook.allocations.Project;
import org.pbshook.usage.Period;

/** Projects' allocations, as tables. */
public final class AllocationTables {
    private static final Table.Column PROJECT = new Table.Column("project", "Project", Table.Kind.NAME);

    private AllocationTables() {}

    public static Table ofBalances(List<Balance> balances) {
        return new Table(
                List.of(
                        PROJECT,
                        hours("Granted"),
                        hours("Spent"),
                        hours("Reserved"),
                        hours("Available"),
                        label("Runs out"),
                        label("Expires")),
                balances.stream()
                        .map(each -> row(
                                each.project(),
                                each.granted(),
                                each.spent(),
                                each.reserved(),
                                each.available(),
                                each.runsOut(),
                                each.expires()))
                        .toList());
    }

    public static Table ofGrants(List<Project> projects) {
        return new Table(
                List.of(
                        new Table.Column("grant", "Grant", Table.Kind.LABEL),
                        PROJECT,
                        label("From"),
                        label("Until"),
                        hours("Granted"),
                        hours("Spent"),
                        label("Members")),
                projects.stream()
                        .flatMap(project -> project.grants().stream()
                                .map(grant -> row(
                                        grant.id(),
                                        project.name(),
                                        grant.validity().from().toString(),
                                        grant.validity()
                                                .until()
                                                .map(LocalDate::toString)
                                                .orElse(null),
                                        Hours.of(grant.amount()),
                                        Hours.of(grant.spent()),
                                        project.members().toString())))
                        .toList());
    }

    /** What each project was charged within a period, against the grants that were valid at any time in it. */
    public static Table ofUse(AllocationStore store, Predicate<String> isWanted, Period period, ZonedDateTime now)
            throws IOException {
        LocalDate first = LocalDate.ofInstant(Instant.ofEpochSecond(period.since()), now.getZone());
        LocalDate last = period.until() == Period.ALWAYS.until()
                ? now.toLocalDate()
                : LocalDate.ofInstant(Instant.ofEpochSecond(period.until() - 1), now.getZone());
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Project project : store.projects().all()) {
            if (isWanted.test(project.name())) {
                long granted = project.grants().stream()
                        .filter(grant -> grant.validity().overlaps(first, last))
                        .mapToLong(Grant::amount)
                        .sum();
                long charged = store.history().charged(project.name(), period);
                if (granted > 0 || charged > 0) {
                    rows.add(row(
                            project.name(),
                            Hours.of(granted),
                            Hours.of(charged),
                            granted == 0 ? null : (double) charged / granted));
                }
            }
        }
        return new Table(
                List.of(
                        PROJECT,
                        hours("Granted"),
                        hours("Charged"),
                        new Table.Column("used", "Used", Table.Kind.FRACTION)),
                rows);
    }

    private static List<@Nullable Object> row(@Nullable Object... cells) {
        return Arrays.<@Nullable Object>asList(cells);
    }

    private static Table.Column hours(String title) {
        return new Table.Column(title.toLowerCase(Locale.ROOT), title, Table.Kind.AMOUNT);
    }

    private static Table.Column label(String title) {
        return new Table.Column(title.toLowerCase(Locale.ROOT), title, Table.Kind.LABEL);
    }
}
