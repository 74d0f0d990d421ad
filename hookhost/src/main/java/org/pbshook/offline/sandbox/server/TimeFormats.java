package org.pbshook.offline.sandbox.server;

import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** The ways in which PBS writes a moment. */
final class TimeFormats {
    /** As qstat and C's {@code ctime} do. */
    static final DateTimeFormatter FULL = DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss u", Locale.ROOT);

    /** As pbs_rstat does. */
    static final DateTimeFormatter PADDED = DateTimeFormatter.ofPattern("EEE MMM dd HH:mm:ss u", Locale.ROOT);

    /** As in a running job's comment. */
    static final DateTimeFormatter BRIEF = DateTimeFormatter.ofPattern("EEE MMM dd 'at' HH:mm", Locale.ROOT);

    private TimeFormats() {}
}
