package org.pbshook.script;

import java.util.List;

/** A {@link org.pbshook.model.Roster.Splice}, for the faces. */
public record Edit(int index, int removed, List<Draft> added) {}
