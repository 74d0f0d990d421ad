package org.pbshook.script;
import org.pbshook.model.JobId;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Variables;
import org.pbshook.model.Verdict;

/** What the server makes of a finished hook: the verdict that stands, and the assignments that count. */
record EffectiveChanges(Verdict verdict, List<Change> changes) {
    private static final Set<String> KEPT_AFTER_QUEUEING =
            Set.of("Hold_Types", "project", Variables.ATTRIBUTE, "Resource_List");
    private static final Set<String> ONLY_WHEN_NOT_RUNNING =
            Set.of("Execution_Time", "Hold_Types", "project", "depend");
    private static final Set<String> ONLY_WHEN_RUNNING = Set.of("Output_Path", "Error_Path", "create_resv_from_job");
    private static final Set<String> PLACEMENT = Set.of("nodect", "select", "place");
    private static final Set<String> NOT_FROM_PERIODIC = Set.of("name", "queue", "resources_assigned");

    static EffectiveChanges of(
            Event occasion, String hook, Verdict verdict, List<Change> changes, ResourceTable resources) {
        EventType event = occasion.type();
        if (verdict instanceof Verdict.Accepted) {
            PbsObject job = occasion.objects().get("job");
            if (event == EventType.POSTQUEUEJOB && job != null && JobId.parse(job.name()).isArray()) {
                // The job stays queued, but the chain ends here.
                return refusal("PBS takes no changes to an array after it is queued, and runs no further hooks");
            }
            return event == EventType.RUNJOB
                    ? acceptedRun(hook, changes, resources)
                    : new EffectiveChanges(verdict, those(changes, change -> counts(event, change)));
        }
        boolean refusedRun = event == EventType.RUNJOB && verdict instanceof Verdict.Rejected;
        return new EffectiveChanges(
                verdict, those(changes, change -> refusedRun && !ONLY_WHEN_RUNNING.contains(change.attribute())));
    }

    private static boolean counts(EventType event, Change change) {
        return switch (event) {
            case MOVEJOB -> change.key().equals("queue");
            case POSTQUEUEJOB -> KEPT_AFTER_QUEUEING.contains(change.attribute());
            case PERIODIC -> !NOT_FROM_PERIODIC.contains(change.attribute());
            default -> true;
        };
    }

    /** A job that is let run must not be held back, or moved from where the scheduler placed it. */
    private static EffectiveChanges acceptedRun(String hook, List<Change> changes, ResourceTable resources) {
        boolean vnodeChanged = changes.stream().anyMatch(change -> change.kind() == ObjectKind.VNODE);
        if (vnodeChanged || changes.stream().anyMatch(change -> ONLY_WHEN_NOT_RUNNING.contains(change.key()))) {
            return refusal(
                    "request rejected by filter hook '%s': cannot modify %s after runjob request has been accepted."
                            .formatted(hook, vnodeChanged ? "vnode" : "job"));
        }
        for (Change change : changes) {
            boolean places = PLACEMENT.contains(change.entry())
                    || resources
                            .find(change.entry())
                            .filter(ResourceDef::isHostLevel)
                            .isPresent();
            if (places && change.attribute().equals("Resource_List")) {
                return refusal("request rejected by filter hook: '%s' hook failed to set job's %s = %s (not allowed)"
                        .formatted(hook, change.key(), change.after()));
            }
        }
        return new EffectiveChanges(new Verdict.Accepted(), changes);
    }

    private static EffectiveChanges refusal(String message) {
        return new EffectiveChanges(new Verdict.Rejected(message), List.of());
    }

    private static List<Change> those(List<Change> changes, Predicate<Change> counts) {
        return changes.stream().filter(counts).toList();
    }
}
