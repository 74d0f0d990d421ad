package org.pbshook.model;

/**
 * A message that a hook logged.
 *
 * @param level a {@code LOG_} or {@code EVENT_} constant
 * @param job the job that it is about; empty if none
 */
public record LogLine(int level, String job, String message) {
    public static LogLine error(String message) {
        return new LogLine(Constants.get("LOG_ERROR"), "", message);
    }
}
