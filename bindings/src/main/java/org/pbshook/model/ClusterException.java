package org.pbshook.model;

/** The server or one of its files refused a request, or could not be reached. */
public final class ClusterException extends RuntimeException {
    private final boolean outage;

    /** A refusal, which asking again would not change. */
    public ClusterException(String message) {
        super(message);
        this.outage = false;
    }

    /** An outage, which may pass. */
    public ClusterException(String message, Throwable cause) {
        super(message, cause);
        this.outage = true;
    }

    public boolean isOutage() {
        return outage;
    }
}
