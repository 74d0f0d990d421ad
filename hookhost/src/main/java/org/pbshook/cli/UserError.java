package org.pbshook.cli;

/** An error that the user can correct. Its message is printed as one line, and the command exits with 2. */
public final class UserError extends RuntimeException {
    public UserError(String message) {
        super(message);
    }

    /** For an exception whose message was written for the user. */
    UserError(IllegalArgumentException cause) {
        super(cause.getMessage(), cause);
    }
}
