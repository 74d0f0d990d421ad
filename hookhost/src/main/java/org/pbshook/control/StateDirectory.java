package org.pbshook.control;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.pbshook.files.PbsConf;
import org.pbshook.hookdir.OwnershipCheck;
import org.pbshook.model.Problem;
import org.pbshook.protocol.Message;

/** {@code PBS_HOME/pbshook}, which the daemon and the forwarder share. Only the daemon's user and root can enter. */
public record StateDirectory(Path root) {
    public static StateDirectory of(PbsConf conf) {
        return new StateDirectory(conf.stateDirectory());
    }

    /** A link to the socket of the daemon that started last. */
    public Path socket() {
        return root.resolve("socket");
    }

    /** Tells any user whether the daemon is serving. It is beside this directory, which they cannot enter. */
    public Path publicSocket() {
        return root.resolveSibling("pbshook.status");
    }

    /** A forwarder reaches only a daemon that speaks its protocol, so an upgrade can change both in one step. */
    public Path forwarderSocket() {
        return root.resolve("socket." + Message.PROTOCOL);
    }

    /** See {@link DaemonLock}. */
    public Path lock() {
        return root.resolve("lock");
    }

    /** See {@link RestartProtocol}. */
    public Path controlSocket() {
        return root.resolve("control");
    }

    public Path spoolBallast() {
        return root.resolve("reserve");
    }

    /** Where the periodic hooks stood when the last daemon stopped. */
    public Path timers() {
        return root.resolve("timers.json");
    }

    public Path forwarderSettings() {
        return root.resolve("policy.json");
    }

    /** Made by the forwarder when the daemon has been silent, and removed by the daemon. */
    public Path silenceMarker() {
        return root.resolve("missed");
    }

    /** The hooks of which both versions may be switched on. The forwarder says for each event which version has it. */
    public MarkedHooks swapping() {
        return new MarkedHooks(root.resolve("swapping.json"));
    }

    /** The native hooks whose runs the forwarder reports, to be compared with their copies' runs. */
    public MarkedHooks comparing() {
        return new MarkedHooks(root.resolve("comparing.json"));
    }

    public Path spool() {
        return root.resolve("spool");
    }

    /** Holds the revisions of the hook directory. */
    public Path revisions() {
        return root.resolve("running");
    }

    /** Hooks' working directory. */
    public Path work() {
        return root.resolve("work");
    }

    /** Whether this process's user is neither root nor the daemon's. */
    public boolean isInaccessible() {
        return Files.exists(root) && !Files.isExecutable(root);
    }

    void requireAccess() throws IOException {
        if (isInaccessible()) {
            throw new IOException("only root and the daemon's user can reach " + socket());
        }
    }

    public void prepare(OwnershipCheck ownership) throws IOException {
        var ownerOnly = PosixFilePermissions.fromString("rwx------");
        for (Path directory : List.of(root, spool(), work())) {
            Files.createDirectories(directory, PosixFilePermissions.asFileAttribute(ownerOnly));
            try {
                ownership.require(directory);
            } catch (Problem.Found e) {
                throw new IOException(e.problem().toString(), e);
            }
            Files.setPosixFilePermissions(directory, ownerOnly);
        }
    }
}
