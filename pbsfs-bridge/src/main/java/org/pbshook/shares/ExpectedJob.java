package org.pbshook.shares;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.chunks.CompletedRequest;
import org.pbshook.chunks.Destination;
import org.pbshook.chunks.JobRequest;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.PbsObject;

/**
 * A job as the server will hold it in one queue after a queuejob or modifyjob event.
 *
 * @param walltime the most seconds that the job can be given; empty for no limit
 */
public record ExpectedJob(CompletedRequest request, Optional<Long> walltime) {
    /** One expected job for each queue that the job may end up in. None if the server is going to refuse it. */
    public static List<ExpectedJob> of(Event event, List<Change> earlier, Cluster cluster) {
        JobRequest asked = JobRequest.of(event, earlier);
        Map<String, String> resources = new HashMap<>();
        PbsObject old = event.objects().get("job_o");
        Stream.ofNullable(old).forEach(job -> resources.putAll(job.entries(JobAttributes.RESOURCES)));
        resources.putAll(JobAttributes.jobOf(event).with(earlier).entries(JobAttributes.RESOURCES));
        resources.values().removeIf(String::isEmpty);
        JobRequest shaped = asked.changesChunks() ? asked : new JobRequest(asked.queue(), resources, true);
        return shaped.completedRequests(cluster).stream()
                .map(request -> new ExpectedJob(request, walltime(resources, request.destination())))
                .toList();
    }

    BigInteger ncpus() {
        return request.chunks().stream()
                .map(chunk -> BigInteger.valueOf(chunk.count()).multiply(BigInteger.valueOf(chunk.ncpus())))
                .reduce(BigInteger.ZERO, BigInteger::add);
    }

    private static Optional<Long> walltime(Map<String, String> asked, Destination destination) {
        Map<String, String> resources = destination.defaults().jobWide();
        resources.putAll(asked);
        destination
                .setting("resources_max.walltime")
                .ifPresent(maximum -> resources.putIfAbsent("max_walltime", maximum));
        return JobAttributes.longestWalltime(resources);
    }
}
