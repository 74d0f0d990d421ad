package org.pbshook.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import org.pbshook.chain.Decision;
import org.pbshook.model.JarResources;
import org.pbshook.model.Verdict;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.offline.sandbox.report.TextReport;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.zone.LocalZone;
import picocli.CommandLine.Command;

@Command(
        name = "demo",
        description = "Runs the sample hooks through a day on a built-in 16-node site. Needs no PBS.",
        footer = "%nExample:%n  pbshook demo")
final class DemoCommand extends Subcommand {
    private static final LocalDate MONDAY = LocalDate.of(2027, 1, 4);

    @Override
    public Integer call() throws IOException {
        PrintWriter out = out();
        Path samples = PolicyOptions.samplesDirectory();
        try (OfflineHooks hooks = OfflineHooks.open(samples)) {
            hooks.requireLoaded();
            // The fairshare samples exclude each other, so they ship switched off.
            hooks.enable("refund_at_end");
            Sandbox sandbox =
                    new Sandbox(Site.builtIn(), (event, cluster) -> withoutIdleSteps(hooks.decide(event, cluster)));
            TextReport report = new TextReport(out, TextReport.Detail.NONE);
            out.printf("A day on a 16-node site that exists only in memory, with the hooks in %s.%n%n", samples);
            // Each line is a remark, or a time, a user and a command.
            for (String line :
                    JarResources.text(DemoCommand.class, "demo.txt").lines().toList()) {
                if (line.startsWith("#")) {
                    out.println(line);
                } else {
                    String[] step = line.split(" +", 3);
                    sandbox.setTime(MONDAY.atTime(LocalTime.parse(step[0]))
                            .atZone(LocalZone.ofProcess().id()));
                    out.printf("[%s %s] ", step[0], step[1]);
                    report.print(sandbox.run(sandbox.user(step[1]), step[2]));
                }
            }
            out.printf(
                    "Now try your own: pbshook try --hooks %s -- -l select=2:ncpus=4 -l walltime=10:00 -P demo%n",
                    samples);
        }
        return 0;
    }

    /** Leaves out the hooks that accepted the event and did nothing else, as most hooks do for most events. */
    private static Decision withoutIdleSteps(Decision decision) {
        List<Decision.Step> active = decision.steps().stream()
                .filter(step -> !(step.outcome().verdict() instanceof Verdict.Accepted)
                        || !step.outcome().changes().isEmpty()
                        || !step.outcome().log().isEmpty())
                .toList();
        return new Decision(decision.event(), decision.refusal(), decision.changes(), active);
    }
}
