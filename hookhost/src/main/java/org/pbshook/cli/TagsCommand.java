package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.chain.Decider;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.hookdir.ConfigLoader;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Problem;
import org.pbshook.model.SafeText;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.offline.sandbox.site.QmgrOutput;
import org.pbshook.pbs.LibPbs;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.prime.Holidays;
import org.pbshook.tags.TagPlan;
import org.pbshook.tags.TagPolicy;
import org.pbshook.zone.LocalZone;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code pbshook tags}: a dry run of {@code prime_qlist}. */
@Command(
        name = "tags",
        description = "Prints what prime_qlist would change, and changes nothing.",
        sortOptions = false,
        footer = "%nExample:%n  pbshook tags prime_qlist.yaml --at 2027-01-08T17:30")
final class TagsCommand extends Subcommand {
    @Parameters(paramLabel = "CONFIG", description = "The hook's configuration file.")
    private Path config;

    @Option(
            names = "--site",
            arity = "1..*",
            paramLabel = "FILE",
            description =
                    "qmgr's print-outs, as for try, which also sets the default calendar. Default: the live server.")
    private List<Path> siteFiles = new ArrayList<>();

    @Mixin
    private CalendarOptions calendarOptions;

    @Option(names = "--at", paramLabel = "TIME", description = "As 2027-01-08T17:30. Default: now.")
    private Optional<String> at = Optional.empty();

    @Option(names = "--json", description = "Prints one line of JSON.")
    private boolean json;

    private record Report(String period, List<Change> changes, List<String> warnings) {}

    @Override
    public Integer call() throws IOException {
        Report report;
        try {
            report = plan(ConfigLoader.read(HookFiles.File.read(config), TagPolicy::of));
        } catch (Problem.Found e) {
            throw new UserError(e.problem().toString());
        } catch (IllegalArgumentException e) {
            throw new UserError(e);
        }
        if (json) {
            out().println(JsonLines.of(report));
            return 0;
        }
        out().printf("%d vnodes would change %s.%n", report.changes().size(), report.period());
        for (Change change : report.changes()) {
            out().println(SafeText.oneLine(
                    "  %s %s: %s".formatted(change.object(), change.entry(), change.beforeAndAfter())));
        }
        report.warnings().forEach(warning -> out().println("Warning: " + SafeText.oneLine(warning)));
        return 0;
    }

    private Report plan(TagPolicy policy) throws IOException {
        boolean builtIn = !siteFiles.isEmpty() && !calendarOptions.isGiven();
        ZoneId zone = builtIn ? LocalZone.ofProcess().id() : calendarOptions.zone();
        ZonedDateTime time = at.map(text -> TimeOption.parse(text, zone)).orElseGet(() -> ZonedDateTime.now(zone));
        Holidays holidays = builtIn ? SiteEnvironment.OFFICE_HOURS : calendarOptions.read(time.toLocalDate(), err());
        TagPolicy.Period period = policy.periodAt(holidays.calendar(), time);
        Cluster cluster = cluster();
        return new Report(
                period.toString(), TagPlan.of(policy, cluster, period).changes(), TagPlan.warnings(policy, cluster));
    }

    private Cluster cluster() throws IOException {
        if (siteFiles.isEmpty()) {
            PbsConf conf = PbsConf.load(System.getenv());
            return new LiveCluster(new LibPbs(conf), new LiveFacts(conf));
        }
        QmgrOutput qmgrOutput = new QmgrOutput();
        siteFiles.forEach(qmgrOutput::add);
        return new Sandbox(qmgrOutput.toSite(), Decider.NONE).cluster();
    }
}
