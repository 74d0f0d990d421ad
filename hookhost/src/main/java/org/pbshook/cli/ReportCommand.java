package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.LoggedRun;
import org.pbshook.accounting.LoggedRuns;
import org.pbshook.accounting.UnreadableLine;
import org.pbshook.cli.report.AllocationTables;
import org.pbshook.cli.report.ReportPage;
import org.pbshook.cli.report.Table;
import org.pbshook.cli.report.UsageCharts;
import org.pbshook.cli.report.UsageTable;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.format.LocalTimes;
import org.pbshook.model.SafeText;
import org.pbshook.usage.Grouping;
import org.pbshook.usage.Period;
import org.pbshook.usage.UsageReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "report",
        description = "Sums the jobs, cpu-hours and waiting times in accounting logs. Given logs, it needs no PBS.",
        sortOptions = false,
        footer = "%nExamples:%n  pbshook report --by project,month --since 2027-01-01 --until 2027-04-01"
                + "%n  pbshook report --by user --only project=climate --html climate.html"
                + "%n  pbshook report --by account --csv logs/")
final class ReportCommand extends Subcommand {
    private static final int MAX_NAMED_LINES = 10;

    @Mixin
    private AccountingLogs logs;

    @Option(
            names = "--by",
            split = ",",
            paramLabel = "KEY",
            description = "project, user, group, account, queue or month. Default: user.")
    private List<String> by = new ArrayList<>();

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "As 2027-01-01 or 2027-01-08T17:30; or 12h or 30d ago.")
    private Optional<String> since = Optional.empty();

    @Option(names = "--until", paramLabel = "TIME", description = "Likewise. A date means the start of that day.")
    private Optional<String> until = Optional.empty();

    @Option(
            names = "--only",
            paramLabel = "KEY=NAME",
            description = "Counts only such jobs, as in project=climate. May be repeated.")
    private List<String> only = new ArrayList<>();

    @Option(names = "--json", description = "Prints one line of JSON.")
    private boolean json;

    @Option(names = "--csv", description = "Prints CSV, for a spreadsheet.")
    private boolean csv;

    @Option(names = "--html", paramLabel = "FILE", description = "Also writes a page with charts.")
    private Optional<Path> html = Optional.empty();

    @Option(
            names = "--sched-priv",
            paramLabel = "DIR",
            description = "Has the page's target shares. Default: the scheduler's.")
    private Optional<Path> schedPriv = Optional.empty();

    /** @param unfinished the runs that have no end in the logs, and are not counted */
    private record Summary(
            @Nullable String since,
            @Nullable String until,
            List<Map<String, @Nullable Object>> rows,
            Map<String, @Nullable Object> total,
            List<Map<String, @Nullable Object>> allocations,
            int unfinished,
            long unreadable,
            List<UnreadableLine> unreadableLines) {}

    @Override
    public Integer call() throws IOException {
        if (json && csv) {
            throw new UserError("give either --json or --csv, not both");
        }
        ZoneId zone = PbsConf.zoneToShow(System.getenv()).id();
        Period period = period(zone);
        Predicate<LoggedRun> wanted = filter();
        List<Grouping> groupings = (by.isEmpty() ? Stream.of("user") : by.stream())
                .map(name -> grouping("--by", name))
                .distinct()
                .toList();
        UsageReport report = new UsageReport(groupings, period, zone);
        Optional<UsageCharts> charts = Optional.empty();
        if (html.isPresent()) {
            ReportPage.requireReplaceable(html.get());
            charts = Optional.of(new UsageCharts(groupings, period, zone, SchedulerFiles.givenOrLive(schedPriv)));
        }
        Consumer<LoggedRun> forCharts = charts.<Consumer<LoggedRun>>map(it -> run -> it.add(run, wanted.test(run)))
                .orElse(_ -> {});
        Consumer<LoggedRun> count = forCharts.andThen(run -> {
            if (wanted.test(run)) {
                report.add(run);
            }
        });
        LoggedRuns runs = logs.read(period, err(), count);
        // Such a run is known to have crossed the period's end.
        List<LoggedRun> crossing = logs.end(zone) >= period.until() ? runs.unfinished(logs.end(zone)) : List.of();
        crossing.forEach(count);
        int unfinished = runs.withoutEnd() - crossing.size();
        Optional<Table> allocations = allocations(groupings, period, zone);
        print(report, allocations, runs, unfinished, zone);
        if (charts.isPresent()) {
            String title = only.isEmpty()
                    ? "Cluster use"
                    : "Cluster use of " + String.join(", ", only).replace('=', ' ');
            charts.get()
                    .page(title, describePeriod(report, zone), report, allocations, notes(unfinished, 0))
                    .write(html.orElseThrow());
        }
        return 0;
    }

    /** Grants belong to this server's projects as wholes, so they go only with such a report. */
    private Optional<Table> allocations(List<Grouping> groupings, Period period, ZoneId zone) throws IOException {
        Predicate<String> namesProject = text -> text.matches("(?si)(project|account)(=.*)?");
        boolean isOfProjects =
                !only.isEmpty() || groupings.stream().map(Grouping::name).anyMatch(namesProject);
        if (csv || !logs.areOfServer() || !isOfProjects || !only.stream().allMatch(namesProject)) {
            return Optional.empty();
        }
        Predicate<String> isWanted =
                project -> only.isEmpty() || only.stream().anyMatch(each -> each.split("=", 2)[1].equals(project));
        return DaemonFiles.readAllocations(
                        store -> AllocationTables.ofUse(store, isWanted, period, ZonedDateTime.now(zone)))
                .filter(table -> !table.rows().isEmpty());
    }

    private void print(UsageReport report, Optional<Table> allocations, LoggedRuns runs, int unfinished, ZoneId zone)
            throws IOException {
        if (json) {
            out().println(JsonLines.of(new Summary(
                    report.covered()
                            .map(period -> LocalTimes.iso(period.since(), zone))
                            .orElse(null),
                    report.covered()
                            .map(period -> LocalTimes.iso(period.until(), zone))
                            .orElse(null),
                    UsageTable.of(report).asJson(),
                    UsageTable.totalOf(report).asJson().getFirst(),
                    allocations.map(Table::asJson).orElse(List.of()),
                    unfinished,
                    runs.unreadable(),
                    runs.firstUnreadable())));
        } else if (csv) {
            out().print(UsageTable.of(report).asCsv());
        } else {
            out().println(describePeriod(report, zone));
            out().print(
                            report.covered().isEmpty()
                                    ? ""
                                    : "\n" + UsageTable.withTotal(report).asText());
            allocations.ifPresent(table -> out().print("\nUse against grant, in cpu-hours:\n" + table.asText()));
        }
        if (!json) {
            out().flush();
            notes(unfinished, MAX_NAMED_LINES).forEach(note -> (csv ? err() : out()).println(SafeText.oneLine(note)));
        }
    }

    private List<String> notes(int unfinished, int maxNamedLines) {
        List<String> notes = new ArrayList<>();
        if (unfinished > 0) {
            notes.add(String.format(
                    Locale.ROOT, "Runs that have no end in the logs, and are not counted: %,d", unfinished));
        }
        notes.addAll(logs.unreadableNotes(maxNamedLines));
        return notes;
    }

    private static String describePeriod(UsageReport report, ZoneId zone) {
        return report.covered()
                .map(period -> "From %s until %s"
                        .formatted(LocalTimes.format(period.since(), zone), LocalTimes.format(period.until(), zone)))
                .orElse("No job ran in this period.");
    }

    private Period period(ZoneId zone) {
        Period period = new Period(
                since.map(text -> TimeOption.parseOrAge("--since", text, zone).getEpochSecond())
                        .orElse(Period.ALWAYS.since()),
                until.map(text -> TimeOption.parseOrAge("--until", text, zone).getEpochSecond())
                        .orElse(Period.ALWAYS.until()));
        if (period.since() >= period.until()) {
            throw new UserError("--since must be earlier than --until; a date means the start of that day");
        }
        return period;
    }

    /** Several names for one key are alternatives. */
    private Predicate<LoggedRun> filter() {
        Map<Grouping, Set<String>> names = new HashMap<>();
        for (String condition : only) {
            String[] sides = condition.split("=", 2);
            if (sides.length < 2 || grouping("--only", sides[0]) == Grouping.MONTH) {
                throw new UserError("invalid --only \"%s\": expected a key and a name, such as project=climate"
                        .formatted(condition));
            }
            names.computeIfAbsent(grouping("--only", sides[0]), _ -> new HashSet<>())
                    .add(sides[1]);
        }
        return names.entrySet().stream()
                .<Predicate<LoggedRun>>map(each ->
                        run -> each.getValue().contains(each.getKey().valueOf().apply(run)))
                .reduce(_ -> true, Predicate::and);
    }

    private static Grouping grouping(String option, String name) {
        return Grouping.named(name)
                .orElseThrow(() -> new UserError("invalid %s \"%s\": expected one of %s"
                        .formatted(
                                option,
                                name,
                                Grouping.ALL.stream().map(Grouping::name).collect(Collectors.joining(", ")))));
    }
}
