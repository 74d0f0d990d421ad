package org.pbshook.cli;

import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.pbshook.cli.migrate.ComparisonSetup;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.compare.HookComparison;
import org.pbshook.daemon.compare.RunComparison;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.format.LocalTimes;
import org.pbshook.format.TextTable;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.LibPbs;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "compare",
        description = {
            "Runs imported hooks in audit mode beside their native versions, and reports how far the two agree.",
            "The report exits 1 if they have differed, or if a hook has had no request yet."
        },
        footer = {"%nExamples:", "  pbshook compare start", "  pbshook compare report", "  pbshook compare stop"})
final class CompareCommand extends Subcommand {
    private static final String LIMITS = """
            Not compared: events that the server does not wait for, periodic runs, changes to vnodes, log messages,
            and whatever a hook does outside pbs, such as writing files or sending mail.""";

    enum Action {
        START,
        REPORT,
        STOP
    }

    @Parameters(index = "0", arity = "0..1", paramLabel = "start|report|stop", description = "Default: report.")
    private Action action = Action.REPORT;

    @Parameters(index = "1..*", paramLabel = "HOOK", description = "Default: all.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--json", description = "Prints the report as one line of JSON.")
    private boolean json;

    @Mixin
    private HooksOption hooks;

    @Override
    public Integer call() throws IOException {
        PbsConf conf = PbsConf.load(System.getenv());
        StateDirectory state = DaemonFiles.directory();
        return switch (action) {
            case START ->
                start(new ComparisonSetup(
                        new LibPbs(conf), state, hooks.require().toRealPath()));
            case REPORT -> report(state);
            case STOP -> stop(state);
        };
    }

    private int start(ComparisonSetup setup) throws IOException {
        ComparisonSetup.Result result = setup.start(names);
        out().println(
                        result.started().isEmpty()
                                ? "No hook is being compared."
                                : "Comparing: " + String.join(", ", result.started()));
        result.leftOut().forEach(line -> out().println(SafeText.oneLine(line)));
        if (result.started().isEmpty()) {
            return 1;
        }
        out().println("If a copy starts programs, writes files or sends mail, that now happens twice.");
        return 0;
    }

    private int stop(StateDirectory state) throws IOException {
        List<String> stopping =
                new ArrayList<>(selected(state.comparing().read()).keySet());
        state.comparing().remove(stopping);
        out().println(
                        stopping.isEmpty()
                                ? "No hook was being compared."
                                : "Stopped comparing: " + String.join(", ", stopping));
        return 0;
    }

    private int report(StateDirectory state) throws IOException {
        Map<String, HookComparison> all = new TreeMap<>(HookComparison.readAll(state));
        state.comparing()
                .read()
                .forEach((hook, started) -> all.compute(
                        hook,
                        (_, saved) -> saved != null && saved.started() == started
                                ? saved
                                : HookComparison.empty(started, "")));
        Map<String, HookComparison> results = selected(all);
        if (results.isEmpty()) {
            throw new UserError("no hook has been compared; begin with pbshook compare start");
        }
        if (json) {
            out().println(JsonLines.of(Map.of("hooks", results)));
        } else {
            print(results, PbsConf.zoneToShow(System.getenv()).id());
        }
        return results.values().stream().allMatch(each -> each.requests() > 0 && each.differingCount() == 0) ? 0 : 1;
    }

    private <T> Map<String, T> selected(Map<String, T> byHook) {
        Map<String, T> chosen = new TreeMap<>(byHook);
        for (String name : names) {
            if (!chosen.containsKey(name)) {
                throw new UserError(name + " is not being compared");
            }
        }
        chosen.keySet().removeIf(hook -> !names.isEmpty() && !names.contains(hook));
        return chosen;
    }

    private void print(Map<String, HookComparison> results, ZoneId zone) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("HOOK", "SINCE", "SAME VERDICT", "SAME JOB")));
        results.forEach((hook, result) -> rows.add(List.of(
                SafeText.oneLine(hook),
                result.requests() == 0 ? "no request yet" : LocalTimes.format(result.since(), zone),
                result.sameVerdicts() + " of " + result.requests(),
                result.sameJobs() + " of " + result.jobs())));
        out().print(TextTable.of(rows));
        results.forEach((hook, result) -> {
            result.differing().forEach(request -> printRequest(hook, request, zone));
            long omitted = result.differingCount() - result.differing().size();
            if (omitted > 0) {
                out().printf("%n%s differed on %d more requests.%n", SafeText.oneLine(hook), omitted);
            }
        });
        out().printf("%n%s%n", LIMITS);
    }

    private void printRequest(String hook, HookComparison.Request request, ZoneId zone) {
        String time = LocalTimes.format(request.time(), zone);
        out().printf(
                        "%n%s%n",
                        SafeText.oneLine(String.join(
                                "  ", hook, time, request.event().toString(), request.user(), request.job())));
        for (RunComparison.Difference difference : request.differences()) {
            out().println("    " + SafeText.oneLine(difference.what()));
            out().println("        native: " + SafeText.oneLine(difference.nativeValue()));
            out().println("        hosted: " + SafeText.oneLine(difference.hostedValue()));
        }
    }
}
