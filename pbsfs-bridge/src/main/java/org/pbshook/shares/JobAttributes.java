package org.pbshook.shares;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pbshook.model.Durations;
import org.pbshook.model.Event;
import org.pbshook.model.JobId;
import org.pbshook.model.Owner;
import org.pbshook.model.PbsObject;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;

/** Reads jobs as the policies on limits need them. */
public final class JobAttributes {
    public static final String RESOURCES = "Resource_List";

    /** All that those policies read of a listed job. */
    public static final List<String> ATTRIBUTES =
            List.of("job_state", "substate", "queue", "euser", "Job_Owner", RESOURCES, "schedselect", "resources_used");

    private static final Set<String> SUSPENDED = Set.of("43", "45");
    private static final Set<String> STARTED = Set.of("R", "E", "S", "U");
    private static final Set<String> NOT_STARTED = Set.of("Q", "H", "W", "B");

    private JobAttributes() {}

    /** The job of an event whose type has one, before any hook has changed it. */
    public static PbsObject jobOf(Event event) {
        return requireNonNull(event.objects().get("job"));
    }

    /** The letter that {@code qstat} shows. To a hook, a suspended job differs from a running one only in substate. */
    public static String state(PbsObject job) {
        String state =
                StateCodes.toWord(ValueType.JOB_STATE, job.get("job_state").orElse(""));
        return state.equals("R") && SUSPENDED.contains(job.get("substate").orElse("")) ? "S" : state;
    }

    /** Whom the job runs as, and so whom PBS's limits count it for. */
    static String user(PbsObject job) {
        return job.get("euser").orElseGet(() -> Owner.of(job).user());
    }

    /** Whether the server lets any of the job's resources change: a job or array that waits, but never a subjob. */
    public static boolean isAlterable(PbsObject job) {
        return NOT_STARTED.contains(state(job)) && !JobId.parse(job.name()).isSubjob();
    }

    /** Whether a run of the job has started and is not over. An array runs nothing itself. */
    public static boolean hasStarted(PbsObject job) {
        return STARTED.contains(state(job)) && !JobId.parse(job.name()).isArray();
    }

    /** The most seconds that a job which has not started can be given; empty for no limit. */
    public static Optional<Long> longestWalltime(Map<String, String> resources) {
        return Optional.ofNullable(resources.get(resources.containsKey("min_walltime") ? "max_walltime" : "walltime"))
                .map(Durations::parse);
    }

    /** The walltime of a job that is starting or running, which a shrink-to-fit job has been given by then. */
    public static Optional<Long> walltime(PbsObject job) {
        return job.get(RESOURCES + ".walltime").map(Durations::parse);
    }
}
