package org.pbshook.shares;

import org.pbshook.model.Codes;
import org.pbshook.model.Owner;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ValueType;

/** Reads the attributes of jobs that have more than one spelling. */
final class Jobs {
    private Jobs() {}

    /** The letter that {@code qstat} shows. */
    static String state(PbsObject job) {
        return Codes.toWord(ValueType.JOB_STATE, job.get("job_state").orElse(""));
    }

    /** Whom the job runs as, and so whom PBS's limits count it for. */
    static String user(PbsObject job) {
        return job.get("euser")
                .orElseGet(() -> Owner.parse(job.get("Job_Owner").orElse("")).user());
    }
}
