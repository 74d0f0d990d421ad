package org.pbshook.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.files.PbsConf;
import org.pbshook.format.Json;
import org.pbshook.format.JsonLines;
import org.pbshook.format.LocalTimes;
import org.pbshook.format.TextTable;
import org.pbshook.model.Durations;
import org.pbshook.model.SafeText;
import org.pbshook.protocol.DaemonStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = {
            "Shows hooks, counts, latencies, backlog and problems. Exits 0 only when all is well.",
            "Exits 1 if no daemon answers; 3 if the forwarder that its hooks need is missing, switched off or from"
                    + " another version; and 4 if it is serving, but has a problem."
        },
        footer = "%nExamples:%n  pbshook status%n  pbshook status --json")
final class StatusCommand extends Subcommand {
    @Option(names = "--json", description = "Prints one line of JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        StateDirectory state = StateDirectory.of(PbsConf.load(System.getenv()));
        DaemonStatus status;
        try {
            status = state.isInaccessible() ? StatusClient.askAsAnyone(state) : StatusClient.ask(state);
        } catch (IOException e) {
            ObjectNode line = health(false, false).put("reason", e.getMessage());
            out().println(json ? JsonLines.of(line) : "Not serving: " + e.getMessage());
            return 1;
        }
        if (json) {
            ObjectNode line = health(status.isServing(), status.exitStatus() == 0);
            if (!status.isServing()) {
                line.put("reason", "the forwarder is " + status.forwarder());
            }
            line.setAll(Json.MAPPER.<ObjectNode>valueToTree(status));
            if (state.isInaccessible()) {
                line.remove("hooks");
            }
            out().println(JsonLines.of(line));
        } else {
            printSummary(status);
            if (!state.isInaccessible()) {
                printHooks(status);
            }
            printProblems(status);
        }
        return status.exitStatus();
    }

    private static ObjectNode health(boolean serving, boolean healthy) {
        return Json.MAPPER.createObjectNode().put("serving", serving).put("healthy", healthy);
    }

    private void printSummary(DaemonStatus status) {
        out().printf(
                        "%s %s (pid %d, up %s)%s%n",
                        status.isServing() ? "Serving" : "Loaded",
                        status.directory(),
                        status.pid(),
                        Durations.format(status.uptimeSeconds()),
                        !status.isServing()
                                ? ", but these hooks are not in force"
                                : status.problems().isEmpty() ? "" : ", with problems");
        String rollback =
                ", a rollback to revision %d, in force until the directory changes".formatted(status.rollback());
        out().printf("Revision: %d%s%n", status.revision(), status.rollback() == 0 ? "" : rollback);
        out().printf("Forwarder: %s%s%n", status.forwarder(), status.events().isEmpty() ? "" : " " + status.events());
        out().printf("Backlog: %d spooled events%n", status.backlog());
        out().printf("Workers replaced: %d%n", status.workerRestarts());
        out().printf("Cached objects repaired: %d%n", status.cacheRepairs());
    }

    private void printHooks(DaemonStatus status) throws IOException {
        out().println();
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("HOOK", "EVENTS", "ORDER", "MODE", "RUNS", "REJECTED", "FAILED", "MEDIAN", "P99"));
        for (DaemonStatus.Hook hook : status.hooks()) {
            rows.add(List.of(
                    SafeText.oneLine(hook.name()),
                    String.join(",", hook.events()),
                    Integer.toString(hook.order()),
                    hook.enabled() ? hook.mode() : status.compared().contains(hook.name()) ? "compare" : "disabled",
                    Long.toString(hook.runs()),
                    Long.toString(hook.rejected()),
                    Long.toString(hook.failed()),
                    formatLatency(hook, hook.medianMs()),
                    formatLatency(hook, hook.p99Ms())));
        }
        out().print(status.hooks().isEmpty() ? "No hooks.\n" : TextTable.of(rows));
        for (DaemonStatus.Hook hook : status.hooks()) {
            if (!hook.lastFailure().isEmpty()) {
                out().printf("%nLast failure of %s%s:%n", SafeText.oneLine(hook.name()), lastFailureTime(hook));
                hook.lastFailure().lines().forEach(line -> out().println("  " + SafeText.oneLine(line)));
            }
        }
    }

    private void printProblems(DaemonStatus status) {
        if (!status.problems().isEmpty()) {
            out().printf("%nProblems:%n");
            status.problems().forEach(problem -> out().println("  " + SafeText.oneLine(problem.toString())));
        }
    }

    /** Empty for a daemon of an earlier version, which does not report the time. */
    private static String lastFailureTime(DaemonStatus.Hook hook) {
        ZoneId zone = PbsConf.zoneToShow(System.getenv()).id();
        return Optional.ofNullable(hook.lastFailureTime())
                .map(time -> ", at " + LocalTimes.format(time, zone))
                .orElse("");
    }

    private static String formatLatency(DaemonStatus.Hook hook, double milliseconds) {
        return hook.runs() == 0 ? "-" : String.format(Locale.ROOT, "%.2f ms", milliseconds);
    }
}
