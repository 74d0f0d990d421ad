package org.pbshook.pbs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/**
 * Lists the jobs that a hook sees. A hook sees a subjob once the server has tried to run it. A status request also
 * makes up an answer for every other subjob, which lacks {@code array_id}.
 */
final class JobListing {
    private static final String ARRAY_ID = "array_id";
    private static final String INDICES = "array_indices_submitted";
    private static final int IDS_PER_REQUEST = 1000;

    private final Requests requests;
    private @Nullable ServerState cachedState;

    /** Status requests for which an unknown name is no error. */
    @FunctionalInterface
    interface Requests {
        void scan(ObjectKind kind, String name, String extend, List<String> attributes, Consumer<PbsObject> each);
    }

    private record ServerState(boolean keepsHistory, long jobs) {}

    JobListing(Requests requests) {
        this.requests = requests;
    }

    /** @param attributes empty for all */
    void scanNamed(List<String> ids, List<String> attributes, Consumer<PbsObject> each) {
        for (int from = 0; from < ids.size(); from += IDS_PER_REQUEST) {
            String list = String.join(",", ids.subList(from, Math.min(from + IDS_PER_REQUEST, ids.size())));
            scan(list, true, including(attributes, ARRAY_ID), job -> {
                if (!JobId.parse(job.name()).isSubjob() || job.get(ARRAY_ID).isPresent()) {
                    each.accept(job);
                }
            });
        }
    }

    /** One job with all its attributes. A subjob that has not been tried has its array's. */
    void scanOne(String id, Consumer<PbsObject> each) {
        scan(id, true, List.of(), each);
    }

    /** Lists all jobs but the subjobs in one request, and so without the finished jobs. */
    void scanWithoutSubjobs(List<String> attributes, Consumer<PbsObject> each) {
        scan("", false, attributes, each);
    }

    /**
     * Subjobs come after all other jobs.
     *
     * @param queue empty for all
     */
    void scanAll(String queue, boolean withHistory, List<String> attributes, Consumer<PbsObject> each) {
        ServerState before = cachedState();
        List<String> ranges = new ArrayList<>();
        AtomicLong listed = new AtomicLong();
        scan(queue, withHistory, including(attributes, INDICES), job -> {
            listed.incrementAndGet();
            job.get(INDICES)
                    .ifPresent(indices -> ranges.add(
                            JobId.parse(job.name()).withIndex(indices).toString()));
            each.accept(job);
        });
        // Going through an array costs the server time for each index, so stop when no job can be missing.
        boolean countHolds = !ranges.isEmpty() && askServerState().equals(before);
        for (String range : ranges) {
            if (countHolds && listed.get() == before.jobs()) {
                return;
            }
            List<String> subjobs = new ArrayList<>();
            scanNamed(List.of(range), List.of(ARRAY_ID), subjob -> subjobs.add(subjob.name()));
            scanNamed(subjobs, attributes, each);
            listed.addAndGet(subjobs.size());
        }
    }

    private void scan(String name, boolean withHistory, List<String> attributes, Consumer<PbsObject> each) {
        requests.scan(ObjectKind.JOB, name, withHistory && cachedState().keepsHistory() ? "x" : "", attributes, each);
    }

    /** Asking for history that the server does not keep would put an error into its log. */
    private ServerState cachedState() {
        if (cachedState == null) {
            cachedState = askServerState();
        }
        return cachedState;
    }

    private ServerState askServerState() {
        Map<String, String> server = new HashMap<>();
        List<String> attributes = List.of("job_history_enable", "total_jobs");
        requests.scan(ObjectKind.SERVER, "", "", attributes, found -> server.putAll(found.attributes()));
        return new ServerState(
                Boolean.parseBoolean(server.get("job_history_enable")),
                Long.parseLong(server.getOrDefault("total_jobs", "0")));
    }

    private static List<String> including(List<String> attributes, String needed) {
        return attributes.isEmpty() || attributes.contains(needed)
                ? attributes
                : Stream.concat(attributes.stream(), Stream.of(needed)).toList();
    }
}
