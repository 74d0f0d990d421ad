package org.pbshook.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.pbshook.format.JsonLines;
import org.pbshook.format.ProgressLine;
import org.pbshook.offline.replay.Replay;
import org.pbshook.offline.replay.ReplayReport;
import org.pbshook.offline.replay.ReplayText;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code pbshook replay}: takes accounting logs through a hook directory. */
@Command(
        name = "replay",
        description = {
            "Shows what the hooks would have done to the jobs in accounting logs. Needs no PBS.",
            "Nothing that they do through pbs or pbshook is real; their own subprocesses and file writes are."
                    + " Without --site, the queues and vnodes are those that the logs name."
        },
        sortOptions = false,
        footer = "%nExamples:%n"
                + "  pbshook replay --hooks hooks /var/spool/pbs/server_priv/accounting/202701*%n"
                + "  pbshook replay --hooks draft --against /etc/pbshook/hooks --site site logs%n"
                + "  pbshook replay --hooks hooks --list --json 20270108.gz")
final class ReplayCommand extends Subcommand {
    @Mixin
    private HooksOption hooks;

    @Option(
            names = "--against",
            paramLabel = "DIR",
            description = "Another hook directory, such as the one in force. Shows which jobs fare differently.")
    private Optional<Path> against = Optional.empty();

    @Mixin
    private SiteOptions site;

    @Option(
            names = "--undo-defaults",
            description = "Takes out of each request what the server probably added: totals, and the site's defaults.")
    private boolean undoDefaults;

    @Option(names = "--examples", paramLabel = "N", description = "How many jobs to show for each message. Default: 3.")
    private int examples = 3;

    @Option(
            names = "--list",
            description = "First prints a line for every event that is rejected or changed;"
                    + " with --against, for every job that fares differently.")
    private boolean list;

    @Option(names = "--json", description = "Prints lines of JSON, of which the last is the summary.")
    private boolean json;

    @Parameters(
            arity = "1..*",
            paramLabel = "LOG",
            description =
                    "Accounting logs, plain or gzipped, in any order; directories of them; or - for standard input.")
    private List<Path> logs;

    private record JsonOutput(PrintWriter out) implements Replay.Listener {
        @Override
        public void onAffectedEvent(ReplayReport.Example event) {
            out.println(JsonLines.of(event));
        }

        @Override
        public void onDifferentJob(ReplayReport.Pair job) {
            out.println(JsonLines.of(job));
        }

        @Override
        public void print(ReplayReport report) {
            out.println(JsonLines.of(report));
        }
    }

    @Override
    public Integer call() throws IOException {
        if (against.isPresent() && !Files.isDirectory(against.get())) {
            throw new UserError(against.get() + " is not a directory; --against takes a directory that holds hooks");
        }

        Replay replay = new Replay(
                new Replay.Options(hooks.require(), against, site::read, site.isGiven(), undoDefaults, examples),
                new ProgressLine(err(), !list && System.console() != null));
        Replay.Listener listener = json ? new JsonOutput(out()) : new ReplayText(out());
        ReplayReport report = replay.run(logs, Optional.of(listener).filter(_ -> list));
        listener.print(report);
        if (!report.complete()) {
            throw new UserError(report.notes().getFirst());
        }
        return 0;
    }
}
