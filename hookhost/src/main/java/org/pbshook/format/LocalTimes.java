package org.pbshook.format;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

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

    /** For people, from what {@link #iso} gave. */
    public static String withoutOffset(String iso) {
        return FORMAT.format(OffsetDateTime.parse(iso));
    }

    /** A length of time in its two largest units, such as {@code 7 days} or {@code 2 hours 5 minutes}. */
    public static String length(long seconds) {
        Duration time = Duration.ofSeconds(seconds);
        List<Long> counts = List.of(
                time.toDays(), (long) time.toHoursPart(), (long) time.toMinutesPart(), (long) time.toSecondsPart());
        List<String> units = List.of("day", "hour", "minute", "second");
        String text = IntStream.range(0, units.size())
                .dropWhile(i -> counts.get(i) == 0)
                .limit(2)
                .filter(i -> counts.get(i) > 0)
                .mapToObj(i -> counts.get(i) + " " + units.get(i) + (counts.get(i) == 1 ? "" : "s"))
                .collect(Collectors.joining(" "));
        return text.isEmpty() ? "0 seconds" : text;
    }
}
