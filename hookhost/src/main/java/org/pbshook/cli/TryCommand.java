package org.pbshook.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.pbshook.dispatch.LocalHooks;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.host.SandboxFairshare;
import org.pbshook.policy.Cgroups;
import org.pbshook.policy.Policies;
import org.pbshook.policy.Surroundings;
import org.pbshook.prime.Holidays;
import org.pbshook.sandbox.Answer;
import org.pbshook.sandbox.CommandFile;
import org.pbshook.sandbox.Sandbox;
import org.pbshook.sandbox.protocol.Caller;
import org.pbshook.sandbox.report.JsonReport;
import org.pbshook.sandbox.report.TextReport;
import org.pbshook.sandbox.site.PrintOuts;
import org.pbshook.sandbox.site.Site;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code pbshook try}: runs commands through a hook directory and the sandbox. */
@Command(
        name = "try",
        description = "Shows what the hooks and the server would make of a submission. Needs no PBS.",
        sortOptions = false,
        showEndOfOptionsDelimiterInUsageHelp = true,
        footer = "%nExample:%n  pbshook try --hooks hooks --user alice -- -l select=2:ncpus=4 -q workq")
final class TryCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(names = "--hooks", required = true, paramLabel = "DIR", description = "The hook directory.")
    private Path hooks;

    @Option(
            names = "--site",
            arity = "1..*",
            paramLabel = "FILE",
            description =
                    "Output of qmgr -c 'print server' or 'print node @default'. Default: a built-in 16-node site.")
    private List<Path> siteFiles = new ArrayList<>();

    @Option(
            names = "--server",
            paramLabel = "NAME",
            description = "The server's name. Default: what the site suggests, or head.")
    private Optional<String> server = Optional.empty();

    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "Who submits. Need not exist here. Default: you, or nobody if you are root.")
    private Optional<String> user = Optional.empty();

    @Option(
            names = "--groups",
            split = ",",
            paramLabel = "GROUP",
            description = "The user's groups, the primary one first. Default: as on this machine.")
    private List<String> groups = new ArrayList<>();

    @Option(names = "--host", paramLabel = "NAME", description = "Where the user submits from. Default: the server.")
    private Optional<String> host = Optional.empty();

    @Option(
            names = "--at",
            paramLabel = "TIME",
            description = "Sets the clock, as 2027-01-08T17:30, with or without an offset.")
    private Optional<String> at = Optional.empty();

    @Option(
            names = "--holidays",
            paramLabel = "FILE",
            description = "The prime calendar. Default: prime time on weekdays from 06:00 to 17:30.")
    private Optional<Path> holidays = Optional.empty();

    @Option(
            names = "--sched-priv",
            paramLabel = "DIR",
            description = "Starts fairshare from a scheduler's files, which are only read. Default: no usage yet.")
    private Optional<Path> schedPriv = Optional.empty();

    @Option(
            names = "--each",
            paramLabel = "FILE",
            description = "One submission a line, as qsub's arguments or as a whole command.")
    private Optional<Path> each = Optional.empty();

    @Option(
            names = "--then",
            paramLabel = "COMMAND",
            description = "A command to run afterwards, such as 'qalter -l walltime=5:00 JOB'.")
    private List<String> then = new ArrayList<>();

    @Option(names = "--full", description = "Shows every attribute of the job.")
    private boolean full;

    @Option(names = "--json", description = "Prints one line of JSON for each command.")
    private boolean json;

    @Parameters(paramLabel = "QSUB_ARGS", description = "qsub's arguments.")
    private List<String> qsubArguments = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        PrintOuts printOuts = new PrintOuts();
        Site site;
        List<List<String>> commands;
        try {
            site = site(printOuts);
            commands = commands();
        } catch (IllegalArgumentException e) {
            throw new UserError(e.getMessage());
        }
        Optional<ZonedDateTime> time = at.map(text -> Moments.parse(text, ZoneId.systemDefault()));
        Caller caller = TryUser.named(
                user, host.map(name -> TryUser.checked("--host", name)).orElse(site.name()));
        Caller owner = groups.isEmpty() ? caller : caller.withGroups(groups);
        try (LocalHooks loaded = LocalHooks.open(hooks)) {
            if (!loaded.problems().isEmpty()) {
                throw new UserError(
                        loaded.problems().stream().map(Object::toString).collect(Collectors.joining("\npbshook: ")));
            }
            Policies.addTo(
                    loaded.extensions(),
                    new Surroundings.Given(
                            holidays.isPresent() ? Holidays.read(holidays.get()) : Surroundings.OFFICE_HOURS,
                            ZoneId.systemDefault(),
                            printOuts.enabledHooks().stream().anyMatch(Cgroups::isTheHook)));
            if (schedPriv.isPresent()) {
                new SandboxFairshare(new SchedPriv(schedPriv.get()).read()).addTo(loaded.extensions());
            }
            Sandbox sandbox = new Sandbox(site, loaded);
            time.ifPresent(sandbox::setTime);
            Consumer<Answer> report = report();
            for (List<String> command : commands) {
                report.accept(sandbox.run(
                        Sandbox.isAdministrative(command.getFirst()) ? sandbox.user(Caller.ROOT) : owner, command));
            }
        }
        return 0;
    }

    private Site site(PrintOuts printOuts) {
        if (siteFiles.isEmpty()) {
            printOuts.addBuiltIn();
        }
        siteFiles.forEach(printOuts::add);
        return server.map(name -> printOuts.toSite(TryUser.checked("--server", name)))
                .orElseGet(printOuts::toSite);
    }

    /** All are read before the first runs, so that a mistake in the last is not found late. */
    private List<List<String>> commands() {
        List<List<String>> commands = new ArrayList<>();
        if (each.isPresent()) {
            if (!qsubArguments.isEmpty()) {
                throw new UserError("give either --each or qsub's arguments, not both");
            }
            commands.addAll(CommandFile.read(each.get()));
        } else if (then.isEmpty()
                || !qsubArguments.isEmpty()
                || spec.commandLine().getParseResult().originalArgs().contains("--")) {
            commands.add(CommandFile.qsub(qsubArguments));
        }
        then.forEach(line -> commands.add(CommandFile.command("--then", line)));
        return commands;
    }

    private Consumer<Answer> report() {
        PrintWriter out = spec.commandLine().getOut();
        if (!json) {
            return new TextReport(out, full ? TextReport.Detail.FULL : TextReport.Detail.BRIEF)::print;
        }
        Consumer<Answer> lines = new JsonReport(out)::print;
        return lines.andThen(new TextReport(spec.commandLine().getErr(), TextReport.Detail.NONE)::printFailures);
    }
}
