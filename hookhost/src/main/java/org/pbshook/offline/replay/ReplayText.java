package org.pbshook.offline.replay;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.format.TextTable;
import org.pbshook.model.Change;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.SafeText;
import org.pbshook.offline.replay.ReplayReport.Example;
import org.pbshook.offline.replay.ReplayReport.MessageRow;

/** A replay's results for people. Long lists are cut short; the JSON has them whole. */
public record ReplayText(PrintWriter out) implements Replay.Listener {
    private static final int MAX_ROWS = 10;
    private static final String INDENT = "            ";

    @Override
    public void onAffectedEvent(Example event) {
        printLine("%s: %s %s", subject(event), event.event(), describeVerdict(event));
    }

    @Override
    public void onDifferentJob(ReplayReport.Pair job) {
        printLine(
                "%s: was %s; is %s", subject(job.after()), describeVerdict(job.before()), describeVerdict(job.after()));
    }

    @Override
    public void print(ReplayReport report) {
        printLine(
                "%,d %s%s: %s rejected, %s changed",
                report.jobs(),
                report.jobs() == 1 ? "job" : "jobs",
                report.from() == null || report.to() == null
                        ? ""
                        : " from " + time(report.from()) + " to " + time(report.to()),
                withPercentage(report.rejected(), report.jobs()),
                withPercentage(report.changed(), report.jobs()));
        if (report.refusedByServer() > 0) {
            printLine("The server would have refused %,d of the changed jobs.", report.refusedByServer());
        }
        printTable(
                List.of("HOOK", "EVENT", "RUNS", "REJECTED", "CHANGED", "FAILED"),
                report.byHook().stream()
                        .map(row -> cells(
                                row.hook() + (row.audit() ? " (audit)" : ""),
                                row.event(),
                                row.runs(),
                                row.rejected(),
                                row.changed(),
                                row.failed())),
                Integer.MAX_VALUE);
        printMessages(report.byMessage());
        printRows("USER", List.of("JOBS", "REJECTED", "CHANGED"), report.byUser());
        printRows("QUEUE", List.of("JOBS", "REJECTED", "CHANGED"), report.byQueue());
        printTable(
                List.of("ENTITY", "USAGE AT THE END"),
                report.usage().entrySet().stream()
                        .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
                        .map(row -> cells(row.getKey(), Math.round(row.getValue()))),
                MAX_ROWS);
        if (report.difference() != null) {
            print(report.difference());
        }
        if (report.unreadable() > 0) {
            out.println();
            printLine("Lines that could not be read: %,d", report.unreadable());
            report.unreadableLines().stream().limit(MAX_ROWS).forEach(each -> printLine("  %s", each));
            printOmitted(report.unreadable() - MAX_ROWS);
        }
        if (!report.badValues().isEmpty()) {
            out.println();
            printLine("Bad values in the logs");
            report.badValues().stream()
                    .limit(MAX_ROWS)
                    .forEach(bad -> printLine("  %s: %s=%.60s", bad.job(), bad.field(), bad.value()));
        }
        out.println();
        printLine("What the logs cannot tell");
        report.notes().forEach(note -> printLine("  - %s", note));
    }

    private void printMessages(List<MessageRow> all) {
        for (String kind : ReplayReport.MESSAGE_KINDS) {
            List<MessageRow> rows = all.stream()
                    .filter(row -> row.kind().equals(kind))
                    .sorted((left, right) -> Long.compare(right.count(), left.count()))
                    .toList();
            if (!rows.isEmpty()) {
                out.println();
                printLine("%s", kind.toUpperCase(Locale.ROOT));
            }
            for (MessageRow row : rows.subList(0, Math.min(rows.size(), MAX_ROWS))) {
                String source = row.hook().isEmpty() ? "the server" : row.hook();
                printLine("%,10d  %s (%s): %s", row.count(), source, row.event(), row.message());
                row.examples().forEach(example -> printLine("%s%s%s", INDENT, subject(example), detail(row, example)));
                if (ReplayReport.FAILED.equals(kind) && !row.examples().isEmpty()) {
                    row.examples().getFirst().message().lines().forEach(each -> printLine("%s  %s", INDENT, each));
                }
            }
            printOmitted(rows.size() - MAX_ROWS);
        }
    }

