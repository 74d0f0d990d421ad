package org.pbshook.offline.sandbox.server;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.pbshook.chain.Decision;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Variables;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Refusal;

/** Applies what runjob and postqueuejob hooks changed to a job that the server already holds. */
final class HookChanges {
    /** Hooks may assign more in postqueuejob, but the server takes only these, and nothing for an array. */
    private static final Set<String> SETTABLE_IN_POSTQUEUEJOB =
            Set.of(AttributeNames.HOLD_TYPES, "project", AttributeNames.RESOURCE_LIST, Variables.ATTRIBUTE);

    private HookChanges() {}

    /** Changes the job and saves it. If the server cannot take the changes, it keeps the job as it was. */
    static void apply(Server server, Job job, Decision decision) {
        boolean afterQueueing = decision.event().type() == EventType.POSTQUEUEJOB;
        if (afterQueueing && job.isArray()) {
            return;
        }
        List<Change> changes = decision.changes().stream()
                .filter(change -> change.kind() == ObjectKind.JOB)
                .filter(change -> !afterQueueing || SETTABLE_IN_POSTQUEUEJOB.contains(change.attribute()))
                .toList();
        boolean discarded = afterQueueing && decision.refusal().isPresent();
        if (changes.isEmpty() && (decision.steps().isEmpty() || discarded)) {
            return;
        }
        JobRequestAttributes request = new JobRequestAttributes(server.site(), ObjectKind.JOB, Map.of());
        request.applyHookChanges(changes);
        try {
            change(server, job.copy(), request, decision);
        } catch (Refusal _) {
            return;
        }
        change(server, job, request, decision);
        server.save(job);
    }

    private static void change(Server server, Job job, JobRequestAttributes request, Decision decision) {
        boolean selectIsDefault = job.isDefault("select");
        request.storeIn(job, Server.Privilege.MANAGER, false);
        // After any hook, the server makes its own select again: from the totals now, and even over the hook's.
        if (selectIsDefault) {
            job.unset(AttributeNames.resource("select"));
        }
        Defaults.apply(server.site(), job, server.queueOf(job));
        if (request.isFromHook(AttributeNames.HOLD_TYPES) && Holds.isHeld(job)) {
            job.set(
                    AttributeNames.COMMENT,
                    "Job held by '%s' hook on %s\n"
                            .formatted(holdingHook(decision), TimeFormats.FULL.format(server.time())));
        }
        if (request.isFromHook(AttributeNames.HOLD_TYPES) || request.isFromHook(AttributeNames.EXECUTION_TIME)) {
            Holds.updateState(server, job);
        }
    }

    private static String holdingHook(Decision decision) {
        return decision.steps().reversed().stream()
                .filter(step -> !step.audited()
                        && step.outcome().changes().stream()
                                .anyMatch(change -> AttributeNames.HOLD_TYPES.equals(change.key())))
                .map(Decision.Step::hook)
                .findFirst()
                .orElse("");
    }
}
