package org.pbshook.chunks;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.PbsObject;

/**
 * What a job asks for in a queuejob or modifyjob event.
 *
 * @param queue as the job names it; empty for the default queue
 * @param asked its {@code Resource_List}; for modifyjob, the resources that are being changed
 * @param changesChunks false for a {@code qalter} that leaves the chunks as they are
 */
public record JobRequest(String queue, Map<String, String> asked, boolean changesChunks) {
    /** @param earlier what hooks have changed so far */
    public static JobRequest of(Event event, List<Change> earlier) {
        if (event.type() != EventType.QUEUEJOB && event.type() != EventType.MODIFYJOB) {
            throw new IllegalArgumentException("only queuejob and modifyjob events carry a request");
        }
        PbsObject job = Objects.requireNonNull(event.objects().get("job")).with(earlier);
        Map<String, String> asked = job.entries("Resource_List");
        asked.values().removeIf(String::isEmpty);
        PbsObject old = event.objects().get("job_o");
        if (old == null) {
            return new JobRequest(job.get("queue").orElse(""), asked, true);
        }
        // Only a new select replaces the memory that the job has.
        if (!asked.containsKey("select")) {
            old.get("Resource_List.mem").ifPresent(mem -> asked.putIfAbsent("mem", mem));
        }
        return new JobRequest(
                old.get("queue").orElse(""),
                asked,
                Stream.of("select", "nodes", "ncpus").anyMatch(asked::containsKey));
    }

    /**
     * The completed request for each queue that the job may end up in. Empty if the request is malformed, which the
     * server refuses.
     */
    public List<CompletedRequest> completedRequests(Cluster cluster) {
        return completedRequests(cluster, Set.of());
    }

    /** @param supplied the resources that the caller is about to supply, so that their maximum is not their default */
    public List<CompletedRequest> completedRequests(Cluster cluster, Set<String> supplied) {
        List<Destination> destinations = changesChunks ? Destination.of(queue, cluster) : List.of();
        try {
            return destinations.stream()
                    .map(destination -> CompletedRequest.of(
                            asked, destination, cluster.facts().resources(), supplied))
                    .toList();
        } catch (IllegalArgumentException _) {
            return List.of();
        }
    }
}
