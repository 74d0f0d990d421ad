package org.pbshook.daemon.spool;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.pbshook.format.VersionedJsonFile;

/**
 * Where a spool's first unfinished event starts.
 *
 * @param key that event's key, if some hook has started on it
 * @param done the hooks that have finished it
 * @param running the hook that has started it and not finished; empty if none
 * @param attempts how often that hook has started it
 */
record SpoolCursor(
        int version, String segment, long offset, String key, List<String> done, String running, int attempts) {
    static final int VERSION = 1;
    static final SpoolCursor START = at("", 0);

    /** A place in a spool. */
    record Place(String segment, long offset) {
        static final Place START = new Place("", 0);

        private static final Comparator<Place> ORDER =
                Comparator.comparing(Place::segment).thenComparingLong(Place::offset);

        boolean isBefore(Place other) {
            return ORDER.compare(this, other) < 0;
        }

        Place orLater(Place other) {
            return isBefore(other) ? other : this;
        }
    }

    static SpoolCursor at(String segment, long offset) {
        return new SpoolCursor(VERSION, segment, offset, "", List.of(), "", 0);
    }

    static VersionedJsonFile<SpoolCursor> fileIn(Path directory) {
        return new VersionedJsonFile<>(
                directory.resolve("cursor.json"), VERSION, SpoolCursor.class, SpoolCursor::isValid);
    }

    Place place() {
        return new Place(segment, offset);
    }

    /**
     * The cursor after a hook has started on the event of this key, which means that the hook before it has finished.
     */
    SpoolCursor withHookStarted(String event, String hook) {
        SpoolCursor now = key.equals(event) ? this : at(segment, offset);
        boolean again = now.running.equals(hook);
        List<String> finished = again || now.running.isEmpty()
                ? now.done
                : Stream.concat(now.done.stream(), Stream.of(now.running)).toList();
        return new SpoolCursor(VERSION, segment, offset, event, finished, hook, again ? now.attempts + 1 : 1);
    }

    /** Whether the cursor is at the start of a line in the first segment, or in a segment that has been deleted. */
    boolean matchesSegments(Path directory, List<String> segments) throws IOException {
        return segments.isEmpty()
                || segment.compareTo(segments.getFirst()) < 0
                || (segment.equals(segments.getFirst())
                        && SpoolSegments.isBetweenLines(directory.resolve(segment), offset));
    }

    private boolean isValid() {
        return Stream.of(segment, key, done, running).allMatch(Objects::nonNull)
                && done.stream().allMatch(Objects::nonNull)
                && (SpoolSegments.isName(segment) || equals(START))
                && offset >= 0
                && attempts >= 0;
    }
}
