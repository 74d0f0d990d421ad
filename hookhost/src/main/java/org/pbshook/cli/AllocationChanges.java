package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.allocations.Charges;
import org.pbshook.allocations.Grant;
import org.pbshook.allocations.Grants;
import org.pbshook.allocations.History;
import org.pbshook.allocations.Hours;
import org.pbshook.allocations.Members;
import org.pbshook.allocations.NewGrant;
import org.pbshook.allocations.Origin;
import org.pbshook.allocations.Project;
import org.pbshook.allocations.Validity;
import org.pbshook.cli.report.AllocationTables;
import org.pbshook.functions.allocations.GrantsFile;
import org.pbshook.model.ErrorText;
import org.pbshook.model.SafeText;
import org.pbshook.posix.NameService;
import org.pbshook.process.Author;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommands of {@code pbshook allocation} that change something. */
final class AllocationChanges {
    private static final String REPEATED = "Nothing changed, since this key has been used for the same change.";

    private AllocationChanges() {}

    abstract static class Change extends AllocationCommand.OnStore {
        @Option(names = "--why", paramLabel = "TEXT", description = "The reason, for the history.")
        String why = "";

        final Origin origin(ZonedDateTime now, String key) {
            return new Origin(now, Author.of(System.getenv()), why, key);
        }

        final void print(String done, String project, AllocationStore store, ZonedDateTime now) throws IOException {
            long available = store.projects().require(project).available(now.toLocalDate());
            out().println(SafeText.oneLine(
                    "%s Project %s has %s cpu-hours available.".formatted(done, project, Hours.format(available))));
        }
    }

    abstract static class KeyedChange extends Change {
        @Option(names = "--key", paramLabel = "KEY", description = "Makes a repeat of the command change nothing.")
        String key = "";
    }

    @Command(
            name = "grant",
            description = "Grants cpu-hours to a project.",
            sortOptions = false,
            footer = "%nExample:%n  pbshook allocation grant climate 50000 --members alice,@climate --until 2027-03-31")
    static final class Add extends KeyedChange {
        @Parameters(index = "0", paramLabel = "PROJECT", description = "As jobs name it. Case matters.")
        private String project = "";

        @Parameters(index = "1", paramLabel = "HOURS", description = "In cpu-hours.")
        private String hours = "";

        @Option(
                names = "--members",
                paramLabel = "USER,@GROUP",
                description = "Adds to the project's members. A project without any is open to everyone.")
        private List<String> members = new ArrayList<>();

        @Option(names = "--from", paramLabel = "DATE", description = "The first day, as 2027-01-01. Default: today.")
        private Optional<String> from = Optional.empty();

        @Option(names = "--until", paramLabel = "DATE", description = "The last day. Default: the grant never expires.")
        private Optional<String> until = Optional.empty();

        @Override
        int run(ZonedDateTime now) throws IOException {
            Validity validity =
                    new Validity(from.map(Validity::parseDay).orElse(now.toLocalDate()), until.map(Validity::parseDay));
            NewGrant grant = new NewGrant(
                    project, Hours.parse(hours), named(members).requireKnownTo(new NameService()), validity, why, key);
            try (AllocationStore store = create()) {
                String done = new Grants(store)
                        .add(grant, origin(now, key))
                        .map(entry -> "Grant %d: %s cpu-hours %s."
                                .formatted(entry.change().grant(), Hours.format(grant.amount()), validity))
                        .orElse(REPEATED);
                print(done, project, store, now);
            }
            return 0;
        }
    }

    @Command(
            name = "load",
            description = "Adds all the grants in a CSV file, or none if a row is bad.",
            sortOptions = false,
            footer = "%nThe columns are project and hours, and any of members, from, until, why and key.%n"
                    + "%nExample:%n  pbshook allocation load 2027-q1.csv")
    static final class Load extends Change {
        @Parameters(paramLabel = "FILE", description = "Its first row names the columns.")
        private Path file = Path.of("");

        @Option(names = "--dry-run", description = "Checks the file and shows its grants, and changes nothing.")
        private boolean dryRun;

        @Override
        int run(ZonedDateTime now) throws IOException {
            List<GrantsFile.Row> rows = GrantsFile.read(file, now.toLocalDate());
            for (GrantsFile.Row row : rows) {
                try {
                    row.grant().members().requireKnownTo(new NameService());
                } catch (IllegalArgumentException e) {
                    throw GrantsFile.fault(file, row.line(), ErrorText.of(e));
                }
            }
            try (AllocationStore store = dryRun ? AllocationStore.inMemory() : create()) {
                List<History.Entry> added = GrantsFile.load(file, rows, store, origin(now, ""));
                if (dryRun) {
                    out().print(AllocationTables.ofGrants(store.projects().all())
                            .asText());
                }
                double hours = added.stream()
                        .mapToDouble(entry -> entry.change().amount())
                        .sum();
                out().println("%s %d %s, of %s cpu-hours in all.%s"
                        .formatted(
                                dryRun ? "Nothing changed. The file has" : "Added",
                                added.size(),
                                added.size() == 1 ? "grant" : "grants",
                                Hours.format((long) hours),
                                added.size() == rows.size()
                                        ? ""
                                        : " Rows that were loaded before: %d.".formatted(rows.size() - added.size())));
            }
            return 0;
        }
    }

    @Command(
            name = "adjust",
            description = "Changes the hours or the days of a grant.",
            sortOptions = false,
            footer = "%nExamples:%n  pbshook allocation adjust climate +500 --why 'node failure'"
                    + "%n  pbshook allocation adjust climate --grant 7 --until 2027-06-30")
    static final class Adjust extends KeyedChange {
        @Parameters(index = "0", paramLabel = "PROJECT", description = "The grant's project.")
        private String project = "";

