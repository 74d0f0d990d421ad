package org.pbshook.cli;

import java.io.IOException;
import org.pbshook.cli.enable.EnablePlanner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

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
final class EnableCommand extends Subcommand {
    @Mixin
    private PolicyOptions options;

    @Override
    public Integer call() throws IOException {
        return options.run(spec, EnablePlanner::plan);
    }
}
