package org.pbshook.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.pbshook.accounting.LoggedRun;
import org.pbshook.accounting.LoggedRuns;
import org.pbshook.files.PbsConf;
import org.pbshook.format.ProgressLine;
import org.pbshook.serverlog.DailyLogs;
import org.pbshook.usage.Period;
import picocli.CommandLine.Parameters;

/** The accounting logs that a command reads. */
final class AccountingLogs {
    /** The start of a run that is still going on may be this much older than the period of a report. */
    private static final int DAYS_BEFORE_PERIOD = 60;

    @Parameters(
            paramLabel = "LOG",
            description =
                    "Accounting logs, plain or gzipped, in any order; directories of them; or - for standard input."
                            + " Default: the server's.")
    private List<Path> given = new ArrayList<>();

    private final LoggedRuns runs = new LoggedRuns();

    /** Passes on the runs that have ended. */
    LoggedRuns read(Period period, PrintWriter err, Consumer<LoggedRun> each) throws IOException {
        ProgressLine progress = new ProgressLine(err, System.console() != null);
        progress.begin("reading the logs", "runs", runs::count);
        try {
            runs.read(given.isEmpty() ? ofServer(period) : given, each, progress::show);
        } finally {
            progress.clear();
        }
        return runs;
    }

    boolean areOfServer() {
        return given.isEmpty();
    }

    /** Up to when the logs tell what ran, in seconds since 1970. The server's own are complete up to now. */
    long end(ZoneId zone) {
        return given.isEmpty() ? Instant.now().getEpochSecond() : runs.end(zone);
    }

    /** Names the lines that could not be read. */
    List<String> unreadableNotes(int maxNamed) {
        List<String> notes = new ArrayList<>();
        if (runs.unreadable() > 0) {
            notes.add(String.format(
                    Locale.ROOT, "Lines that could not be read, and are not counted: %,d", runs.unreadable()));
            runs.firstUnreadable().stream().limit(maxNamed).forEach(line -> notes.add("  " + line));
        }
        return notes;
    }

    private static List<Path> ofServer(Period period) throws IOException {
        Path directory = PbsConf.find(System.getenv())
                .orElseThrow(() -> new UserError("this host has no PBS; name the accounting logs"))
                .home()
                .resolve("server_priv/accounting");
        if (!Files.isReadable(directory)) {
            throw new UserError(
                    "cannot read %s; run this as root on the server's host, or name the logs".formatted(directory));
        }
        LocalDate first = LocalDate.ofInstant(Instant.ofEpochSecond(period.since()), ZoneOffset.UTC)
                .minusDays(DAYS_BEFORE_PERIOD);
        return List.copyOf(new DailyLogs(directory)
                .byDay()
                .tailMap(DateTimeFormatter.BASIC_ISO_DATE.format(first))
                .values());
    }
}
