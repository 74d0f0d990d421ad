package org.pbshook.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.pbshook.cli.enable.PolicyDirectory;
import org.pbshook.cli.enable.PolicyPlan;
import org.pbshook.cli.enable.PolicyStates;
import org.pbshook.control.Failover;
import org.pbshook.control.StateDirectory;
import org.pbshook.files.PbsConf;
import org.pbshook.format.TextTable;
import org.pbshook.functions.policy.Policy;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.LibPbs;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code enable} and {@code disable} share: their options, the list of policies, and the confirmation. */
final class PolicyOptions {
    @Parameters(arity = "0..1", paramLabel = "POLICY", description = "Without one, the policies are listed.")
    private Optional<String> name = Optional.empty();

    @Mixin
    private HooksOption hooks;

    @Option(
            names = {"-y", "--yes"},
            description = "Makes the changes without asking.")
    private boolean yes;

    @Option(names = "--dry-run", description = "Shows the changes, and makes none.")
    private boolean dryRun;

    @FunctionalInterface
    interface Planner {
        PolicyPlan plan(PolicyDirectory policyDirectory, Policy policy) throws IOException;
    }

    /** @return the exit status */
    int run(CommandSpec spec, Planner planner) throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        if (name.isEmpty()) {
            list(out);
            return 0;
        }
        String known = PolicyCatalog.ALL.stream().map(Policy::name).collect(Collectors.joining(", "));
        Policy policy = PolicyCatalog.named(name.get())
                .orElseThrow(() -> new UserError(
                        "unknown policy \"%s\": expected one of %s".formatted(SafeText.oneLine(name.get()), known)));
        Path directory = hooks.require();
        PbsConf conf = PbsConf.load(System.getenv());
        PolicyDirectory policyDirectory = new PolicyDirectory(conf, new LibPbs(conf), directory, samplesDirectory());
        if (StateDirectory.of(conf).isInaccessible()) {
            throw new UserError("run pbshook %s as root".formatted(spec.name()));
        }
        Failover.refuseOnStandby(conf);
        PolicyPlan plan = planner.plan(policyDirectory, policy);
        out.println(
                plan.changes().isEmpty()
                        ? "%s is %sd already; there is nothing to change.".formatted(policy.name(), spec.name())
                        : "To %s %s:".formatted(spec.name(), policy.name()));
        plan.changes().forEach(change -> out.println("  " + SafeText.oneLine(change)));
        plan.notes().forEach(note -> out.println("Note: " + note));
        if (plan.changes().isEmpty() || dryRun) {
            return 0;
        }
        if (!yes && !confirm(out)) {
            out.println("Nothing was changed.");
            return 1;
        }
        try (FileChannel _ = policyDirectory.lock()) {
            PolicyPlan fresh = planner.plan(policyDirectory, policy);
            if (!yes && !fresh.changes().equals(plan.changes())) {
                throw new UserError(
                        "the site has changed since the list was made, so nothing was changed; run this again");
            }
            return fresh.action().run(out::println) ? 0 : 1;
        }
    }

    private static boolean confirm(PrintWriter out) {
        out.flush();
        var console = System.console();
        if (console == null || !console.isTerminal()) {
            throw new UserError("there is no terminal to ask, so nothing was changed; add --yes to make these changes");
        }
        String answer = console.readLine("Make these changes? [y/N] ");
        return answer != null && answer.strip().matches("(?i)y|yes");
    }

    private void list(PrintWriter out) throws IOException {
        Optional<Path> directory = hooks.find();
        // The policies can also be listed on a host without PBS.
        Optional<PbsConf> conf = PbsConf.find(System.getenv());
        Map<Policy, String> states = directory.isPresent() ? PolicyStates.of(directory.get(), conf) : Map.of();
        List<List<String>> rows = new ArrayList<>(List.of(List.of("POLICY", "STATE", "THE PROBLEM THAT IT SOLVES")));
        PolicyCatalog.ALL.forEach(
                policy -> rows.add(List.of(policy.name(), states.getOrDefault(policy, "unknown"), policy.problem())));
        out.print(TextTable.of(rows));
        if (directory.isEmpty()) {
            out.println("To see their states, name the hook directory with --hooks DIR.");
        }
    }

    static Path samplesDirectory() {
        return Path.of(System.getProperty("pbshook.samples", "sample-hooks"));
    }
}
