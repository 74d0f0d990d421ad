package org.pbshook.worker.cache;

/** What tells the cache that an attribute has changed. */
enum Tracking {
    /** A line in the log names the object, or the object is known to be between two states. */
    LOGGED,
    /** As {@link #LOGGED}, except that a MoM changes it without a line while the job runs. */
    UNLESS_RUNNING,
    /** Setting it is logged, but the server may clear it without a line. */
    WHILE_UNSET,
    /** It follows other objects: a vnode's load follows jobs and reservations. See {@link UsageTracker}. */
    DERIVED,
    /** Nothing does, so each event that reads it fetches it. */
    NONE
}
