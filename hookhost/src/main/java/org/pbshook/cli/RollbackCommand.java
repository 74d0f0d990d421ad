package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.files.PbsConf;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.hookdir.RevisionHistory;
import org.pbshook.process.Polling;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "rollback",
        description = "Puts an earlier revision of the hook directory in force, until the directory next changes.",
        footer = "%nExamples:%n  pbshook rollback%n  pbshook rollback 12")
final class RollbackCommand extends Subcommand {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    @Parameters(
            arity = "0..1",
            paramLabel = "N",
            description = "A number from pbshook revisions. Default: the one before.")
    private Optional<Long> revision = Optional.empty();

    @Override
    public Integer call() throws IOException {
        RevisionHistory history = RevisionsCommand.history();
        long target = revision.or(history::previous).orElseThrow(() -> new UserError("there is no earlier revision"));
        PbsConf conf = PbsConf.load(System.getenv());
        for (String hook : history.hooksSwitchedBy(target)) {
            if (Files.exists(Forwarder.storedFile(conf, hook, "PY"))) {
                throw new UserError(
                        ("revision %d would switch %s on or off, so that it would run twice or not at all beside"
                                        + " its native hook; use pbshook swap first")
                                .formatted(target, hook));
            }
        }
        history.requestRollback(target);
        StateDirectory state = StateDirectory.of(conf);
        if (!StatusClient.isListening(state)) {
            out().printf("The daemon is not running. It will start with the files of revision %d.%n", target);
            return 0;
        }
        boolean done = Polling.until(
                TIMEOUT,
                () -> history.isInForce(target)
                        && StatusClient.ask(state).revision()
                                == history.list().getFirst().revision());
        if (!done) {
            throw new IOException("the daemon has not taken up the rollback; see pbshook status");
        }
        out().printf("The files of revision %d are in force, until the hook directory next changes.%n", target);
        return 0;
    }
}
