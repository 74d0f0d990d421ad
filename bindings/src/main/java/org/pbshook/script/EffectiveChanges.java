package org.pbshook.script;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Variables;
import org.pbshook.model.Verdict;

/** The verdict and the assignments of a finished hook that take effect, by the server's rules. */
public record EffectiveChanges(Verdict verdict, List<Change> changes) {
    private static final Set<String> APPLIED_IN_POSTQUEUEJOB =
            Set.of("Hold_Types", "project", Variables.ATTRIBUTE, "Resource_List");
    private static final Set<String> ONLY_IF_RUN_REJECTED = Set.of("Execution_Time", "Hold_Types", "project", "depend");
    private static final Set<String> ONLY_IF_RUN_ACCEPTED = Set.of("Output_Path", "Error_Path", "create_resv_from_job");
    private static final Set<String> PLACEMENT_RESOURCES = Set.of("nodect", "select", "place");
    private static final Set<String> IGNORED_IN_PERIODIC = Set.of("name", "queue", "resources_assigned");

    public static EffectiveChanges of(
            Event event, String hook, Verdict verdict, List<Change> changes, ResourceTable resources) {
        EventType type = event.type();
        if (verdict instanceof Verdict.Accepted) {
            PbsObject job = event.objects().get("job");
            if (type == EventType.POSTQUEUEJOB
                    && job != null
                    && JobId.parse(job.name()).isArray()) {
                // The job stays queued, but the chain ends here.
                return refusal("PBS takes no changes to an array after it is queued, and runs no further hooks");
            }
            return type == EventType.RUNJOB
                    ? acceptedRun(hook, changes, resources)
                    : new EffectiveChanges(verdict, filter(changes, change -> takesEffect(type, change)));
        }
        boolean refusedRun = type == EventType.RUNJOB && verdict instanceof Verdict.Rejected;
        return new EffectiveChanges(
                verdict, filter(changes, change -> refusedRun && !ONLY_IF_RUN_ACCEPTED.contains(change.attribute())));
    }

    private static boolean takesEffect(EventType event, Change change) {
        return switch (event) {
            case MOVEJOB -> change.key().equals("queue");
            case POSTQUEUEJOB -> APPLIED_IN_POSTQUEUEJOB.contains(change.attribute());
            case PERIODIC -> !IGNORED_IN_PERIODIC.contains(change.attribute());
            default -> true;
        };
    }

    /** A hook that accepts a runjob event must not hold the job back, or move it from where the scheduler placed it. */
    private static EffectiveChanges acceptedRun(String hook, List<Change> changes, ResourceTable resources) {
        boolean vnodeChanged = changes.stream().anyMatch(change -> change.kind() == ObjectKind.VNODE);
        if (vnodeChanged || changes.stream().anyMatch(change -> ONLY_IF_RUN_REJECTED.contains(change.key()))) {
            return refusal(
                    "request rejected by filter hook '%s': cannot modify %s after runjob request has been accepted."
                            .formatted(hook, vnodeChanged ? "vnode" : "job"));
        }
        for (Change change : changes) {
            Optional<ResourceDef> hostLevel = resources.find(change.entry()).filter(ResourceDef::isHostLevel);
            boolean changesPlacement = PLACEMENT_RESOURCES.contains(change.entry()) || hostLevel.isPresent();
            if (changesPlacement && change.attribute().equals("Resource_List")) {
                return refusal("request rejected by filter hook: '%s' hook failed to set job's %s = %s (not allowed)"
                        .formatted(hook, change.key(), change.after()));
            }
        }
        return new EffectiveChanges(new Verdict.Accepted(), changes);
    }

    private static EffectiveChanges refusal(String message) {
        return new EffectiveChanges(new Verdict.Rejected(message), List.of());
    }

    private static List<Change> filter(List<Change> changes, Predicate<Change> keep) {
        List<Change> kept = new ArrayList<>(changes);
        kept.removeIf(keep.negate());
        return kept;
    }
}
