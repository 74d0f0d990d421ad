package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.pbshook.hookdir.MisplacedHooks;
import org.pbshook.model.SafeText;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.sandbox.CommandFile;
import org.pbshook.offline.sandbox.CommandResult;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.report.JsonReport;
import org.pbshook.offline.sandbox.report.TextReport;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.offline.snapshot.SavedSite;
import org.pbshook.posix.SimulatedUsers;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code pbshook try}: runs commands through a hook directory and the sandbox. */
@Command(
        name = "try",
        description = "Shows what the hooks and the server would make of a submission. Needs no PBS.",
        sortOptions = false,
        modelTransformer = TryCommand.SeveralSites.class,
        showEndOfOptionsDelimiterInUsageHelp = true,
        footer = "%nExample:%n  pbshook try --hooks hooks --user alice -- -l select=2:ncpus=4 -q workq")
final class TryCommand extends Subcommand {
    @Mixin
    private HooksOption hooks;

    @Mixin
    private SiteOptions siteOptions;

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
            description = "Sets the clock, as 2027-01-08T17:30. Default: the snapshot's time, or now.")
    private Optional<String> at = Optional.empty();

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

    /** Since qsub's arguments come after a {@code --}, one {@code --site} can take several files here. */
    static final class SeveralSites implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            OptionSpec site = command.findOption("--site");
            return command.remove(site)
                    .addOption(OptionSpec.builder(site).arity("1..*").build());
        }
    }

    @Override
    public Integer call() throws IOException {
        SavedSite site = siteOptions.read();
        List<List<String>> commands;
        try {
            commands = parseCommands();
        } catch (IllegalArgumentException e) {
            throw new UserError(e);
        }
        Optional<ZonedDateTime> time =
                at.map(text -> TimeOption.parse(text, site.zone())).or(site::time);
        Caller caller = TryUser.callerFor(
                user,
                host.map(name -> TryUser.checkName("--host", name))
                        .orElse(site.site().name()));
        Caller owner = groups.isEmpty() ? caller : caller.withGroups(groups);
        Path directory = hooks.require();
        try (OfflineHooks loaded = OfflineHooks.open(directory)) {
            loaded.requireLoaded();
            SimulatedUsers simulatedUsers = TryUser.simulatedUsers(owner, !groups.isEmpty());
            Sandbox sandbox =
                    site.open(loaded, (event, cluster) -> simulatedUsers.during(() -> loaded.decide(event, cluster)));
            time.ifPresent(sandbox::setTime);
            new MisplacedHooks(directory)
                    .find()
                    .forEach(problem -> err().println(SafeText.oneLine("pbshook: " + problem)));
            Consumer<CommandResult> report = reporter(site.site());
            for (List<String> command : commands) {
                report.accept(sandbox.run(
                        Sandbox.isAdministrative(command.getFirst()) ? sandbox.user(Caller.ROOT) : owner, command));
            }
        }
        return 0;
    }

    /** Parses every command before any runs, so that a mistake in the last one is reported at once. */
    private List<List<String>> parseCommands() {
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

    private Consumer<CommandResult> reporter(Site site) {

        if (!json) {
            TextReport text = new TextReport(out(), full ? TextReport.Detail.FULL : TextReport.Detail.BRIEF);
            text.printLine("Site: %s (%s)".formatted(site.name(), siteOptions.source()));
            return text::print;
        }
        Consumer<CommandResult> lines = new JsonReport(out())::print;
        return lines.andThen(new TextReport(err(), TextReport.Detail.NONE)::printFailures);
    }
}
