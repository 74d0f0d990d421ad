package org.pbshook.files;

import java.util.Optional;

/**
 * A line of the server's log: {@code time;event type;daemon;kind;name;message}.
 *
 * @param kind such as {@code Job} or {@code Que}
 */
public record LogRecord(String time, String eventType, String kind, String name, String message) {
    /** Empty for a line with too few fields, as when a message runs on over further lines. */
    public static Optional<LogRecord> parse(String line) {
        String[] fields = line.split(";", 6);
        return fields.length < 6
                ? Optional.empty()
                : Optional.of(new LogRecord(fields[0], fields[1], fields[3], fields[4], fields[5]));
    }
}