    private void print(ReplayReport.Difference difference) {
        out.println();
        printLine(
                "Against %s, which rejects %,d and changes %,d, jobs that fare differently: %,d",
                difference.against(), difference.rejected(), difference.changed(), difference.different());
        difference.counts().forEach((kind, count) -> {
            if (count > 0) {
                printLine("%,10d  %s", count, kind.replace('_', ' '));
            }
            for (ReplayReport.Pair pair : difference.examples()) {
                if (pair.kind().equals(kind)) {
                    out.print(INDENT);
                    onDifferentJob(pair);
                }
            }
        });
        List<String> columns = List.of("DIFFERENT", "NEWLY REJECTED", "CHANGED DIFFERENTLY");
        printRows("USER", columns, difference.byUser());
        printRows("QUEUE", columns, difference.byQueue());
        if (difference.byEvent().size() > 1) {
            printTable(
                    List.of("WITH " + SafeText.oneLine(difference.against()), "EVENTS", "REJECTED", "CHANGED"),
                    difference.byEvent().stream()
                            .map(row -> cells(row.event(), row.events(), row.rejected(), row.changed())),
                    MAX_ROWS);
        }
    }

    private void printRows(String title, List<String> columns, List<ReplayReport.Row> rows) {
        printTable(
                Stream.concat(Stream.of(title), columns.stream()).toList(),
                rows.stream().map(row -> cells(row.name(), row.jobs(), row.rejected(), row.changed())),
                MAX_ROWS);
    }

    private void printTable(List<String> titles, Stream<List<String>> body, int maxRows) {
        List<List<String>> rows = body.toList();
        if (!rows.isEmpty()) {
            List<List<String>> shown = new ArrayList<>(List.of(titles));
            shown.addAll(rows.subList(0, Math.min(rows.size(), maxRows)));
            out.print("\n" + TextTable.of(shown));
            printOmitted(rows.size() - maxRows);
        }
    }

    private void printOmitted(long count) {
        if (count > 0) {
            printLine("  and %,d more", count);
        }
    }

    private void printLine(String format, Object... values) {
        out.println(SafeText.oneLine(String.format(Locale.ROOT, format, values)));
    }

    private static List<String> cells(Object... values) {
        return Stream.of(values)
                .map(value -> SafeText.oneLine(String.format(Locale.ROOT, value instanceof Long ? "%,d" : "%s", value)))
                .toList();
    }

    private static String detail(MessageRow row, Example example) {
        if (!example.changes().isEmpty()) {
            return ": " + describeChanges(example.changes());
        }
        return example.message().equals(row.message()) || ReplayReport.FAILED.equals(row.kind())
                ? ""
                : ": " + example.message();
    }

    private static String subject(Example event) {
        String time = time(event.time());
        return event.job().isEmpty()
                ? time
                : "%s %s of %s in %s".formatted(time, event.job(), event.user(), event.queue());
    }

    private static String describeVerdict(Example event) {
        return switch (event.verdict()) {
            case ReplayReport.REJECTED -> "rejected by %s (%s)".formatted(event.hook(), event.message());
            case ReplayReport.CHANGED ->
                "changed (%s)%s"
                        .formatted(
                                describeChanges(event.changes()),
                                event.message().isEmpty() ? "" : ", then refused by the server: " + event.message());
            default -> event.verdict();
        };
    }

    private static String describeChanges(List<Change> changes) {
        return changes.stream()
                .map(change -> "%s%s %s"
                        .formatted(
                                change.kind() == ObjectKind.JOB ? "" : change.object() + " ",
                                change.key(),
                                change.beforeAndAfter()))
                .collect(Collectors.joining(", "));
    }

    private static String time(String iso) {
        return iso.replace('T', ' ');
    }

    private static String withPercentage(long part, long whole) {
        return part == 0 ? "0" : String.format(Locale.ROOT, "%,d (%.1f%%)", part, 100.0 * part / whole);
    }
}
