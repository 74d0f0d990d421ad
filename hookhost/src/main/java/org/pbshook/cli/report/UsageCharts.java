package org.pbshook.cli.report;

import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pbshook.accounting.LoggedRun;
import org.pbshook.fairshare.ShareNode;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.usage.Grouping;
import org.pbshook.usage.Period;
import org.pbshook.usage.RecomputedUsage;
import org.pbshook.usage.Timeline;
import org.pbshook.usage.UsageReport;
import org.pbshook.usage.UsageTotals;

/** Collects what the charts of a report need besides its rows. */
public final class UsageCharts {
    private final Timeline timeline;
    private final Optional<ShareTree> tree;
    private final UsageReport byEntity;
    private final Set<String> shownEntities = new HashSet<>();
    private final Grouping entity;

    /** @param tree has the targets */
    public UsageCharts(List<Grouping> groupings, Period period, ZoneId zone, Optional<ShareTree> tree) {
        this.tree = tree;
        Grouping series = groupings.stream()
                .filter(each -> each != Grouping.MONTH)
                .findFirst()
                .orElse(new Grouping("all", _ -> "All jobs"));
        timeline = new Timeline(series, period, zone);
        entity = new Grouping(
                "entity",
                run -> tree.map(shares -> RecomputedUsage.entityOf(shares, run.job()))
                        .orElse(""));
        byEntity = new UsageReport(List.of(entity), period, zone);
    }

    /** @param shown whether the report has the run. A share is of all runs, shown or not. */
    public void add(LoggedRun run, boolean shown) {
        byEntity.add(run);
        if (shown) {
            timeline.add(run);
            shownEntities.add(entity.valueOf().apply(run));
        }
    }

    public ReportPage page(
            String title, String period, UsageReport report, Optional<Table> allocations, List<String> notes) {
        UsageTotals total = report.total();
        String sum = "%s jobs used %s cpu-hours."
                .formatted(Table.Kind.COUNT.format(total.runs()), Table.Kind.AMOUNT.format(total.cpuHours()));
        return new ReportPage(
                title,
                List.of(period, sum),
                ReportPage.Use.of(timeline),
                tree.isEmpty()
                        ? "The targets are unknown, because the report was made without the scheduler's files."
                        : "Each fairshare entity's target, beside its part of all the cluster's cpu-hours in this period.",
                tree.map(this::shares).orElse(List.of()),
                ReportPage.Wait.of(total),
                ReportPage.Rows.of(UsageTable.of(report)),
                allocations.map(ReportPage.Rows::of).orElse(null),
                notes);
    }

    private List<ReportPage.Share> shares(ShareTree declared) {
        List<UsageReport.Row> rows = byEntity.rows();
        // The entities that resource_group does not declare divide the share of "unknown" among them.
        Map<String, Double> known = declared.usage().byEntity();
        rows.forEach(row -> known.put(row.keys().getFirst(), 2 * UsageFile.FLOOR));
        ShareTree whole = declared.with(UsageFile.of(0, known));
        double all = Math.max(Double.MIN_NORMAL, byEntity.total().cpuHours());
        return rows.stream()
                .filter(row -> shownEntities.contains(row.keys().getFirst()))
                .limit(ReportPage.MAX_SHARES)
                .map(row -> new ReportPage.Share(
                        row.keys().getFirst(),
                        whole.find(row.keys().getFirst()).map(ShareNode::target).orElse(0f),
                        row.totals().cpuHours() / all))
                .toList();
    }
}
