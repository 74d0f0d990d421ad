package org.pbshook.offline.sandbox.report;

import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import org.pbshook.format.JsonLines;
import org.pbshook.offline.sandbox.CommandResult;

/** Writes each command's result as one line of JSON. */
public record JsonReport(PrintWriter out) {
    private record Line(String verdict, String message, Map<String, String> job, List<String> log) {}

    public void print(CommandResult result) {
        String verdict = result.accepted() ? "accept" : "reject";
        out.println(JsonLines.of(new Line(verdict, result.message(), result.status(), result.log())));
    }
}
