package org.pbshook.offline.cases;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.format.Json;
import org.pbshook.format.JsonLines;
import org.pbshook.offline.sandbox.report.TextReport;

/** Results as text for a person, and as lines of JSON. */
public final class CaseReports {
    private CaseReports() {}

    /** Starts with {@code FILE:LINE:}, as editors expect. Every line ends with a newline, and is safe to print. */
    public static String text(CaseResult result) {
        StringWriter text = new StringWriter();
        TextReport report = new TextReport(new PrintWriter(text), TextReport.Detail.NONE);
        int line = result.fault().map(CaseResult.Fault::line).orElse(result.line());
        String place = result.file() + (line > 0 ? ":" + line : "") + ": ";
        result.fault()
                .ifPresentOrElse(
                        fault -> describe(report, place, result.name(), fault),
                        () -> report.printLine(place + "passed: " + result.name()));
        return text.toString();
    }

    private static void describe(TextReport report, String place, String name, CaseResult.Fault fault) {
        if (fault.status() == CaseResult.Status.INVALID) {
            report.printLine(place + "invalid: " + fault.message());
            return;
        }
        report.printLine(place + fault.status() + ": " + name);
        if (!fault.command().equals(name)) {
            report.printLine("  $ " + fault.command());
        }
        for (CaseResult.Mismatch mismatch : fault.mismatches()) {
            report.printLine("  expected  " + mismatch.expected());
            report.printLine("  actual    " + mismatch.actual());
        }
        report.printSteps(fault.decisions());
    }

    public static String summary(List<CaseResult> results) {
        return Stream.of(CaseResult.Status.values())
                .filter(status -> status == CaseResult.Status.PASSED || count(results, status) > 0)
                .map(status -> count(results, status) + " " + status)
                .collect(Collectors.joining(", "));
    }

    public static String json(CaseResult result) {
        ObjectNode line = Json.MAPPER
                .createObjectNode()
                .put("file", result.file())
                .put("line", result.line())
                .put("name", result.name())
                .put("status", result.status().toString())
                .put("seconds", seconds(result));
        result.fault()
                .ifPresent(fault -> line.putObject("fault")
                        .put("line", fault.line())
                        .put("message", fault.message())
                        .put("command", fault.command())
                        .put("report", text(result))
                        .set("mismatches", Json.MAPPER.valueToTree(fault.mismatches())));
        return JsonLines.of(line);
    }

    /** @param hooksNotRun the hooks that no case ran */
    public static String jsonSummary(List<CaseResult> results, Set<String> hooksNotRun) {
        ObjectNode line = Json.MAPPER.createObjectNode();
        for (CaseResult.Status status : CaseResult.Status.values()) {
            line.put(status.toString(), count(results, status));
        }
        return JsonLines.of(line.set("hooks_not_run", Json.MAPPER.valueToTree(hooksNotRun)));
    }

    static long count(List<CaseResult> results, CaseResult.Status status) {
        return results.stream().filter(result -> result.status() == status).count();
    }

    static double seconds(CaseResult result) {
        return result.time().toMillis() / 1000.0;
    }
}
