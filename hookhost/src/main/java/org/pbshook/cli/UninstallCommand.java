package org.pbshook.cli;

import java.io.IOException;
import org.pbshook.control.StateDirectory;
import org.pbshook.files.PbsConf;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.pbs.LibPbs;
import picocli.CommandLine.Command;

@Command(
        name = "uninstall",
        description = "Removes the forwarder from the PBS server.",
        footer = {"%nExample:", "  pbshook uninstall"})
final class UninstallCommand extends Subcommand {
    @Override
    public Integer call() throws IOException {
        PbsConf conf = PbsConf.load(System.getenv());
        boolean removed = new Forwarder(new LibPbs(conf), conf).uninstall();
        out().println(
                        removed
                                ? "The forwarder is removed. %s is kept, with any events that are still spooled."
                                        .formatted(StateDirectory.of(conf).root())
                                : "The forwarder was not installed.");
        return 0;
    }
}
