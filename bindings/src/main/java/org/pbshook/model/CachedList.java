package org.pbshook.model;

import java.util.List;
import java.util.Optional;

/**
 * All objects of one kind, in the server's order, cached from one event to the next. The objects have only the
 * attributes that are known to be current. A holder of a copy keeps it up to date by comparing versions.
 */
public interface CachedList {
    /** Replaces {@code removed} objects, or all that there are, from {@code index} on. */
    record Splice(int index, int removed, List<PbsObject> added) {}

    /** A positive number that differs after each change, and that no other list ever has. */
    long version();

    /** The edits that bring a copy at that version up to date. An unknown version gets the whole list. */
    List<Splice> changesSince(long version);

    /** A live view, which shows later changes to the list. */
    List<PbsObject> objects();

    Optional<PbsObject> find(String name);

    int size();

    /** Whether the cached objects include this attribute, wherever it is set. */
    boolean includes(String attribute);

    /**
     * Whether this version of a cached object has the attribute, if it is set. The value then holds for as long as this
     * version is in the list.
     */
    boolean includes(PbsObject object, String attribute);
}
