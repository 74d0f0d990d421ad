package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.pbshook.control.RestartProtocol;
import org.pbshook.files.PbsConf;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "restart",
        description = "Replaces the running daemon with one of this version, refusing no request meanwhile.",
        footer = "%nExamples:%n  pbshook restart%n  pbshook restart -- --hooks /etc/pbshook/hooks --worker-memory 1024")
final class RestartCommand extends Subcommand {
    @Parameters(
            paramLabel = "SERVE_OPTION",
            description = "After --, all the options for the new daemon (default: those of the running one).")
    private List<String> options = List.of();

    @Override
    public Integer call() throws IOException, InterruptedException {
        String launcher = System.getProperty("pbshook.launcher");
        if (launcher == null) {
            throw new UserError("restart works only through the pbshook launcher");
        }
        long pid = RestartProtocol.request(PbsConf.load(System.getenv()), Path.of(launcher), options);
        out().printf("The new daemon has taken over, as pid %d.%n", pid);
        return 0;
    }
}
