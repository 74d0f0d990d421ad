package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.LoggedRun;
import org.pbshook.accounting.LoggedRuns;
import org.pbshook.accounting.UnreadableLine;
import org.pbshook.cli.report.ReportPage;
import org.pbshook.cli.report.StandingTable;
import org.pbshook.cli.report.Table;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.Standing;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.format.LocalTimes;
import org.pbshook.model.Durations;
import org.pbshook.model.SafeText;
import org.pbshook.usage.Grouping;
import org.pbshook.usage.Period;
import org.pbshook.usage.RecomputedUsage;
import org.pbshook.usage.Timeline;
import org.pbshook.usage.UsageReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "whatif",
        description = {
            "Shows each entity's fairshare under another share tree, half-life, entity or formula, beside today's.",
            "It replays past jobs as they ran, and changes nothing."
        },
        sortOptions = false,
        footer = "%nExample:%n  cp -r /var/spool/pbs/sched_priv draft && vi draft/sched_config"
                + "%n  pbshook whatif --sched-priv draft")
final class WhatifCommand extends Subcommand {
    private static final int MAX_NAMED_LINES = 10;
    private static final String CAVEAT =
            "This replays past jobs as they ran. Under these settings, the scheduler would have"
                    + " run other jobs, and users would have submitted others.";

    @Option(
            names = "--sched-priv",
            required = true,
            paramLabel = "DIR",
            description = "Has the new sched_config, the new resource_group, or both.")
    private Path changed;

    @Option(
            names = "--today",
            paramLabel = "DIR",
            description = "The sched_priv to compare with. Default: the scheduler's.")
    private Optional<Path> todayDirectory = Optional.empty();

    @Mixin
    private AccountingLogs logs;

    @Option(names = "--json", description = "Prints one line of JSON.")
    private boolean json;

    @Option(names = "--html", paramLabel = "FILE", description = "Also writes a page with charts.")
    private Optional<Path> html = Optional.empty();

    private record Summary(
            String time,
            List<Map<String, @Nullable Object>> rows,
            long unreadable,
            List<UnreadableLine> unreadableLines,
            List<String> notes) {}

    @Override
    public Integer call() throws IOException {
        ZoneId zone = PbsConf.zoneToShow(System.getenv()).id();
        Optional<ShareTree> today = SchedulerFiles.givenOrLive(todayDirectory);
        ShareTree tree = SchedulerFiles.changed(changed, today);
        RecomputedUsage usage;
        try {
            usage = new RecomputedUsage(
                    tree, today.map(each -> each.usage().lastDecay()).orElse(0L));
        } catch (IllegalArgumentException e) {
            throw new UserError(e);
        }
        Grouping entity = new Grouping("entity", run -> RecomputedUsage.entityOf(tree, run.job()));
        Timeline timeline = new Timeline(entity, Period.ALWAYS, zone);
        UsageReport waits = new UsageReport(List.of(), Period.ALWAYS, zone);
        Consumer<LoggedRun> count = usage::add;
        if (html.isPresent()) {
            ReportPage.requireReplaceable(html.get());
            count = count.andThen(timeline::add).andThen(waits::add);
        }
        LoggedRuns runs = logs.read(Period.ALWAYS, err(), count);
        long end = logs.end(zone);
        runs.unfinished(end).forEach(count);
        ShareTree result = usage.at(end);
        List<Standing> standings = Standing.allOf(result);
        Table table = StandingTable.of(standings, today.map(Standing::allOf).orElse(List.of()));
        List<String> lead = lead(result, today, LocalTimes.format(end, zone));
        List<String> notes = notes(result, usage, today.isPresent());
        if (json) {
            out().println(JsonLines.of(new Summary(
                    LocalTimes.iso(end, zone), table.asJson(), runs.unreadable(), runs.firstUnreadable(), notes)));
        } else {
            lead.forEach(line -> out().println(SafeText.oneLine(line)));
            out().println("\n" + table.asText());
            Stream.concat(notes.stream(), logs.unreadableNotes(MAX_NAMED_LINES).stream())
                    .forEach(note -> out().println(SafeText.oneLine(note)));
        }
        if (html.isPresent()) {
            new ReportPage(
                            "Fairshare under other settings",
                            lead,
                            ReportPage.Use.of(timeline),
                            "Each entity's new target, beside its part of the recomputed usage.",
                            largestShares(standings),
                            ReportPage.Wait.of(waits.total()),
                            ReportPage.Rows.of(table),
                            null,
                            Stream.concat(notes.stream(), logs.unreadableNotes(0).stream())
                                    .toList())
                    .write(html.get());
        }
        return 0;
    }

    private static List<String> lead(ShareTree result, Optional<ShareTree> today, String time) {
        List<String> lead = new ArrayList<>(List.of("What if: " + describe(result.settings()) + ", as of " + time));
        today.ifPresent(each -> lead.add("Today: " + describe(each.settings())));
        return lead;
    }

    private static String describe(FairshareSettings settings) {
        return "%s by %s, times %s every %s"
                .formatted(
                        settings.formula(),
                        settings.entity(),
                        settings.decay().factor(),
                        Durations.format(settings.decay().period()));
    }

    private static List<String> notes(ShareTree result, RecomputedUsage usage, boolean hasToday) {
        List<String> notes = new ArrayList<>(List.of(CAVEAT));
        if (!hasToday) {
            notes.add(
                    "Today's figures are missing, because the scheduler's files cannot be read here. --today names a copy.");
        }
        if (!result.settings().isEverOn()) {
            notes.add("This sched_config has fair_share off, so the scheduler would charge no usage.");
        }
        if (!usage.chargedGroups().isEmpty()) {
            notes.add("Jobs named these groups as their entity, whose usage the scheduler would not keep: "
                    + String.join(", ", usage.chargedGroups()));
        }
        notes.addAll(result.problems());
        return notes;
    }

    private static List<ReportPage.Share> largestShares(List<Standing> standings) {
        return standings.stream()
                .filter(each -> each.rank() != null)
                .sorted(Comparator.comparingDouble(Standing::actual).reversed())
                .limit(ReportPage.MAX_SHARES)
                .map(each -> new ReportPage.Share(each.entity(), each.target(), each.actual()))
                .toList();
    }
}
