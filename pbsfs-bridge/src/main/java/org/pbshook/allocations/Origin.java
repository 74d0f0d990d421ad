package org.pbshook.allocations;

import java.time.LocalDate;
import java.time.ZonedDateTime;

/**
 * Who makes a change, when and why.
 *
 * @param time in the server's zone
 * @param key makes a repeated change do nothing; empty for none
 */
public record Origin(ZonedDateTime time, String author, String why, String key) {
    LocalDate day() {
        return time.toLocalDate();
    }
}
