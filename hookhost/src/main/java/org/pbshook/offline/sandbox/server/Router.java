package org.pbshook.offline.sandbox.server;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pbshook.files.CommaList;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.site.Site;

/** Sends the jobs in routing queues on, each to the first destination that takes it. */
public final class Router {
    private static final int MAX_HOPS = 100;
    private static final long DEFAULT_RETRY_SECONDS = 30;
    /** A destination that refuses a job with one of these errors is tried again later. */
    private static final Set<PbsError> TEMPORARY_ERRORS =
            Set.of(PbsError.QUEUE_FULL, PbsError.QUEUE_DISABLED, PbsError.QUOTA);

    /** The routing state of one job. */
    private static final class RoutingState {
        private final Set<String> ruledOut = new HashSet<>();
        private boolean worthRetrying;
        private long notBefore;
        private int hops;
    }

    private final Server server;
    private final Map<String, RoutingState> inTransit = new LinkedHashMap<>();

    Router(Server server) {
        this.server = server;
    }

    /** Starts to route a job that has entered a routing queue. */
    void startRouting(Job job) {
        inTransit.computeIfAbsent(job.id(), _ -> new RoutingState()).notBefore = 0;
    }

    /** What the server does between requests: routes every job as far as it can go, and aborts those with no route. */
    public void routeAll() {
        for (String id : List.copyOf(inTransit.keySet())) {
            try {
                boolean moved = true;
                while (moved) {
                    moved = routeOneHop(id);
                }
            } catch (Refusal _) {
                inTransit.remove(id);
                server.jobs().find(id).ifPresent(job -> server.retire(job.copy(), "FINISHED"));
            }
        }
    }

    /** Moves a job one queue on, and returns whether it did. Refuses if no destination will ever take the job. */
    boolean routeOneHop(String id) {
        Optional<Job> found =
                server.jobs().find(id).filter(job -> !job.isHistory() && Site.isRouting(server.queueOf(job)));
        if (found.isEmpty()) {
            inTransit.remove(id);
            return false;
        }
        Job job = found.get();
        Attributes queue = server.queueOf(job);
        RoutingState progress = inTransit.computeIfAbsent(id, _ -> new RoutingState());
        if (progress.notBefore > server.now() || !mayLeave(job, queue)) {
            return false;
        }
        if (progress.hops > MAX_HOPS) {
            throw PbsError.TOO_MANY_HOPS.refusal();
        }
        Queues queues = new Queues(server);
        for (String destination : CommaList.split(queue.text("route_destinations"))) {
            if (queues.isRemote(destination)) {
                return false;
            }
            if (!progress.ruledOut.contains(destination) && tryMove(queues, job, destination, progress)) {
                return true;
            }
        }
        if (!progress.worthRetrying) {
            throw PbsError.NO_ROUTE.refusal();
        }
        progress.worthRetrying = false;
        progress.notBefore = server.now() + queue.number("route_retry_time").orElse(DEFAULT_RETRY_SECONDS);
        return false;
    }

    private static boolean mayLeave(Job job, Attributes queue) {
        return queue.isTrue("started")
                && (job.isInState("Q")
                        || (job.isInState("H") && queue.isTrue("route_held_jobs"))
                        || (job.isInState("W") && queue.isTrue("route_waiting_jobs")));
    }

    private static boolean tryMove(Queues queues, Job job, String destination, RoutingState progress) {
        try {
            queues.enter(queues.admit(job, destination, Queues.Arrival.BY_ROUTE));
            progress.hops++;
            return true;
        } catch (Refusal refusal) {
            if (refusal.error().filter(TEMPORARY_ERRORS::contains).isPresent()) {
                progress.worthRetrying = true;
            } else {
                progress.ruledOut.add(destination);
            }
            return false;
        }
    }
}
