package org.pbshook.offline.sandbox.protocol;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A command or the server refuses a request. The message is what the command prints after its own name. */
public final class Refusal extends RuntimeException {
    private final @Nullable PbsError error;

    public Refusal(String message) {
        this(null, message);
    }

    Refusal(@Nullable PbsError error, String message) {
        // A refusal is an ordinary result, so no stack trace is taken.
        super(message, null, false, false);
        this.error = error;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }

    public Optional<PbsError> error() {
        return Optional.ofNullable(error);
    }

    public boolean is(PbsError candidate) {
        return error == candidate;
    }
}
