package org.pbshook.offline.sandbox.server;

import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** The ways in which PBS writes a moment. */
final class TimeFormats {
    private static final DateTimeFormatter FULL = DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss u", Locale.ROOT);
    private static final DateTimeFormatter PADDED = DateTimeFormatter.ofPattern("EEE MMM dd HH:mm:ss u", Locale.ROOT);
    private static final DateTimeFormatter BRIEF = DateTimeFormatter.ofPattern("EEE MMM dd 'at' HH:mm", Locale.ROOT);

    private TimeFormats() {}

    /** As qstat and C's {@code ctime} do. */
    static String full(ZonedDateTime time) {
        return FULL.format(time);
    }

    /** As pbs_rstat does. */
    static String padded(ZonedDateTime time) {
        return PADDED.format(time);
    }

    /** As in a running job's comment. */
    static String brief(ZonedDateTime time) {
        return BRIEF.format(time);
    }
}
