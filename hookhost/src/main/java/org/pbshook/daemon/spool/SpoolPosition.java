package org.pbshook.daemon.spool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.pbshook.control.StateDirectory;

/** A place in the forwarder's spool. It tells from the files alone when the events before it are done. */
public final class SpoolPosition {
    private final Path spool;
    private final SpoolCursor.Place place;

    private SpoolPosition(Path spool, SpoolCursor.Place place) {
        this.spool = spool;
        this.place = place;
    }

    public static SpoolPosition endOf(StateDirectory state) throws IOException {
        List<String> segments = SpoolSegments.in(state.spool());
        SpoolCursor.Place end = segments.isEmpty()
                ? SpoolCursor.Place.START
                : new SpoolCursor.Place(
                        segments.getLast(), Files.size(state.spool().resolve(segments.getLast())));
        return new SpoolPosition(state.spool(), end);
    }

    /** Whether each earlier event has been delivered, or put into a retry queue. */
    public boolean isReached() {
        SpoolCounter counter = new SpoolCounter(spool);
        return !counter.cursor().place().isBefore(place) || counter.count() == 0;
    }

    /** Whether this hook has had each earlier event. */
    public boolean isReachedBy(String hook) {
        Path queue = RetryQueue.directory(spool, hook);
        return isReached()
                && new SpoolCounter(queue).count() == 0
                && new SpoolCounter(RetryQueue.postponedIn(queue)).count() == 0;
    }
}
