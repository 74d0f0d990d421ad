package org.pbshook.worker.cache;
import org.pbshook.model.JobId;
import org.pbshook.files.FileStamp;
import java.util.Optional;
import org.pbshook.serverlog.LoggedRequest;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.fairshare.Accounts;
import org.pbshook.files.LogRecord;
import org.pbshook.serverlog.LogTail;

/** Tells each shelf what a line of the server's log means for it. */
final class LogRouter implements LogTail.Listener {
    private final ClusterCache cache;
    private final List<Path> witnesses;
    private List<Optional<FileStamp>> witnessed;
    private long requestsLogged;

    /** @param home {@code PBS_HOME} */
    LogRouter(ClusterCache cache, Path home) {
        this.cache = cache;
        witnesses = List.of(home.resolve("server_priv/server.lock"), home.resolve("server_priv/resourcedef"));
        witnessed = stamps();
    }

    /** Grows with each request that the server takes, for as long as it writes its log. */
    long requestsLogged() {
        return requestsLogged;
    }

    @Override
    public void record(LogRecord record) {
        String name = record.name();
        String message = record.message();
        if (record.eventType().equals("0100") && !record.kind().equals("Hook")) {
            requestsLogged++;
        }
        switch (record.kind()) {
            case "Job" -> {
                if (JobId.parse(name).isValid()) {
                    cache.noteActivity();
                    cache.jobs.hear(() -> cache.jobs.logged(name, message));
                }
            }
            case "Node" -> {
                cache.noteActivity();
                cache.vnodes.hear(() -> cache.vnodes.logged(name, message));
            }
            case "Req" -> LoggedRequest.parse(message).ifPresent(this::request);
            case "Que", "Resv" -> changed(cache.queues, message);
            case "Resc" -> reloadIfWitnessed();
            case "Svr" -> {
                if (message.startsWith("Server pid = ")) {
                    reloadIfWitnessed();
                } else if (message.startsWith("attributes")) {
                    changed(cache.server, message);
                }
            }
            default -> {
                // Hooks, schedulers, files: nothing that is cached.
            }
        }
    }

    @Override
    public void gap() {
        cache.doubtAll();
    }

    @Override
    public void truncated() {
        // The lost lines may include the latest request's.
        requestsLogged++;
        cache.suspectAll();
    }

    private void changed(ObjectCache objectCache, String message) {
        objectCache.doubtAll();
        if (message.contains("log_events")) {
            // The server may have logged too little for a moment, too short for the keeper to see.
            cache.suspectAll();
        }
    }

    /** These requests change something that no further line names. */
    private void request(LoggedRequest request) {
        JobCache jobs = cache.jobs;
        switch (request.type()) {
            // After a Manager request, log_events may be what no longer lets the server say so.
            case "9" -> cache.doubtLogging();
            // qmove
            case "12" -> jobs.hear(() -> jobs.moveAsked(request.requestor().user()));
            // qrerun of an array requeues its ended subjobs.
            case "14" -> jobs.hear(() -> jobs.suspectWhere(JobStates::isExpired));
            // Another server tells of a job that was moved there.
            case "22" -> jobs.hear(() -> jobs.suspectWhere(JobStates::isElsewhere));
            // qorder
            case "50" -> jobs.hear(() -> jobs.reordered(request.requestor().user()));
            // pbs_release_nodes
            case "90" ->
                jobs.hear(() -> jobs.suspectWhere(job -> JobStates.isRunning(job)
                        && job.get("exec_vnode").orElse("").contains("+")));
            default -> {
                // The server logs what any other request changes.
            }
        }
    }

    /** A restart or a new resource changes everything. Users can forge its line, but cannot change the server's files. */
    private void reloadIfWitnessed() {
        List<Optional<FileStamp>> now = stamps();
        if (now.equals(witnessed)) {
            cache.suspectAll();
        } else {
            witnessed = now;
            cache.doubtAll();
        }
    }

    private List<Optional<FileStamp>> stamps() {
        return witnesses.stream()
                .map(FileStamp::of)
                .toList();
    }
}
