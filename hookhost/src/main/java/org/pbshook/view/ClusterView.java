package org.pbshook.view;

import java.nio.file.Path;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Roster;
import org.pbshook.model.ServerFacts;

/**
 * Keeps the rosters, and makes each exact before a hook sees it. Where that cannot be shown, there is no roster, and
 * the hook asks the server. Callers synchronize on the view: a worker for each run, the {@link Keeper} between runs.
 */
public final class ClusterView implements LogTail.Listener {
    /** The server must log these kinds of event, as it does by default. */
    private static final long NEEDED_LOG_EVENTS = 0x1 | 0x2 | 0x4 | 0x8 | 0x10 | 0x80 | 0x100;
    /** After a Manager request, {@code log_events} may be what no longer lets the server tell us. */
    private static final String MANAGER = "Type 9 ";
    /** qorder and pbs_release_nodes. */
    private static final Set<String> UNLOGGED_JOB_REQUESTS = Set.of("Type 50", "Type 90");

    private final Shelf server = new Shelf(ObjectKind.SERVER);
    private final Shelf queues = new Shelf(ObjectKind.QUEUE);
    private final JobShelf jobs = new JobShelf();
    private final VnodeShelf vnodes = new VnodeShelf();
    private final Set<ObjectKind> wanted = EnumSet.noneOf(ObjectKind.class);
    private final LogTail log;
    private @Nullable ServerFacts facts;
    private boolean heard;

    /** Asks the server while it is stopped. */
    @FunctionalInterface
    public interface Source {
        /**
         * @param names null for all
         * @return the {@linkplain FastPath#compact compact} objects, with these attributes only; after jobs, also the server with its counts
         */
        List<PbsObject> fetch(ObjectKind kind, @Nullable List<String> names, List<String> attributes);
    }

    public ClusterView(Path serverLogs) {
        log = new LogTail(serverLogs, this);
        log.poll();
    }

    /**
     * The cluster for one event, during which the server is stopped.
     *
     * @param whole answers what no roster does
     * @param subject the stored job that the event is about, which the rest of its request may change
     */
    public Cluster during(Cluster whole, Source source, Optional<String> subject) {
        if (facts != whole.facts() && facts != null) {
            gap();
        }
        facts = whole.facts();
        return new Moment(whole, source, subject);
    }

    @Override
    public void record(String kind, String name, String message) {
        switch (kind) {
            case "Job" -> {
                if (!name.isEmpty() && Character.isDigit(name.charAt(0))) {
                    jobs.logged(name, message);
                }
            }
            case "Req" -> {
                if (message.startsWith(MANAGER)) {
                    server.doubtAll();
                } else if (message.length() > 7 && UNLOGGED_JOB_REQUESTS.contains(message.substring(0, 7))) {
                    jobs.doubtAll();
                }
            }
            case "Node" -> vnodes.logged(name, message);
            case "Que", "Resv" -> queues.doubtAll();
            case "Resc" -> gap();
            case "Svr" -> {
                if (message.startsWith("Server pid = ")
                        || message.startsWith("attributes") && message.contains("log_events")) {
                    gap();
                } else if (message.startsWith("attributes")) {
                    server.doubtAll();
                }
            }
            default -> {
                // Hooks, schedulers, files: nothing that we keep.
            }
        }
    }

    @Override
    public void gap() {
        List.of(server, queues, jobs, vnodes).forEach(Shelf::doubtAll);
    }

    /** Has jobs or vnodes kept current between events, from now on. */
    public void want(ObjectKind kind) {
        wanted.add(kind);
    }

    /** Reads the log, and returns the shelves that are worth keeping current. */
    List<Shelf> catchUp() {
        heard |= log.poll();
        jobs.dropDequeued();
        boolean useless = server.isLoaded() && !logsEnough();
        return useless
                ? List.of()
                : List.<Shelf>of(jobs, vnodes).stream()
                        .filter(shelf -> wanted.contains(shelf.kind))
                        .toList();
    }

    private boolean logsEnough() {
        long logged = server.table
                .objects()
                .getFirst()
                .get("log_events")
                .map(Long::parseLong)
                .orElse(0L);
        return (logged & NEEDED_LOG_EVENTS) == NEEDED_LOG_EVENTS;
    }

    private final class Moment extends Overlay {
        private final Source source;
        private final Optional<String> subject;
        private final Set<ObjectKind> exact = EnumSet.noneOf(ObjectKind.class);
        private Optional<Boolean> trusted = Optional.empty();

        Moment(Cluster whole, Source source, Optional<String> subject) {
            super(whole);
            this.source = source;
            this.subject = subject;
        }

        @Override
        public Optional<Roster> roster(ObjectKind kind) {
            if (trusted.isEmpty()) {
                trusted = Optional.of(logIsComplete());
            }
            if (!trusted.get() || kind == ObjectKind.RESV) {
                return Optional.empty();
            }
            Shelf shelf = switch (kind) {
                case JOB -> jobs;
                case VNODE -> vnodes;
                case QUEUE -> queues;
                default -> server;
            };
            if (!exact.contains(kind)) {
                want(kind);
                if (shelf == jobs) {
                    makeJobsExact();
                } else {
                    makeExact(shelf, shelf.doubtful());
                }
                exact.add(kind);
            }
            return Optional.of(shelf.table);
        }

        /** Every event follows a logged request, so a log that has not grown is not being written. */
        private boolean logIsComplete() {
            boolean grew = log.poll() || heard;
            heard = false;
            if (!grew || !log.isAtEndOfRecord()) {
                log.lose();
                log.poll();
                return false;
            }
            makeExact(server, List.of());
            if (!logsEnough()) {
                List.of(queues, jobs, vnodes).forEach(Shelf::doubtAll);
            }
            return logsEnough();
        }

        private void makeJobsExact() {
            boolean afresh = !jobs.isLoaded();
            PbsObject counts = makeExact(jobs, jobs.uncertain(Instant.now())).getLast();
            // A job that has changed puts its relatives in doubt.
            while (!jobs.doubtful().isEmpty()) {
                makeExact(jobs, jobs.doubtful());
            }
            if (!jobs.agreesWith(counts) && !afresh) {
                jobs.doubtAll();
                jobs.agreesWith(makeExact(jobs, List.of()).getLast());
            }
            subject.filter(id -> jobs.table.find(id).isPresent()).ifPresent(jobs::doubt);
        }

        /** Returns all that the server sent. */
        private List<PbsObject> makeExact(Shelf shelf, List<String> uncertain) {
            if (shelf.isLoaded() && uncertain.isEmpty() && shelf != jobs) {
                return List.of();
            }
            List<PbsObject> sent =
                    source.fetch(shelf.kind, shelf.isLoaded() ? uncertain : null, FastPath.fetched(shelf.kind));
            List<PbsObject> found =
                    sent.stream().filter(object -> object.kind() == shelf.kind).toList();
            if (shelf.isLoaded()) {
                shelf.update(uncertain, found);
            } else {
                shelf.load(found);
            }
            return sent;
        }
    }
}
