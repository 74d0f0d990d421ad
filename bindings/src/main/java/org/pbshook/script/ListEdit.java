package org.pbshook.script;

import java.util.List;

/** A {@link org.pbshook.model.CachedList.Splice}, for the bindings. */
public record ListEdit(int index, int removed, List<HookObject> added) {}
