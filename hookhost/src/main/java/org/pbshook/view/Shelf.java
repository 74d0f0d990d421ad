package org.pbshook.view;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** A table, and what is known about how stale it is. */
class Shelf {
    final ObjectKind kind;
    final Table table;
    /** Objects that may have changed, in the order in which the log named them. */
    private final Set<String> doubtful = new LinkedHashSet<>();
    /** What has been doubted or fetched since a background fetch began, whose result is then no good for it. */
    private final Set<String> overtaken = new HashSet<>();

    private boolean loaded;
    private boolean fetching;

    Shelf(ObjectKind kind) {
        this.kind = kind;
        this.table = new Table(kind);
    }

    /** Whether it holds every object but the doubtful ones. */
    final boolean isLoaded() {
        return loaded;
    }

    final void doubtAll() {
        loaded = false;
        fetching = false;
        doubtful.clear();
    }

    final void doubt(String name) {
        if (loaded) {
            doubtful.add(name);
        }
        if (fetching) {
            overtaken.add(name);
        }
    }

    final List<String> doubtful() {
        return new ArrayList<>(doubtful);
    }

    /** Takes everything, as it is now. */
    void load(List<PbsObject> objects) {
        table.replaceAll(objects);
        doubtAll();
        loaded = true;
    }

    /** Takes some objects as they are now. Those that were asked for and not found are gone. */
    final void update(Collection<String> asked, List<PbsObject> found) {
        Set<String> gone = new HashSet<>(asked);
        doubtful.removeAll(gone);
        for (PbsObject object : found) {
            // For a subjob that does not exist, the server gives its array.
            if (gone.remove(object.name())) {
                put(object);
            }
        }
        gone.forEach(this::remove);
        if (fetching) {
            overtaken.addAll(asked);
        }
    }

    void put(PbsObject object) {
        table.put(object);
    }

    void remove(String name) {
        table.remove(name);
    }

    /** A fetch begins while the server is running, so the log may overtake it. */
    final void beginFetch() {
        fetching = true;
        overtaken.clear();
    }

    /** @param asked null if it was for everything */
    final void endFetch(List<String> asked, List<PbsObject> found) {
        if (!fetching) {
            return;
        }
        fetching = false;
        if (asked == null) {
            load(found);
            overtaken.forEach(this::doubt);
        } else {
            update(asked.stream().filter(name -> !overtaken.contains(name)).toList(), found);
        }
        found.forEach(this::fetchedInBackground);
    }

    /** For what a status request shows differently from a hook. */
    void fetchedInBackground(PbsObject object) {}
}
