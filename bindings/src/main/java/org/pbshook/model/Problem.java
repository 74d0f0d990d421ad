package org.pbshook.model;

import java.nio.file.Path;

/**
 * Why a file in the hook directory cannot be used.
 *
 * @param line counted from 1; 0 if the fault is with the file as a whole
 */
public record Problem(String file, int line, String message) {
    /** A fault of the file as a whole. */
    public static Problem of(Path file, String message) {
        return new Problem(file.toString(), 0, message);
    }

    /** Reports a problem as an exception. */
    public static class Found extends Exception {
        private final transient Problem problem;

        public Found(Path file, int line, String message) {
            super(message, null, false, false);
            this.problem = new Problem(file.toString(), line, message);
        }

        public Problem problem() {
            return problem;
        }
    }

    @Override
    public String toString() {
        return file + (line > 0 ? ":" + line : "") + ": " + message;
    }
}
