package org.pbshook.offline.sandbox.protocol;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Optional;

/** Reads a date, or a date and a time, as people set a clock to. */
public final class IsoTime {
    private IsoTime() {}

    /** A time without an offset is local to the zone. The result is in that zone either way. */
    public static Optional<ZonedDateTime> parse(String text, ZoneId zone) {
        String iso = text.strip().replace(' ', 'T');
        try {
            TemporalAccessor parsed = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                    iso.contains("T") ? iso : iso + "T00:00", ZonedDateTime::from, LocalDateTime::from);
            return Optional.of(
                    parsed instanceof ZonedDateTime zoned
                            ? zoned.withZoneSameInstant(zone)
                            : LocalDateTime.from(parsed).atZone(zone));
        } catch (DateTimeException _) {
            return Optional.empty();
        }
    }
}
