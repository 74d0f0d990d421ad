package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.pbshook.cli.migrate.CompatibilityCheck;
import org.pbshook.cli.migrate.Importer;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.interpreter.InProcessRunner;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.LibPbs;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.pbs.NativeHook;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description = "Copies the server's native hooks into a directory, disabled, and says which will run.",
        footer = {"%nExample:", "  pbshook import --hooks /etc/pbshook/hooks"})
final class ImportCommand extends Subcommand {
    @ArgGroup(multiplicity = "0..1")
    private Target target = new Target();

    @Option(names = "--json", description = "Prints one line of JSON.")
    private boolean json;

    static final class Target {
        @Option(
                names = "--hooks",
                paramLabel = "DIR",
                description = "The hook directory. It is made if need be. Default: the daemon's.")
        private Path option;

        @Parameters(paramLabel = "DIR", description = "The same.")
        private Path operand;
    }

    @Override
    public Integer call() throws IOException {
        Path hooks = Optional.ofNullable(target.option == null ? target.operand : target.option)
                .or(HooksOption::daemonDirectory)
                .orElseThrow(HooksOption::missingError)
                .toAbsolutePath()
                .normalize();
        PbsConf conf = PbsConf.load(System.getenv());
        Importer.Report report;
        try (InProcessRunner runner = new InProcessRunner()) {
            report = new Importer(conf, hooks, new CompatibilityCheck(runner, new LiveFacts(conf).get()))
                    .copy(NativeHook.list(new LibPbs(conf)));
        }
        if (json) {
            out().println(JsonLines.of(report));
            return 0;
        }
        for (Importer.Result result : report.results()) {
            out().printf("%s: %s%n", SafeText.oneLine(result.hook()), result.ready() ? "will run" : "stays native");
            result.remarks().forEach(remark -> out().println("    " + SafeText.oneLine(remark)));
        }
        report.warnings().forEach(warning -> out().println("warning: " + SafeText.oneLine(warning)));
        if (!report.warnings().isEmpty()) {
            out().println("pbshook install --order N moves the forwarder among the native hooks.");
        }
        out().println(
                        report.results().stream().anyMatch(Importer.Result::ready)
                                ? "The copies are disabled. With the daemon serving them, switch over with: pbshook swap hosted --hooks "
                                        + hooks
                                : "The server has no hook that can move here.");
        return 0;
    }
}
