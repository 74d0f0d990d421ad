package org.pbshook.offline.sandbox.server;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.pbshook.model.ArrayIndices;
import org.pbshook.model.JobId;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.StoredValues;

/** Job arrays. A subjob becomes a job of its own only when it is about to run. */
final class Subjobs {
    static final String INDEX_TAG = "^array_index^";

    private static final String REMAINING = "array_indices_remaining";
    private static final String STATE_COUNT = "array_state_count";
    private static final long DEFAULT_MAX_SIZE = 10_000;
    private static final Pattern SINGLE_INDEX = Pattern.compile("[0-9]{1,18}");

    private Subjobs() {}

    /** Makes a new job an array, if it asks to be one. */
    static void prepare(Server server, Job job) {
        checkConcurrency(job);
        if (job.isArray()) {
            ArrayIndices indices = submitted(job);
            if (indices.size() > server.settings().number("max_array_size").orElse(DEFAULT_MAX_SIZE)) {
                throw PbsError.ARRAY_TOO_LARGE.refusal();
            }
            job.set("array", StoredValues.booleanText(true));
            setStateCounts(job, indices, List.of());
        }
    }

    static void checkConcurrency(Job job) {
        if (job.has(AttributeNames.MAX_SUBJOBS) && !job.isArray()) {
            throw PbsError.NOT_AN_ARRAY.refusal();
        }
    }

    static ArrayIndices submitted(Job array) {
        return ArrayIndices.parse(array.text(AttributeNames.ARRAY_INDICES));
    }

    /** The subjobs that are not jobs of their own yet. */
    static ArrayIndices remaining(Job array) {
        return ArrayIndices.parse(array.text(REMAINING));
    }

    /** A subjob that has not left its array yet. */
    static Optional<Job> findWaiting(Server server, String id) {
        JobId jobId = JobId.parse(id);
        Optional<Long> index =
                jobId.index().filter(SINGLE_INDEX.asMatchPredicate()).map(Long::valueOf);
        if (index.isEmpty()) {
            return Optional.empty();
        }

        return server.jobs()
                .find(jobId.array().toString())
                .filter(array -> !array.isHistory() && remaining(array).contains(index.get()))
                .map(array -> {
                    Job subjob = array.copyAs(id);
                    subjob.unset(
                            "array",
                            AttributeNames.ARRAY_INDICES,
                            REMAINING,
                            STATE_COUNT,
                            AttributeNames.MAX_SUBJOBS,
                            AttributeNames.HOLD_TYPES,
                            AttributeNames.DEPEND,
                            AttributeNames.COMMENT);
                    subjob.unset("Checkpoint", "Submit_arguments", "stime", "Exit_status", "Stageout_status");
                    subjob.set("array_id", array.id());
                    subjob.set("array_index", index.get());

                    if (array.isInState("B")) {
                        subjob.setState("Q", "QUEUED");
                    }
                    return subjob;
                });
    }

    /** Makes a waiting subjob a job of its own. */
    static void detach(Server server, Job subjob) {
        new Queues(server).saveAndRaisePostqueuejob(subjob);
        for (String path : List.of(AttributeNames.OUTPUT_PATH, AttributeNames.ERROR_PATH)) {
            subjob.set(path, subjob.text(path).replace(INDEX_TAG, subjob.text("array_index")));
        }
        server.save(subjob);
        updateArray(server, subjob);
    }

    /** The subjobs that are jobs of their own, and not finished. */
    static List<Job> unfinished(Server server, String arrayId) {
        return server.jobs().stream()
                .filter(job -> !job.isHistory() && arrayId.equals(job.text("array_id")))
                .toList();
    }

    /** Brings an array up to date with one of its subjobs, and returns it. */
    static Job updateArray(Server server, Job subjob) {
        Job array = server.jobs().find(subjob.text("array_id")).orElseThrow().copy();
        if (subjob.isInState("R") && !array.has("stime")) {
            array.set("stime", server.now());
            array.set(AttributeNames.COMMENT, "Job Array Began at " + TimeFormats.BRIEF.format(server.time()));
            Holds.updateState(server, array);
        }
        setStateCounts(
                array,
                remaining(array).without(Long.parseLong(subjob.text("array_index"))),
                unfinished(server, array.id()));
        server.save(array);
        return array;
    }

    static void setStateCounts(Job array, ArrayIndices remaining, List<Job> unfinished) {
        long running = unfinished.stream().filter(job -> job.isInState("R")).count();
        long queued = remaining.size() + unfinished.size() - running;
        array.set(REMAINING, remaining);
        array.set(
                STATE_COUNT,
                "Queued:%d Running:%d Exiting:0 Expired:%d"
                        .formatted(queued, running, submitted(array).size() - queued - running));
    }
}
