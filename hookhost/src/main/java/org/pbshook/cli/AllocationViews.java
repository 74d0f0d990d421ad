package org.pbshook.cli;

import java.io.IOException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.allocations.Balance;
import org.pbshook.allocations.History;
import org.pbshook.allocations.Hours;
import org.pbshook.allocations.Project;
import org.pbshook.cli.report.AllocationTables;
import org.pbshook.cli.report.Table;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.format.LocalTimes;
import org.pbshook.format.TextTable;
import org.pbshook.model.SafeText;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommands of {@code pbshook allocation} that only read. */
final class AllocationViews {
    private AllocationViews() {}

    @Command(
            name = "list",
            description = "Shows each project's cpu-hours, and when they run out at the current rate.",
            sortOptions = false,
            footer = "%nExamples:%n  pbshook allocation list%n  pbshook allocation list climate --grants")
    static final class ListBalances extends AllocationCommand.OnStore {
        @Parameters(arity = "0..1", paramLabel = "PROJECT", description = "Default: all that have had a grant.")
        private Optional<String> project = Optional.empty();

        @Option(
                names = "--grants",
                description = "Shows each grant, also the expired and future ones, and the members.")
        private boolean grants;

        @Option(names = "--json", description = "Prints one line of JSON for each row.")
        private boolean json;

        @Override
        int run(ZonedDateTime now) throws IOException {
            try (AllocationStore store = open()) {
                List<Project> projects = project.isPresent()
                        ? List.of(store.projects().require(project.get()))
                        : store.projects().all();
                List<Balance> balances = Balance.of(projects, store, now);
                Table table = grants ? AllocationTables.ofGrants(projects) : AllocationTables.ofBalances(balances);
                if (json) {
                    (grants ? table.asJson() : balances).forEach(row -> out().println(JsonLines.of(row)));
                } else {
                    out().print(
                                    projects.isEmpty()
                                            ? "No project has a grant. Give one with: pbshook allocation grant PROJECT HOURS\n"
                                            : table.asText());
                }
            }
            return 0;
        }
    }

    @Command(
            name = "history",
            description = "Shows every grant, charge and other change, and who made it.",
            sortOptions = false,
            footer =
                    "%nExamples:%n  pbshook allocation history climate --since 7d%n  pbshook allocation history --job 1234")
    static final class ListHistory extends AllocationCommand.OnStore {
        /** Columns are lined up within this many rows, so that a long history needs little memory. */
        private static final int ROWS_PER_TABLE = 10_000;

        private static final List<String> HEADINGS =
                List.of("ENTRY", "TIME", "PROJECT", "KIND", "HOURS", "JOB", "USER", "BY", "DETAIL");

        @Parameters(arity = "0..1", paramLabel = "PROJECT", description = "Default: all.")
        private Optional<String> project = Optional.empty();

        @Option(names = "--job", paramLabel = "JOB", description = "Only this job's entries.")
        private Optional<String> job = Optional.empty();

        @Option(
                names = "--since",
                paramLabel = "TIME",
                description = "As 2027-01-01 or 2027-01-08T17:30; or 12h or 30d ago.")
        private Optional<String> since = Optional.empty();

        @Option(names = "--json", description = "Prints one line of JSON for each entry.")
        private boolean json;

        private final List<List<String>> rows = new ArrayList<>();

        private record Entry(
                long entry,
                String time,
                String project,
                String kind,
                double hours,
                @Nullable Long grant,
                String job,
                String user,
                String by,
                String detail,
                String why,
                String key) {}

        @Override
        int run(ZonedDateTime now) throws IOException {
            ZoneId zone = PbsConf.zoneToShow(System.getenv()).id();
            long first = since.map(
                            text -> TimeOption.parseOrAge("--since", text, zone).getEpochSecond())
                    .orElse(0L);
            try (AllocationStore store = open()) {
                if (project.isPresent()) {
                    store.projects().require(project.get());
                }
                if (job.isPresent()) {
                    store.history().ofJob(job.get()).stream()
                            .filter(entry -> entry.time() >= first
                                    && project.stream().allMatch(entry.change().project()::equals))
                            .forEach(entry -> print(entry, zone));
                } else {
                    store.history().forEach(project, first, entry -> print(entry, zone));
                }
            }
            if (!json) {
                printTable();
            }
            return 0;
        }

        private void print(History.Entry entry, ZoneId zone) {
            History.Change change = entry.change();
            if (json) {
                out().print(JsonLines.of(new Entry(
                                entry.id(),
                                LocalTimes.iso(entry.time(), zone),
                                change.project(),
                                change.kind().toString(),
                                Hours.of(change.amount()),
                                change.grant() == 0 ? null : change.grant(),
                                change.job(),
                                change.user(),
                                entry.author(),
                                change.detail(),
                                entry.why(),
                                entry.key()))
                        + "\n");
                return;
            }
            if (rows.size() == ROWS_PER_TABLE) {
                printTable();
            }
            String detail = (change.grant() == 0 ? "" : "grant " + change.grant() + " ")
                    + change.detail()
                    + (entry.why().isEmpty() ? "" : "; " + entry.why());
            rows.add(Stream.of(
                            Long.toString(entry.id()),
                            LocalTimes.format(entry.time(), zone),
                            change.project(),
                            change.kind().toString(),
                            Hours.format(change.amount()),
                            change.job(),
                            change.user(),
                            entry.author(),
                            detail)
                    .map(text -> text.isEmpty() ? "-" : SafeText.oneLine(text))
                    .toList());
        }

        private void printTable() {
            rows.addFirst(HEADINGS);
            out().print(TextTable.of(rows, column -> HEADINGS.get(column).equals("HOURS")));
            rows.clear();
        }
    }
}
