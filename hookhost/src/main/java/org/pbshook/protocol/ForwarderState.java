package org.pbshook.protocol;

import java.util.Locale;

/** How the forwarder stands on the PBS server. */
public enum ForwarderState {
    /** The daemon has not asked the server yet. */
    UNCHECKED,
    INSTALLED,
    NOT_INSTALLED,
    DISABLED,
    OTHER_VERSION,
    /** The server refused to register the forwarder for the hooks' events. */
    REFUSED,
    /** The server cannot be asked. */
    UNKNOWN;

    /** As {@code status --json} prints it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
