package org.pbshook.cli;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;

/** Reads the value of {@code --at}. */
final class Moments {
    private Moments() {}

    /** A time without an offset is local to the zone. The result is in that zone either way. */
    static ZonedDateTime parse(String text, ZoneId zone) {
        String iso = text.strip().replace(' ', 'T');
        try {
            TemporalAccessor parsed = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                    iso.contains("T") ? iso : iso + "T00:00", ZonedDateTime::from, LocalDateTime::from);
            return parsed instanceof ZonedDateTime zoned
                    ? zoned.withZoneSameInstant(zone)
                    : LocalDateTime.from(parsed).atZone(zone);
        } catch (DateTimeException _) {
            throw new UserError("invalid --at \"%s\": expected a time such as 2027-01-08T17:30 or 2027-01-08T17:30:00Z"
                    .formatted(text));
        }
    }
}
