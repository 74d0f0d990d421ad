package org.pbshook.cli;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.pbshook.control.DaemonLock;
import org.pbshook.control.RestartProtocol;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.files.PbsConf;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.forwarder.ForwarderSettings;
import org.pbshook.pbs.LibPbs;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "install",
        description = "Adds the forwarder to the PBS server, or brings it up to date.",
        footer = {"%nExamples:", "  pbshook install", "  pbshook install --order 10"})
final class InstallCommand extends Subcommand {
    @Option(
            names = "--order",
            paramLabel = "N",
            description = "The forwarder's order among the native hooks, from 1 to 1000 (at first: 1).")
    private Optional<Integer> order = Optional.empty();

    @Override
    public Integer call() throws IOException {
        if (order.filter(place -> place < 1 || place > 1000).isPresent()) {
            throw new UserError("--order must be from 1 to 1000");
        }
        PbsConf conf = PbsConf.load(System.getenv());
        if (RestartProtocol.isNeeded(conf)) {
            throw new UserError("the running daemon is of another version; run pbshook restart, which updates both");
        }
        StateDirectory state = StateDirectory.of(conf);
        Forwarder.Registration done =
                new Forwarder(new LibPbs(conf), conf).install(ForwarderSettings.read(state.forwarderSettings()), order);
        List<String> events = done.hook().events();
        out().printf(
                        "The forwarder is installed as hook \"%s\", for %s.%n",
                        Forwarder.NAME,
                        events.isEmpty() ? "no events until a hook wants one" : String.join(", ", events));
        if (!done.unknownEvents().isEmpty()) {
            out().println("This PBS has no such event, so its hooks cannot run: "
                    + String.join(", ", done.unknownEvents()));
        }
        if (!done.hook().isEnabled()) {
            out().println("It is switched off. To switch it on: qmgr -c 'set hook pbshook enabled=true'");
        }
        try {
            StatusClient.ask(state);
        } catch (IOException _) {
            out().println(
                            DaemonLock.holder(state.lock()).isPresent()
                                    ? "The daemon is not answering yet; see pbshook status."
                                    : "The daemon is not running. Start it with: pbshook serve --hooks DIR");
        }
        return 0;
    }
}
