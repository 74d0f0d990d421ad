package org.pbshook.worker.cache;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pbshook.files.FileStamp;
import org.pbshook.files.LogRecord;
import org.pbshook.model.JobId;
import org.pbshook.serverlog.LogTail;
import org.pbshook.serverlog.LoggedRequest;

/** Turns each line of the server's log into stale marks in the caches that it concerns. */
final class LogRouter implements LogTail.Listener {
    /** Confirming, beginning and altering a reservation, and ending an occurrence. No line says which reservation. */
    private static final Set<String> RESERVATION_REQUESTS = Set.of("75", "76", "91", "92");

    private static final String DELETE_RESERVATION = "72";

    private final ClusterCache cache;
    private final List<Path> serverFiles;
    private List<Optional<FileStamp>> serverFileStamps;
    private long requestsLogged;
    private boolean inReservationRequest;
    private boolean followsResvDeletion;

    /** @param home {@code PBS_HOME} */
    LogRouter(ClusterCache cache, Path home) {
        this.cache = cache;
        serverFiles = List.of(home.resolve("server_priv/server.lock"), home.resolve("server_priv/resourcedef"));
        serverFileStamps = stamps();
    }

    /** Grows with each request that the server takes, for as long as it writes its log. */
    long requestsLogged() {
        return requestsLogged;
    }

    @Override
    public void onRecord(LogRecord record) {
        String name = record.name();
        String message = record.message();
        if (record.eventType().equals("0100") && !record.kind().equals("Hook")) {
            requestsLogged++;
        }
        // An empty reservation's queue is deleted at once. Otherwise the log does not name the reservation.
        if (followsResvDeletion && !(record.kind().equals("Que") && message.startsWith("deleted"))) {
            invalidateReservations();
        }
        followsResvDeletion = false;
        switch (record.kind()) {
            case "Job" -> {
                if (JobId.parse(name).isValid()) {
                    cache.noteActivity();
                    cache.jobs.applyLogged(() -> {
                        cache.jobs.onLogLine(name, message);
                        cache.usage.onJobLine(name, message);
                    });
                }
            }
            case "Node" -> {
                cache.noteActivity();
                cache.vnodes.applyLogged(() -> cache.vnodes.onLogLine(name, message));
                // A reservation is degraded while one of its vnodes is unavailable.
                cache.resvs.markAllDerivedStale();
            }
            case "Req" -> LoggedRequest.parse(message).ifPresent(this::onRequest);
            case "Que" -> {
                onSettingsChanged(cache.queues, message);
                if (ResvCache.isReservationQueue(name)) {
                    onReservationQueueLine(name, message);
                }
            }
            case "Resv" -> invalidateReservations();
            case "Resc" -> invalidateIfFilesChanged();
            case "Svr" -> {
                if (message.startsWith("Server pid = ")) {
                    invalidateIfFilesChanged();
                } else if (message.startsWith("attributes")) {
                    onSettingsChanged(cache.server, message);
                }
            }
            default -> {
                // Hooks, schedulers, files: nothing that is cached.
            }
        }
    }

    @Override
    public void onGap() {
        cache.invalidate();
    }

    @Override
    public void onTruncation() {
        // The lost lines may include the latest request's.
        requestsLogged++;
        cache.markAllPossiblyStale();
        cache.jobs.noteLostLines();
        cache.vnodes.noteLostLines();
    }

    private void onSettingsChanged(ObjectCache objectCache, String message) {
        objectCache.invalidate();
        if (message.contains("job_history_enable")) {
            // A queue's total_jobs leaves out ended subjobs only while the server keeps history.
            cache.queues.markAllDerivedStale();
        }
        if (message.contains("log_events")) {
            // The server may have logged too little for a time too short for the refresher to notice.
            cache.markAllPossiblyStale();
        }
    }

    /** The server logs the creation and the deletion of a reservation's queue, whoever has caused them. */
    private void onReservationQueueLine(String queue, String message) {
        cache.resvs.onQueueLine(queue);
        if (message.startsWith("deleted") && cache.vnodes.wanted.hasDerived()) {
            // A reservation that no event has seen may have changed the times at which vnodes were last used.
            cache.vnodes.markAllPossiblyStale();
        }
    }

    private void invalidateReservations() {
        cache.resvs.invalidate();
        cache.queues.invalidate();
    }

    /** Handles the requests that change something which no further line names. */
    private void onRequest(LoggedRequest request) {
        JobCache jobs = cache.jobs;
        String user = request.requestor().user();
        // An event comes between a request's line and its changes, so those are certain only at the next request.
        boolean followsReservationRequest = inReservationRequest;
        inReservationRequest = RESERVATION_REQUESTS.contains(request.type());
        if (inReservationRequest || followsReservationRequest) {
            invalidateReservations();
        }
        switch (request.type()) {
            case DELETE_RESERVATION -> followsResvDeletion = true;
            // qmgr, which may have changed log_events so that the change itself is not logged.
            case "9" -> cache.requestLoggingCheck();
            // qmove
            case "12" -> jobs.applyLogged(() -> jobs.onMoveRequest(user));
            // qrerun of an array requeues its ended subjobs.
            case "14" -> jobs.applyLogged(() -> jobs.markPossiblyStaleWhere(JobStates::isExpired));
            // Another server reports on a job that was moved there.
            case "22" -> jobs.applyLogged(() -> jobs.markPossiblyStaleWhere(JobStates::isOnOtherServer));
            // qorder
            case "50" -> jobs.applyLogged(() -> jobs.onReorder(user));
            // Another server registers or removes a dependency.
            case "52" -> jobs.markAllPossiblyStale();
            // pbs_release_nodes
            case "90" ->
                jobs.applyLogged(() -> jobs.markPossiblyStaleWhere(job -> JobStates.isRunning(job)
                        && job.get("exec_vnode").orElse("").contains("+")));
            default -> {
                // The server logs what any other request changes.
            }
        }
    }

    /**
     * A restart or a new resource changes everything. Users can forge the line, but cannot change the server's files.
     */
    private void invalidateIfFilesChanged() {
        List<Optional<FileStamp>> now = stamps();
        if (now.equals(serverFileStamps)) {
            cache.markAllPossiblyStale();
        } else {
            serverFileStamps = now;
            cache.invalidate();
        }
    }

    private List<Optional<FileStamp>> stamps() {
        return serverFiles.stream().map(FileStamp::of).toList();
    }
}
