package org.pbshook.cli;

import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.pbshook.cli.why.Explanation;
import org.pbshook.cli.why.JobLookup;
import org.pbshook.cli.why.JobView;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.model.JobId;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.LibPbs;
import org.pbshook.posix.NameService;
import org.pbshook.published.PublicDirectory;
import org.pbshook.published.PublishedSite;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "why",
        description = "Says why a job is waiting, and what could change that. Any user can run it.",
        footer = "%nExamples:%n  pbshook why 1234%n  pbshook why '1235[]' --json")
final class WhyCommand extends Subcommand {
    @Parameters(paramLabel = "JOB", description = "A job, an array or a subjob.")
    private String job = "";

    @Option(names = "--json", description = "Prints one line of JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        JobId id = JobId.parse(job.strip());
        if (!id.isValid()
                || !id.index().orElse("").matches("[0-9]*")
                || !id.suffix().matches("(?:\\.[\\w.-]+)?")) {
            throw new UserError(
                    "invalid job \"%s\": expected one id, such as 1234, 1234.head or 1235[]".formatted(job));
        }
        PbsConf conf = PbsConf.load(System.getenv());
        PublicDirectory published = PublicDirectory.of(conf, System.getenv());
        JobLookup lookup = new JobLookup(new LibPbs(conf), published, new NameService());
        String user = System.getProperty("user.name");
        Optional<JobView> found = lookup.find(id, user, System.getenv());
        // An array's number is often typed without its brackets.
        if (found.isEmpty() && id.index().isEmpty()) {
            found = lookup.find(id.withIndex(""), user, System.getenv());
        }
        JobView view = found.orElseThrow(() ->
                new UserError("the server shows no job %s; it may have finished, or be another user's".formatted(id)));

        Explanation explanation = Explanation.of(view);
        if (json) {
            out().println(JsonLines.of(explanation));
        } else {
            explanation.lines().forEach(line -> out().println(SafeText.oneLine(line)));
        }
        PublishedSite site = view.site();
        (site == null
                        ? Optional.of("places and figures are missing, because " + published.missingMessage())
                        : site.ageWarning(Instant.now()))
                .ifPresent(warning -> err().println("pbshook: " + warning));
        return 0;
    }
}
