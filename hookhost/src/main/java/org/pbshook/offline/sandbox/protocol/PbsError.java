package org.pbshook.offline.sandbox.protocol;

import java.util.function.Supplier;

/** PBS's errors, in its exact words. Some end in a space. */
public enum PbsError {
    UNKNOWN_JOB("Unknown Job Id"),
    UNKNOWN_ATTRIBUTE("Undefined attribute ", 15002),
    READ_ONLY("Cannot set attribute, read only or insufficient permission "),
    INVALID_REQUEST("Invalid request"),
    UNAUTHORIZED("Unauthorized Request ", 15007),
    BAD_HOST("Access from host not allowed, or unknown host"),
    BAD_VALUE("Illegal attribute or resource value", 15014),
    JOB_IS_RUNNING("Cannot modify attribute while job running "),
    BAD_STATE("Request invalid for state of job"),
    UNKNOWN_QUEUE("Unknown queue", 15018),
    QUEUE_DISABLED("Queue is not enabled"),
    ROUTE_ONLY("Access to queue is denied"),
    BAD_USER("Bad UID for job execution"),
    BAD_GROUP("Bad GID for job execution"),
    TOO_MANY_HOPS("Job routing over too many hops"),
    QUEUE_EXISTS("Queue already exists", 15025),
    BUSY("Cannot delete busy object", 15027),
    INCOMPLETE_QUEUE("Cannot enable queue, incomplete definition", 15030),
    UNSUPPORTED("No support for requested service"),
    UNKNOWN_RESOURCE("Unknown resource", 15035),
    OVER_LIMIT("Job violates queue and/or server resource limits"),
    NO_DEFAULT_QUEUE("No default queue specified"),
    NOT_RERUNNABLE("job is not rerunnable"),
    NO_ROUTE("Job rejected by all possible destinations"),
    QUEUE_FULL("Maximum number of jobs already in queue"),
    DUPLICATE("Duplicate entry in list ", 15055),
    UNKNOWN_NODE("Unknown node ", 15062),
    NODE_EXISTS("Node name already exists", 15066),
    BAD_NODES("node(s) specification error"),
    NOT_TEXT("Resource is not of type string or array_of_strings"),
    ARRAY_TOO_LARGE("Array job exceeds server or queue size limit"),
    NOT_AN_ARRAY("Attribute has to be set on an array job"),
    NOT_IN_SELECT("Resource invalid in \"select\" specification"),
    OUTSIDE_SELECT("\"-lresource=\" cannot be used with \"select\" or \"place\", resource is"),
    NODES_WITH_SELECT("Cannot be used with select or place"),
    PLACE_WITHOUT_SELECT("Cannot have \"place\" without \"select\""),
    REPEATED_IN_CHUNK("duplicated resource within a section of a select specification, resource is"),
    MIXED_AOE("Invalid provisioning request in chunk(s)"),
    FINISHED("Job has finished"),
    NO_ELIGIBLE_TIME("Cannot set attribute when eligible_time_enable is OFF"),
    MAX_WITHOUT_MIN("Cannot have \"max_walltime\" without \"min_walltime\""),
    MIN_ABOVE_MAX("\"min_walltime\" can not be greater than \"max_walltime\""),
    SHRINKING_ARRAY("\"min_walltime\" and \"max_walltime\" are not valid resources for a job array"),
    SHRINKING_RESV("\"min_walltime\" and \"max_walltime\" are not valid resources for a reservation"),
    SHRINKING_SOFT("soft_walltime is not supported with Shrink to Fit jobs"),
    UNKNOWN_RESV("Unknown Reservation Id"),
    BAD_TIMES("Bad time specification(s)"),
    BAD_RESV_USER("Bad effective UID for reservation"),
    BAD_RESV_GROUP("Bad effective GID for reservation"),
    RESV_HOST_DENIED("Host machine not authorized to submit reservations"),
    RESV_GROUP_DENIED("Requestor's group not authorized to submit reservations"),
    RESV_USER_DENIED("Requestor not authorized to make reservations"),
    ENDLESS_RECURRENCE("Undefined iCalendar syntax. A valid COUNT or UNTIL is required"),
    /** A command refuses an option by itself, and names it. */
    BAD_OPTION(""),
    /** Each limit of the {@code max_queued} family has its own message. */
    QUOTA("");

    private final String text;
    private final int code;

    PbsError(String text) {
        this(text, 0);
    }

    PbsError(String text, int code) {
        this.text = text;
        this.code = code;
    }

    /** The number, for those errors that a management hook can see. */
    public int code() {
        return code;
    }

    public Refusal refusal() {
        return withMessage(text);
    }

    /** A refusal that names the attribute at fault. */
    public Refusal forAttribute(String key) {
        return withMessage(text + " " + key);
    }

    /** A refusal that names the resource at fault. */
    public Refusal forResource(String resource) {
        return withMessage(text + ": " + resource);
    }

    public Refusal withMessage(String message) {
        return new Refusal(this, message);
    }

    /** What a parser returns. Refuses the request with this error if the parser finds its text invalid. */
    public <T> T ifInvalid(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException _) {
            throw refusal();
        }
    }
}
