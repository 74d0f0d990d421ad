package org.pbshook.worker.cache;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.Constants;
import org.pbshook.model.PbsObject;

/** What a cached job's state says about how it can change. */
final class JobStates {
    /** A job stays in these substates until something is logged. The others are steps of starting, ending or moving. */
    private static final Set<String> STABLE_SUBSTATES = codes(
            "JOB_SUBSTATE_",
            "QUEUED PRESTAGEIN STAGECMP STAGEFAIL HELD SYNCHOLD DEPNHOLD WAITING RUNNING BEGUN EXPIRED TERMINATED"
                    + " FINISHED FAILED MOVED SUSPEND SCHSUSP");

    private static final Set<String> PENDING = codes("JOB_STATE_", "QUEUED HELD WAITING");
    private static final Set<String> ENDED = codes("JOB_STATE_", "FINISHED MOVED EXPIRED");
    private static final String RUNNING = code("JOB_STATE_RUNNING");
    private static final String EXPIRED = code("JOB_STATE_EXPIRED");
    private static final String MOVED = code("JOB_SUBSTATE_MOVED");

    private JobStates() {}

    static String of(PbsObject job) {
        return job.get("job_state").orElse("");
    }

    static boolean isPending(PbsObject job) {
        return PENDING.contains(of(job));
    }

    static boolean isRunning(PbsObject job) {
        return of(job).equals(RUNNING);
    }

    static boolean hasEnded(PbsObject job) {
        return ENDED.contains(of(job));
    }

    /** A subjob that has ended while its array has not. */
    static boolean isExpired(PbsObject job) {
        return of(job).equals(EXPIRED);
    }

    /** Whether the job has moved to another server, and has not finished there. */
    static boolean isOnOtherServer(PbsObject job) {
        return job.get("substate").orElse("").equals(MOVED);
    }

    /** Whether the job is on its way to another state, which it will reach without a line in the log. */
    static boolean isChanging(PbsObject job) {
        return !STABLE_SUBSTATES.contains(job.get("substate").orElse(""))
                || (isRunning(job) && job.get("stime").isEmpty());
    }

    static String code(String constant) {
        return Integer.toString(Constants.get(constant));
    }

    private static Set<String> codes(String prefix, String names) {
        return Stream.of(names.split(" ")).map(name -> code(prefix + name)).collect(Collectors.toUnmodifiableSet());
    }
}
