package org.pbshook.cli;

import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.format.LocalTimes;
import org.pbshook.format.TextTable;
import org.pbshook.hookdir.RevisionHistory;
import org.pbshook.model.SafeText;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "revisions",
        description = "Lists the last 20 states of the hook directory. The first is in force.",
        footer = "%nExample:%n  pbshook revisions")
final class RevisionsCommand extends Subcommand {
    private static final int MAX_NAMES = 6;

    @Option(names = "--json", description = "Prints one line of JSON for each revision, with every file.")
    private boolean json;

    static RevisionHistory history() throws IOException {
        return new RevisionHistory(
                HooksOption.daemonDirectory()
                        .orElseThrow(() -> new UserError("no daemon has run on this host, so there are no revisions")),
                DaemonFiles.directory().revisions());
    }

    @Override
    public Integer call() throws IOException {
        List<RevisionHistory.Entry> entries = history().list();
        if (json) {
            entries.forEach(entry -> out().println(JsonLines.of(entry)));
            return 0;
        }
        ZoneId zone = PbsConf.zoneToShow(System.getenv()).id();
        List<List<String>> rows = new ArrayList<>(List.of(List.of("REVISION", "TIME", "COMMIT", "CHANGES")));
        for (RevisionHistory.Entry entry : entries) {
            rows.add(List.of(
                    Long.toString(entry.revision()),
                    LocalTimes.format(entry.time(), zone),
                    entry.commit().isEmpty() ? "-" : SafeText.oneLine(entry.commit()),
                    SafeText.oneLine(changes(entry))));
        }
        out().print(TextTable.of(rows));
        return 0;
    }

    private static String changes(RevisionHistory.Entry entry) {
        List<String> parts = Stream.of(
                        entry.rollback() == 0 ? "" : "rollback to " + entry.rollback(),
                        files("added", entry.added()),
                        files("changed", entry.changed()),
                        files("removed", entry.removed()))
                .filter(part -> !part.isEmpty())
                .toList();
        return parts.isEmpty() ? "no files" : String.join("; ", parts);
    }

    private static String files(String verb, List<String> names) {
        List<String> shown = names.stream().limit(MAX_NAMES).toList();
        String more = names.size() > MAX_NAMES ? " and %d more".formatted(names.size() - MAX_NAMES) : "";
        return names.isEmpty() ? "" : verb + " " + String.join(", ", shown) + more;
    }
}