        @Parameters(
                index = "1",
                arity = "0..1",
                paramLabel = "HOURS",
                description = "How many to add or take away, as +500 or -500.")
        private Optional<String> hours = Optional.empty();

        @Option(
                names = "--grant",
                paramLabel = "NUMBER",
                description = "Needed if the project has several grants that have not expired.")
        private Optional<Long> number = Optional.empty();

        @Option(names = "--from", paramLabel = "DATE", description = "The new first day.")
        private Optional<String> from = Optional.empty();

        @Option(names = "--until", paramLabel = "DATE", description = "The new last day, or never.")
        private Optional<String> until = Optional.empty();

        @Override
        int run(ZonedDateTime now) throws IOException {
            if (hours.isEmpty() && from.isEmpty() && until.isEmpty()) {
                throw new UserError("give the hours to add or take away, or --from or --until");
            }
            long more = hours.map(Hours::parse).orElse(0L);
            if (hours.isPresent() && !hours.get().matches("[-+].*")) {
                throw new UserError("write +%1$s to add hours, or -%1$s to take them away".formatted(hours.get()));
            }
            UnaryOperator<Validity> days = old -> new Validity(
                    from.map(Validity::parseDay).orElse(old.from()),
                    until.isEmpty()
                            ? old.until()
                            : until.filter(day -> !day.equals("never")).map(Validity::parseDay));
            try (AllocationStore store = open()) {
                long id = grantOf(store.projects().require(project), now.toLocalDate());
                String done = new Grants(store)
                        .adjust(id, more, days, origin(now, key))
                        .map(entry ->
                                "Grant %d is %s.".formatted(id, entry.change().detail()))
                        .orElse(REPEATED);
                print(done, project, store, now);
            }
            return 0;
        }

        private long grantOf(Project found, LocalDate today) {
            List<Long> meant = found.grants().stream()
                    .filter(grant -> number.isPresent()
                            ? grant.id() == number.get()
                            : found.grants().size() == 1 || grant.validity().overlaps(today, LocalDate.MAX))
                    .map(Grant::id)
                    .toList();
            if (meant.size() != 1) {
                throw new IllegalArgumentException("choose one of the grants of project %s with --grant: %s"
                        .formatted(
                                project,
                                found.grants().stream()
                                        .map(grant -> "%d (%s)".formatted(grant.id(), grant.validity()))
                                        .collect(Collectors.joining(", "))));
            }
            return meant.getFirst();
        }
    }

    @Command(
            name = "members",
            description = "Shows or changes who may charge a project. A former member's queued jobs no longer start.",
            sortOptions = false,
            footer = "%nExample:%n  pbshook allocation members climate --add carol --remove bob")
    static final class ChangeMembers extends Change {
        @Parameters(paramLabel = "PROJECT", description = "A project that has had a grant.")
        private String project = "";

        @Option(names = "--add", paramLabel = "USER,@GROUP", description = "Adds members.")
        private List<String> add = new ArrayList<>();

        @Option(names = "--remove", paramLabel = "USER,@GROUP", description = "Removes members.")
        private List<String> remove = new ArrayList<>();

        @Option(names = "--anyone", description = "Removes all members, which opens the project to everyone.")
        private boolean anyone;

        @Override
        int run(ZonedDateTime now) throws IOException {
            if (anyone && !(add.isEmpty() && remove.isEmpty())) {
                throw new UserError("--anyone cannot go with --add or --remove");
            }
            Members added = named(add).requireKnownTo(new NameService());
            try (AllocationStore store = open()) {
                new Grants(store)
                        .changeMembers(
                                project,
                                old -> anyone ? Members.ANYONE : old.plus(added).minus(named(remove)),
                                origin(now, ""));
                out().println(SafeText.oneLine("Members of project %s: %s"
                        .formatted(project, store.projects().require(project).members())));
            }
            return 0;
        }
    }

    @Command(
            name = "refund",
            description = "Gives a job's charges back to the grants that paid them.",
            sortOptions = false,
            footer = "%nExample:%n  pbshook allocation refund 1234 --why 'node failure'")
    static final class Refund extends KeyedChange {
        @Parameters(index = "0", paramLabel = "JOB", description = "A job, a subjob, or an array as 12[].")
        private String job = "";

        @Parameters(
                index = "1",
                arity = "0..1",
                paramLabel = "HOURS",
                description = "Default: all that it was charged.")
        private Optional<String> hours = Optional.empty();

        @Override
        int run(ZonedDateTime now) throws IOException {
            try (AllocationStore store = open()) {
                List<History.Entry> refunds = new Charges(store).refund(job, hours.map(Hours::parse), origin(now, key));
                if (refunds.isEmpty()) {
                    out().println(REPEATED);
                } else {
                    long amount = refunds.stream()
                            .mapToLong(entry -> entry.change().amount())
                            .sum();
                    print(
                            "Refunded %s cpu-hours.".formatted(Hours.format(amount)),
                            refunds.getFirst().change().project(),
                            store,
                            now);
                }
            }
            return 0;
        }
    }

    /** An empty value, as from an unset variable in a script, must not leave a project open to everyone. */
    private static Members named(List<String> values) {
        Members members = Members.parse(String.join(",", values));
        if (members.isAnyone() && !values.isEmpty()) {
            throw new IllegalArgumentException("the list of members is empty");
        }
        return members;
    }
}
