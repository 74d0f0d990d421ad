package org.pbshook.model;

import java.util.Objects;

/** What to tell a user about an exception. */
public final class ErrorText {
    private ErrorText() {}

    /** The exception's message, or its class if it has none. */
    public static String of(Throwable error) {
        return Objects.requireNonNullElseGet(error.getMessage(), error::toString);
    }
}
