package org.pbshook.view;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Catches the view up between events, through libpbs, which costs the server far less than the forwarder does. It asks
 * only after something has happened, so an idle server hears nothing from it.
 */
public final class Keeper {
    private static final Duration INTERVAL = Duration.ofMillis(500);
    private static final Duration LEAST_PAUSE = Duration.ofMillis(5);
    /** Asking for one vnode costs about as much as listing this many. */
    private static final int LIST_ADVANTAGE = 8;

    private static final Logger LOG = LoggerFactory.getLogger(Keeper.class);

    private final ClusterView view;
    private final BackgroundFetch fetch;
    private final Comparison comparison;
    // Users can cause these requests at will, so each kind has its share of the server's time.
    private final Map<ObjectKind, Pace> reloads = new EnumMap<>(ObjectKind.class);
    private final Pace reorderings;
    private final Pace watching;
    private final Pace troubleChecks;

    /** Asks the running server. */
    public interface Source {
        /** @param names null for all */
        void scan(ObjectKind kind, @Nullable List<String> names, List<String> attributes, Consumer<PbsObject> each);

        /** Every unfinished job but the subjobs, with only its {@code queue_rank}. */
        void scanRanks(Consumer<PbsObject> each);
    }

    /** @param clock monotonic, in nanoseconds */
    public Keeper(ClusterView view, Source source, LongSupplier clock) {
        this.view = view;
        fetch = new BackgroundFetch(view, source);
        comparison = new Comparison(view, fetch, clock);
        Stream.of(ObjectKind.JOB, ObjectKind.VNODE)
                .forEach(kind -> reloads.put(kind, new Pace(20, Duration.ZERO, clock)));
        reorderings = new Pace(4, Duration.ZERO, clock);
        watching = new Pace(20, Duration.ofSeconds(1), clock);
        troubleChecks = new Pace(0, Duration.ofSeconds(5), clock);
    }

    public void start() {
        Thread keeper = Thread.ofPlatform().daemon().name("keeper").start(() -> {
            while (true) {
                Deadline earliest = Deadline.after(catchUp() ? LEAST_PAUSE : INTERVAL);
                LockSupport.parkNanos(INTERVAL.toNanos());
                while (!earliest.hasPassed()) {
                    LockSupport.parkNanos(earliest.left().toNanos());
                }
            }
        });
        new LogWatcher(view, () -> LockSupport.unpark(keeper)).start();
    }

    /**
     * Must not be called while the server is waiting for this thread.
     *
     * @return whether the server could be asked
     */
    public synchronized boolean catchUp() {
        try {
            if (!read(view::isWanted)) {
                return true;
            }
            // First, since the next event may be only milliseconds away.
            if (read(() -> view.jobs.isLoaded() && view.jobs.isOrderInDoubt())) {
                reorderings.ifDue(fetch::ranks);
            }
            if (read(view::isLoggingInDoubt)) {
                fetch.logging();
            } else if (read(view::hasTrouble)) {
                troubleChecks.ifDue(fetch::logging);
            }
            read(view::kept).forEach(this::refresh);
            comparison.proceed();
            return true;
        } catch (ClusterException _) {
            // Events do without, by asking the forwarder.
            return false;
        } catch (RuntimeException e) {
            LOG.error("the cluster cache failed, and is loaded again", e);
            synchronized (view) {
                view.doubtAll();
            }
            return false;
        }
    }

    private void refresh(Shelf shelf) {
        if (!read(shelf::isLoaded)) {
            fetch.all(shelf);
        } else if (read(shelf::isAllSuspect)) {
            reloads.get(shelf.kind).ifDue(() -> fetch.all(shelf));
        }
        if (shelf instanceof JobShelf jobs) {
            refreshJobs(jobs);
            return;
        }
        List<String> due = List.copyOf(read(shelf::dueInBackground));
        if (due.size() * LIST_ADVANTAGE > read(shelf.table::size) + 1000) {
            fetch.all(shelf);
        } else {
            fetch.some(shelf, due);
        }
    }

    private void refreshJobs(JobShelf jobs) {
        fetch.some(jobs, List.copyOf(read(jobs::dueInBackground)));
        if (read(() -> jobs.isLoaded() && jobs.hasDequeued())) {
            fetch.dequeued();
        }
        watching.ifDue(() -> fetch.some(jobs, read(jobs::watched)));
    }

    private <T> T read(Supplier<T> question) {
        synchronized (view) {
            view.readLog();
            return question.get();
        }
    }
}
