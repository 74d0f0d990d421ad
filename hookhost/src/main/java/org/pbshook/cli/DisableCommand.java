package org.pbshook.cli;

import java.io.IOException;
import org.pbshook.cli.enable.DisablePlanner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "disable",
        description = "Stops a policy, and takes back what enable added for it.",
        sortOptions = false,
        footer = {"%nExamples:", "  pbshook disable memory_tiers --dry-run", "  pbshook disable max_outstanding --yes"})
final class DisableCommand extends Subcommand {
    @Mixin
    private PolicyOptions options;

    @Override
    public Integer call() throws IOException {
        return options.run(spec, DisablePlanner::plan);
    }
}
