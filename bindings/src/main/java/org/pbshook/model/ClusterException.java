package org.pbshook.model;

import org.jspecify.annotations.Nullable;

/** The server or one of its files refused a request, or could not be reached. */
public final class ClusterException extends RuntimeException {
    private final boolean outage;

    private ClusterException(boolean outage, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.outage = outage;
    }

    /** A failure that asking again would not change. */
    public static ClusterException refusal(String message) {
        return new ClusterException(false, message, null);
    }

    /** A failure that may pass, so that the request is worth repeating later. */
    public static ClusterException outage(String message, @Nullable Throwable cause) {
        return new ClusterException(true, message, cause);
    }

    public boolean isOutage() {
        return outage;
    }
}
