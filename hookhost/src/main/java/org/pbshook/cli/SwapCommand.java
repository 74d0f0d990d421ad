package org.pbshook.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.pbshook.cli.migrate.CompatibilityCheck;
import org.pbshook.cli.migrate.Swap;
import org.pbshook.control.StateDirectory;
import org.pbshook.files.PbsConf;
import org.pbshook.interpreter.InProcessRunner;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.LibPbs;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "swap",
        description = "Switches imported hooks from native to hosted, or back.",
        footer = {
            "%nExamples:",
            "  pbshook swap hosted --hooks /etc/pbshook/hooks",
            "  pbshook swap native check_walltime --hooks /etc/pbshook/hooks"
        })
final class SwapCommand extends Subcommand {
    enum Side {
        HOSTED,
        NATIVE
    }

    @Parameters(index = "0", paramLabel = "hosted|native", description = "Where the hooks are to run.")
    private Side side;

    @Parameters(index = "1..*", paramLabel = "HOOK", description = "Default: all that are enabled on the other side.")
    private List<String> names = new ArrayList<>();

    @Mixin
    private HooksOption hooks;

    @Override
    public Integer call() throws IOException {
        PbsConf conf = PbsConf.load(System.getenv());
        Swap swap = new Swap(
                new LibPbs(conf), StateDirectory.of(conf), hooks.require().toRealPath());
        Swap.Result result;
        try (InProcessRunner runner = new InProcessRunner()) {
            result = side == Side.HOSTED ? swap.toHosted(names, new CompatibilityCheck(runner)) : swap.toNative(names);
        }
        String now = "Now %s: %s".formatted(side.name().toLowerCase(Locale.ROOT), String.join(", ", result.switched()));
        out().println(result.switched().isEmpty() ? "No hook was switched." : now);
        result.warnings().forEach(line -> out().println(SafeText.oneLine(line)));
        return result.warnings().isEmpty() ? 0 : 1;
    }
}
