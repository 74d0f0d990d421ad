package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.control.Failover;
import org.pbshook.control.StateDirectory;
import org.pbshook.files.PbsConf;

/** Finds the daemon's files for the commands that open them themselves, and so work while it is down. */
final class DaemonFiles {
    @FunctionalInterface
    interface AllocationQuery<T> {
        T of(AllocationStore store) throws IOException;
    }

    private DaemonFiles() {}

    /** The file need not exist. */
    static Path find(String name) throws IOException {
        return directory().root().resolve(name);
    }

    static StateDirectory directory() throws IOException {
        PbsConf conf = PbsConf.load(System.getenv());
        Path root = StateDirectory.of(conf).root();
        if (Files.exists(root) && !Files.isExecutable(root)) {
            throw new UserError("only root and the daemon's user can read " + root);
        }
        Failover.refuseOnStandby(conf);
        return StateDirectory.of(conf);
    }

    /** Empty if no project has ever had a grant. */
    static <T> Optional<T> readAllocations(AllocationQuery<T> query) throws IOException {
        Path file = find(AllocationStore.NAME);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        try (AllocationStore store = AllocationStore.open(file)) {
            return Optional.of(query.of(store));
        }
    }
}
