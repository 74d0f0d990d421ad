package org.pbshook.model;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Optional;

/** Why background work fails now, and when it first did. */
public record OngoingFailure(Instant start, String cause) {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

    /** Continues any earlier trouble. */
    public static Optional<OngoingFailure> after(Optional<OngoingFailure> earlier, String cause) {
        return Optional.of(new OngoingFailure(
                earlier.map(OngoingFailure::start).orElseGet(Instant::now), SafeText.oneLine(cause)));
    }

    /** An exception in words. A file system's message may be nothing but a path. */
    public static String describe(Throwable failure) {
        boolean worded = failure instanceof IOException || failure instanceof ClusterException;
        return worded && !(failure instanceof FileSystemException) && failure.getMessage() != null
                ? failure.getMessage()
                : failure.toString();
    }

    public String since() {
        return TIME.format(start.atZone(ZoneId.systemDefault()));
    }
}
