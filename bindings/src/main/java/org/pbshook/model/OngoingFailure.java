package org.pbshook.model;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Optional;

/** Why a background task is failing now, and when it started to fail. */
public record OngoingFailure(Instant start, String cause) {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

    /** A failure with this cause, which keeps the start time of the earlier failure if there is one. */
    public static Optional<OngoingFailure> startOrContinue(Optional<OngoingFailure> earlier, String cause) {
        return Optional.of(new OngoingFailure(
                earlier.map(OngoingFailure::start).orElseGet(Instant::now), SafeText.oneLine(cause)));
    }

    /** Describes an exception. A file system exception keeps its class name, since its message may be only a path. */
    public static String describe(Throwable failure) {
        boolean hasOwnMessage = failure instanceof IOException || failure instanceof ClusterException;
        return hasOwnMessage && !(failure instanceof FileSystemException) && failure.getMessage() != null
                ? failure.getMessage()
                : failure.toString();
    }

    public String formattedStart() {
        return TIME.format(start.atZone(ZoneId.systemDefault()));
    }
}
