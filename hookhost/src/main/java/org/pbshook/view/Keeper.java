package org.pbshook.view;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/**
 * Catches the view up between events, through libpbs, which costs the server far less than the forwarder does. It asks
 * only for what the log has named, so an idle server hears nothing from it.
 */
public final class Keeper {
    private static final Duration INTERVAL = Duration.ofMillis(500);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);
    /** Asking for one object costs about as much as listing this many. */
    private static final int LIST_ADVANTAGE = 8;

    private final ClusterView view;
    private final Source source;

    /** Asks the running server. */
    @FunctionalInterface
    public interface Source {
        /** @param name empty for all */
        void scan(ObjectKind kind, String name, List<String> attributes, Consumer<PbsObject> each);
    }

    public Keeper(ClusterView view, Source source) {
        this.view = view;
        this.source = source;
    }

    public void start() {
        Thread.ofPlatform().daemon().name("keeper").start(() -> {
            while (true) {
                LockSupport.parkNanos((catchUp() ? INTERVAL : AFTER_FAILURE).toNanos());
            }
        });
    }

    /**
     * Must not be called while the server is waiting for this thread.
     *
     * @return whether the server could be asked
     */
    public synchronized boolean catchUp() {
        List<Shelf> shelves;
        synchronized (view) {
            shelves = view.catchUp();
        }
        try {
            shelves.forEach(this::refresh);
            return true;
        } catch (ClusterException _) {
            // Events do without, by asking the forwarder.
            return false;
        }
    }

    private void refresh(Shelf shelf) {
        List<String> names;
        synchronized (view) {
            List<String> doubtful = shelf.doubtful();
            if (shelf.isLoaded() && doubtful.isEmpty()) {
                return;
            }
            boolean few = shelf.isLoaded() && doubtful.size() * LIST_ADVANTAGE <= shelf.table.size() + 1000;
            names = few ? doubtful : null;
            shelf.beginFetch();
        }
        List<PbsObject> found = new ArrayList<>();
        for (String name : names == null ? List.of("") : names) {
            source.scan(shelf.kind, name, FastPath.fetched(shelf.kind), object -> found.add(FastPath.compact(object)));
        }
        synchronized (view) {
            view.catchUp();
            shelf.endFetch(names, found);
        }
    }
}
