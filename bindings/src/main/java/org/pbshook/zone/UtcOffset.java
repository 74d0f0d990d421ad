package org.pbshook.zone;

/**
 * What a zone's clocks show for a while, as in a {@code struct tm}.
 *
 * @param seconds east of UTC
 * @param name such as {@code CEST}
 */
public record UtcOffset(int seconds, boolean summer, String name) {}
