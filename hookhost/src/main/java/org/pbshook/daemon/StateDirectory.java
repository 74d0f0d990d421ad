package org.pbshook.daemon;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.pbshook.files.PbsConf;
import org.pbshook.hooks.Problem;
import org.pbshook.hooks.Trust;

/** {@code PBS_HOME/pbshook}, which the daemon and the forwarder share. Only the daemon's user and root can enter. */
public record StateDirectory(Path root) {
    public static StateDirectory of(PbsConf conf) {
        return new StateDirectory(conf.home().resolve("pbshook"));
    }

    public Path socket() {
        return root.resolve("socket");
    }

    public Path policy() {
        return root.resolve("policy.json");
    }

    /** Made by the forwarder when the daemon has been silent, and removed by the daemon. */
    Path missed() {
        return root.resolve("missed");
    }

    Path spool() {
        return root.resolve("spool");
    }

    /** The last good copy of the hook directory. */
    Path running() {
        return root.resolve("running");
    }

    /** Hooks' working directory. */
    Path work() {
        return root.resolve("work");
    }

    /** Makes the directory ready and takes its lock, which lasts until the result is closed or the process ends. */
    FileChannel claim(Trust trust) throws IOException {
        var ownerOnly = PosixFilePermissions.fromString("rwx------");
        for (Path directory : List.of(root, spool(), work())) {
            Files.createDirectories(directory, PosixFilePermissions.asFileAttribute(ownerOnly));
            try {
                trust.require(directory);
            } catch (Problem.Found e) {
                throw new IOException(e.problem().toString(), e);
            }
            Files.setPosixFilePermissions(directory, ownerOnly);
        }
        FileChannel lock = FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (lock.tryLock() != null) {
                return lock;
            }
        } catch (OverlappingFileLockException _) {
            // Held by this very process.
        }
        lock.close();
        throw new IOException("another pbshook daemon is already serving " + root.getParent());
    }
}
