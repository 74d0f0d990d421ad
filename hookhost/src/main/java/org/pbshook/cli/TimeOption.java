package org.pbshook.cli;

import java.time.ZoneId;
import java.time.ZonedDateTime;
import org.pbshook.offline.sandbox.protocol.IsoTime;

/** Reads the value of {@code --at}. */
final class TimeOption {
    private TimeOption() {}

    /** A time without an offset is local to the zone. The result is in that zone either way. */
    static ZonedDateTime parse(String text, ZoneId zone) {
        return IsoTime.parse(text, zone)
                .orElseThrow(() -> new UserError(
                        "invalid --at \"%s\": expected a time such as 2027-01-08T17:30 or 2027-01-08T17:30:00Z"
                                .formatted(text)));
    }
}
