package org.pbshook.zone;

/**
 * A zone's offset and abbreviation between two changes of the clocks, as in a {@code struct tm}.
 *
 * @param seconds east of UTC
 * @param name such as {@code CEST}
 */
public record UtcOffset(int seconds, boolean summer, String name) {}
