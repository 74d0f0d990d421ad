package org.pbshook.model;

import java.util.List;
import java.util.Optional;

/**
 * All objects of one kind, in the server's order, kept from one event to the next. They hold only the attributes that
 * are known to be current. Whoever keeps a copy follows it by version.
 */
public interface CachedList {
    /** Replaces {@code removed} objects, or all that there are, from {@code index} on. */
    record Splice(int index, int removed, List<PbsObject> added) {}

    /** Positive, different after each change, and never that of another roster. */
    long version();

    /** What turns a copy of that version, or of any unknown one, into this. */
    List<Splice> since(long version);

    /** A view, which follows the roster's changes. */
    List<PbsObject> objects();

    Optional<PbsObject> find(String name);

    int size();

    /** Whether its objects have this attribute, if it is set. */
    boolean holds(String attribute);

    /** Whether this one of its objects has the attribute, if it is set. */
    boolean holds(PbsObject object, String attribute);
}
