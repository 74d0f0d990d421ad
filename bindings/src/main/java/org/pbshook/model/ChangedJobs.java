package org.pbshook.model;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Remembers which of a simulated server's jobs have changed, for each reader since it last asked. */
public final class ChangedJobs {
    private final Map<Object, Set<String>> byReader = new HashMap<>();
    private final Supplier<Collection<String>> all;

    /** A cluster that tells which of its jobs have changed. */
    public interface Source {
        ChangedJobs changedJobs();
    }

    /** @param all gives the ids of all jobs, which a new reader gets */
    public ChangedJobs(Supplier<Collection<String>> all) {
        this.all = all;
    }

    public void add(String id) {
        byReader.values().forEach(ids -> ids.add(id));
    }

    public List<String> takeFor(Object reader) {
        Set<String> ids = byReader.put(reader, new LinkedHashSet<>());
        return List.copyOf(ids == null ? all.get() : ids);
    }

    /** Makes every reader start again with all jobs. */
    public void reset() {
        byReader.clear();
    }
}
