package org.pbshook.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.pbshook.cli.enable.EnablePlanner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "enable",
        description =
                "Puts a shipped policy in force, with the PBS settings that it needs. Without a name, lists the policies.",
        sortOptions = false,
        footer = {
            "%nExamples:",
            "  pbshook enable",
            "  pbshook enable memory_tiers --dry-run",
            "  pbshook enable max_outstanding --yes"
        })
final class EnableCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private PolicyOptions options;

    @Override
    public Integer call() throws IOException {
        return options.run(spec, EnablePlanner::plan);
    }
}
