package org.pbshook.view;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** Asks the running server through libpbs, and puts its answers into the view. It holds the view only for that. */
final class BackgroundFetch {
    private final ClusterView view;
    private final Keeper.Source source;

    BackgroundFetch(ClusterView view, Keeper.Source source) {
        this.view = view;
        this.source = source;
    }

    void all(Shelf shelf) {
        fetch(
                shelf,
                each -> source.scan(shelf.kind, null, FastPath.fetched(shelf.kind), each),
                (flight, found) -> shelf.land(flight, found));
    }

    void some(Shelf shelf, List<String> names) {
        if (!names.isEmpty()) {
            fetch(
                    shelf,
                    each -> source.scan(shelf.kind, names, FastPath.fetched(shelf.kind), each),
                    (flight, found) -> shelf.land(flight, names, found));
        }
    }

    void ranks() {
        long reorderings;
        synchronized (view) {
            reorderings = view.jobs.reorderings();
        }
        fetch(view.jobs, source::scanRanks, (flight, found) -> view.jobs.landRanks(flight, reorderings, found));
    }

    /** The server's count says nothing if jobs have come or gone while it was asked for. */
    void dequeued() {
        long expected;
        synchronized (view) {
            view.readLog();
            expected = view.jobs.expectedTotal();
        }
        PbsObject server = server("total_jobs");
        synchronized (view) {
            view.readLog();
            if (view.jobs.expectedTotal() == expected) {
                view.jobs.settleDequeued(server);
            }
        }
    }

    void logging() {
        long before;
        synchronized (view) {
            before = view.readLog();
            view.beginLoggingCheck();
        }
        try {
            PbsObject server = server("log_events");
            synchronized (view) {
                view.readLog();
                // A request that came meanwhile may have changed the setting again.
                if (!view.isLoggingInDoubt()) {
                    view.judgeLogging(server, before);
                }
            }
        } catch (ClusterException e) {
            synchronized (view) {
                view.doubtLogging();
            }
            throw e;
        }
    }

    private PbsObject server(String attribute) {
        List<PbsObject> found = new ArrayList<>();
        source.scan(ObjectKind.SERVER, null, List.of(attribute), found::add);
        return found.getFirst();
    }

    private void fetch(
            Shelf shelf, Consumer<Consumer<PbsObject>> request, BiConsumer<Shelf.Flight, List<PbsObject>> landing) {
        Shelf.Flight flight;
        synchronized (view) {
            view.readLog();
            flight = shelf.beginFetch();
        }
        try {
            List<PbsObject> found = new ArrayList<>();
            request.accept(object -> {
                found.add(FastPath.compact(object));
                flight.progress.incrementAndGet();
            });
            synchronized (view) {
                view.readLog();
                landing.accept(flight, found);
            }
        } finally {
            synchronized (view) {
                shelf.endFetch(flight);
                view.notifyAll();
            }
        }
    }
}
