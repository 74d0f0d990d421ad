package org.pbshook.control;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.pbshook.files.PbsConf;

/** Finds the hook directory of this host's daemon. The daemon itself must not ask, or it would lose its locks. */
public final class ServedDirectory {
    private ServedDirectory() {}

    /** The lock file still names the directory after the daemon has stopped. A user who cannot read that file asks the daemon. */
    public static Optional<Path> of(PbsConf conf) {
        StateDirectory state = StateDirectory.of(conf);
        try {
            if (state.isInaccessible()) {
                return Optional.of(Path.of(StatusClient.askAsAnyone(state).directory()));
            }
            return Files.readAllLines(Failover.of(conf).fileOfThisHost(state.lock())).stream()
                    .skip(2)
                    .findFirst()
                    .map(Path::of)
                    .filter(Path::isAbsolute);
        } catch (IOException _) {
            return Optional.empty();
        }
    }
}
