package org.pbshook.cli;

import java.nio.file.Path;
import java.util.Optional;
import org.pbshook.control.ServedDirectory;
import org.pbshook.files.PbsConf;
import picocli.CommandLine.Option;

/** {@code --hooks}, which on the server's host defaults to the daemon's directory. */
final class HooksOption {
    @Option(
            names = "--hooks",
            paramLabel = "DIR",
            description = "The hook directory. Default, on the server's host: the daemon's.")
    private Optional<Path> directory = Optional.empty();

    /** The directory that this host's daemon serves, or served last. Empty on a host without PBS. */
    static Optional<Path> daemonDirectory() {
        return PbsConf.find(System.getenv()).flatMap(ServedDirectory::of);
    }

    static UserError missingError() {
        return new UserError(
                "name the hook directory with --hooks DIR; there is no daemon on this host to take it from");
    }

    Optional<Path> find() {
        return directory.or(HooksOption::daemonDirectory);
    }

    Path require() {
        return find().orElseThrow(HooksOption::missingError);
    }
}
