package org.pbshook.cli;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.offline.sandbox.protocol.IsoTime;

/** Reads the options that take a time. */
final class TimeOption {
    private static final Pattern AGE = Pattern.compile("([0-9]{1,6})([smhd])");

    private TimeOption() {}

    /** A time without an offset is local to the zone. The result is in that zone either way. */
    static ZonedDateTime parse(String text, ZoneId zone) {
        return IsoTime.parse(text, zone)
                .orElseThrow(() -> new UserError(
                        "invalid --at \"%s\": expected a time such as 2027-01-08T17:30 or 2027-01-08T17:30:00Z"
                                .formatted(text)));
    }

    /** Also takes an age, such as {@code 2h}. */
    static Instant parseOrAge(String option, String text, ZoneId zone) {
        Matcher ago = AGE.matcher(text);
        if (ago.matches()) {
            return Instant.now().minus(Duration.parse((ago.group(2).equals("d") ? "P" : "PT") + text));
        }
        try {
            return parse(text, zone).toInstant();
        } catch (UserError _) {
            throw new UserError("invalid %s \"%s\": expected a time such as 2027-01-08T17:30, or an age such as 2h"
                    .formatted(option, text));
        }
    }
}
