package org.pbshook.cli;

import java.io.IOException;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.pbshook.allocations.Balance;
import org.pbshook.cli.report.OwnProjects;
import org.pbshook.cli.report.ShareSummary;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.format.LocalTimes;
import org.pbshook.model.SafeText;
import org.pbshook.posix.NameService;
import org.pbshook.published.PublicDirectory;
import org.pbshook.published.PublishedSite;
import org.pbshook.published.Records;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "share",
        description = "Shows your fairshare usage, factor and rank, and your projects' cpu-hours. Any user can run it.",
        footer = "%nExamples:%n  pbshook share%n  pbshook share physics --json")
final class ShareCommand extends Subcommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "ENTITY",
            description = "A name in the share tree, a project or a user. Default: your own entities.")
    private Optional<String> entity = Optional.empty();

    @Option(names = "--json", description = "Prints one line of JSON.")
    private boolean json;

    private record Answer(String time, long ageSeconds, List<ShareSummary> schedulers, List<Balance> projects) {}

    @Override
    public Integer call() throws IOException {
        PublicDirectory published = PublicDirectory.of(PbsConf.load(System.getenv()), System.getenv());
        PublishedSite site = published.site().orElseThrow(() -> new UserError(published.missingMessage()));
        String user = System.getProperty("user.name");
        Records records = published.read(PublicDirectory.Section.SHARES, List.of(user, entity.orElse(user)));
        ZonedDateTime now = ZonedDateTime.now(site.zoneToShow(System.getenv()));

        List<ShareSummary> summaries = new ArrayList<>();
        for (String scheduler : site.orders().keySet()) {
            ShareSummary.read(records, scheduler, user, entity, now).ifPresent(summaries::add);
        }
        OwnProjects projects = OwnProjects.read(
                published.read(PublicDirectory.Section.ALLOCATIONS, List.of(user, entity.orElse(user))),
                user,
                entity,
                new NameService());
        if (summaries.isEmpty() && site.orders().values().stream().anyMatch(PublishedSite.Order::fairShare)) {
            throw new UserError(
                    "the daemon cannot read the scheduler's usage at present; pbshook status tells root why");
        }
        boolean isUnknown = entity.isPresent()
                && !summaries.isEmpty()
                && summaries.stream().allMatch(each -> each.entities().isEmpty());
        if (isUnknown && projects.isEmpty()) {
            throw new UserError(
                    site.privateUsage()
                            ? "%s is not one of your entities, and this site keeps others' usage private"
                                    .formatted(entity.get())
                            : "%s is not in the share tree, and has no usage".formatted(entity.get()));
        }

        if (json) {
            String time = LocalTimes.iso(site.writtenAt().toEpochSecond(), now.getZone());
            out().println(JsonLines.of(
                    new Answer(time, site.ageSeconds(now.toInstant()), summaries, projects.balances())));
        } else if (summaries.isEmpty()) {
            out().println("Fairshare is off on this cluster, so past usage does not affect when your jobs start.");
        } else if (!isUnknown) {
            out().print(summaries.stream()
                    .map(each -> (summaries.size() > 1 ? "Scheduler " + SafeText.oneLine(each.scheduler()) + "\n" : "")
                            + each.asText())
                    .collect(Collectors.joining("\n")));
        }
        if (!json && !projects.isEmpty()) {
            out().print((isUnknown ? "" : "\n") + projects.asText());
        }
        out().flush();
        site.ageWarning(now.toInstant()).ifPresent(warning -> err().println("pbshook: " + warning));
        return 0;
    }
}
