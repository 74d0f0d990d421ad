package org.pbshook.daemon;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Text;

/** Why background work fails now, and when it first did. */
record Trouble(Instant start, String cause) {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

    /** Continues any earlier trouble. */
    static Optional<Trouble> after(Optional<Trouble> earlier, String cause) {
        return Optional.of(new Trouble(earlier.map(Trouble::start).orElseGet(Instant::now), Text.oneLine(cause)));
    }

    /** An exception in words. A file system's message may be nothing but a path. */
    static String describe(Throwable failure) {
        boolean worded = failure instanceof IOException || failure instanceof ClusterException;
        return worded && !(failure instanceof FileSystemException) && failure.getMessage() != null
                ? failure.getMessage()
                : failure.toString();
    }

    String since() {
        return TIME.format(start.atZone(ZoneId.systemDefault()));
    }
}
