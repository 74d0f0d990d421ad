package org.pbshook.shares;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a policy that the scheduler enforces wants done about one event of a job.
 *
 * @param refusal why the event must be refused
 * @param resources what to set in {@code Resource_List}; empty text unsets
 * @param review whether the policy's periodic part should look at the job once the server has it
 */
public record JobPlan(@Nullable String refusal, Map<String, Object> resources, boolean review) {
    public static final JobPlan NOTHING = new JobPlan(null, Map.of(), false);
    public static final JobPlan REVIEW = new JobPlan(null, Map.of(), true);

    public static JobPlan refused(String reason) {
        return new JobPlan(reason, Map.of(), true);
    }
}
