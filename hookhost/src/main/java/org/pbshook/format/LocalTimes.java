package org.pbshook.format;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;

/** How commands show a time to people. */
public final class LocalTimes {
    public static final DateTimeFormatter FORMAT = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss");

    private LocalTimes() {}

    /** @param instant in ISO 8601 */
    public static String format(String instant, ZoneId zone) {
        return Instant.parse(instant).atZone(zone).format(FORMAT);
    }

    /** @param time in seconds since 1970 */
    public static String format(long time, ZoneId zone) {
        return FORMAT.format(Instant.ofEpochSecond(time).atZone(zone));
    }

    /** For JSON: ISO 8601, with the zone's offset. */
    public static String iso(long time, ZoneId zone) {
        return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                Instant.ofEpochSecond(time).atZone(zone));
    }
}
