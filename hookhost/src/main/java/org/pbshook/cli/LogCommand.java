package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import org.pbshook.decisions.DecisionEntry;
import org.pbshook.decisions.DecisionFile;
import org.pbshook.decisions.DecisionQuery;
import org.pbshook.decisions.DecisionText;
import org.pbshook.files.FileStamp;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.model.EventType;
import org.pbshook.offline.cases.CaseWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code pbshook log}: past decisions. */
@Command(
        name = "log",
        description = "Shows what the hooks decided, and why. Exits 1 if no decision matches.",
        sortOptions = false,
        footer = """
                %nExamples:
                  pbshook log --user alice --verdict rejected --since 2h
                  pbshook log --job 1234
                  pbshook log --hook limits --follow
                  pbshook log 87
                  pbshook log 87 --case""")
final class LogCommand extends Subcommand {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
    private static final int PAGE_SIZE = 200;

    @Parameters(arity = "0..1", paramLabel = "NUMBER", description = "One decision, shown in full.")
    private Optional<Long> number = Optional.empty();

    @Mixin
    private LogFilters filters;

    @Option(
            names = {"-n", "--last"},
            paramLabel = "N",
            defaultValue = "50",
            description = "How many of the newest matches to show (default: ${DEFAULT-VALUE}).")
    private long last;

    @Option(names = "--all", description = "Shows every match.")
    private boolean all;

    @Option(
            names = {"-f", "--follow"},
            description = "Goes on to show new decisions as they are made.")
    private boolean follow;

    @Option(names = "--full", description = "Shows the input, and each hook's version, time and log too.")
    private boolean full;

    @Option(names = "--json", description = "Prints each decision in full, as one line of JSON.")
    private boolean json;

    @Option(names = "--case", description = "Prints each decision as a case for pbshook test.")
    private boolean asCase;

    private ZoneId zone = ZoneOffset.UTC;
    private long shownCount;
    private boolean sawSubmission;

    @Override
    public Integer call() throws IOException, InterruptedException {
        zone = PbsConf.zoneToShow(System.getenv()).id();
        if (json && asCase) {
            throw new UserError("--json and --case cannot be combined");
        }
        if (last < 0) {
            throw new UserError("--last cannot be negative");
        }
        DecisionQuery query = filters.query(zone);
        number.ifPresent(query::id);
        Path path = DaemonFiles.find(DecisionFile.NAME);
        long skipped = 0;
        if (Files.exists(path)) {
            try (DecisionFile file = new DecisionFile(path)) {
                long end = file.lastId();
                skipped = all ? 0 : file.idBeforeLastMatches(query, end, last);
                show(file, query, skipped, end);
                if (follow) {
                    follow(file, path, query, end);
                }
            }
        }
        while (follow && !isOutputClosed()) {
            // The file does not exist until the daemon records a decision, so wait for it to appear.
            Thread.sleep(POLL_INTERVAL);
            if (Files.exists(path)) {
                try (DecisionFile file = new DecisionFile(path)) {
                    follow(file, path, query, 0);
                }
            }
        }
        printHints(skipped > 0);
        return shownCount > 0 || skipped > 0 ? 0 : 1;
    }

    /** Returns once the file has been deleted or replaced. */
    private void follow(DecisionFile file, Path path, DecisionQuery query, long from)
            throws IOException, InterruptedException {
        Optional<Object> identity = FileStamp.identityOf(path);
        for (long seen = from;
                !isOutputClosed() && identity.isPresent() && identity.equals(FileStamp.identityOf(path));
                Thread.sleep(POLL_INTERVAL)) {
            long end = file.lastId();
            show(file, query, seen, end);
            seen = end;
        }
    }

    private void show(DecisionFile file, DecisionQuery query, long after, long through) throws IOException {
        for (long at = after; at < through && !isOutputClosed(); ) {
            List<DecisionEntry> page = file.page(query, at, through, PAGE_SIZE);
            StringBuilder text = new StringBuilder();
            for (DecisionEntry entry : page) {
                text.append(format(entry)).append('\n');
                sawSubmission |= entry.input().type() == EventType.QUEUEJOB
                        || entry.input().type() == EventType.RESVSUB;
            }
            out().print(text);
            out().flush();
            shownCount += page.size();
            at = page.size() < PAGE_SIZE ? through : page.getLast().id();
        }
    }

    private String format(DecisionEntry entry) {
        if (asCase) {
            return CaseWriter.of(
                    "decision " + entry.id(),
                    ZonedDateTime.parse(entry.time()),
                    entry.input(),
                    Optional.ofNullable(entry.message()),
                    entry.changes());
        }
        if (json) {
            return JsonLines.of(entry);
        }
        return full || number.isPresent() ? DecisionText.full(entry, zone) : DecisionText.brief(entry, zone);
    }

    private void printHints(boolean skippedOlder) {
        if (skippedOlder) {
            err().println("These are the newest %d matches; --all shows the rest too.".formatted(last));
        } else if (shownCount == 0) {
            err().println("No decision matches." + (number.isPresent() ? " For a job's id, use --job." : ""));
        }
        if (filters.namesJob() && !sawSubmission && !skippedOlder) {
            err().println("If you miss this job's submission, look for it with --user. It gets the id from the"
                    + " server's log, which needs bits 8 and 256 of log_events.");
        }
    }

    /** The output is closed when the reader of a pipe has exited. */
    private boolean isOutputClosed() {
        return out().checkError();
    }
}
