package org.pbshook.offline.sandbox.server;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.Variables;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.site.Site;

/** The requests of qalter and qmove. */
public record Alteration(Server server) {
    private static final Set<String> ALTERABLE_WHILE_RUNNING = Set.of(
            AttributeNames.JOB_NAME,
            "Checkpoint",
            AttributeNames.ERROR_PATH,
            AttributeNames.EXECUTION_TIME,
            AttributeNames.HOLD_TYPES,
            "Mail_Points",
            "Mail_Users",
            AttributeNames.OUTPUT_PATH,
            "Priority",
            "Rerunable",
            "Shell_Path_List",
            AttributeNames.COMMENT,
            "run_count",
            "eligible_time",
            "topjob_ineligible",
            "release_nodes_on_stageout",
            "tolerate_node_failures",
            AttributeNames.MAX_SUBJOBS);
    private static final Set<String> RESOURCES_ALTERABLE_WHILE_RUNNING =
            Set.of("cput", "walltime", "soft_walltime", "min_walltime", "max_walltime");

    public void alter(Caller caller, String id, Map<String, String> written) {
        JobRequestAttributes request = new JobRequestAttributes(server.site(), ObjectKind.JOB, written);
        Optional<Job> current = server.jobs()
                .find(id)
                .or(() -> server.jobs().find(JobId.parse(id).array().toString()));
        request.applyHookChanges(
                server.raiseOrRefuse(EventType.MODIFYJOB, caller, request.alterationObjects(id, current)));
        apply(caller, server.openWhole(caller, id), request);
    }

    /** The daemon's request for a periodic hook, which raises no event. */
    void alterWithoutHooks(Job job, Change change) {
        JobRequestAttributes request = new JobRequestAttributes(server.site(), ObjectKind.JOB, Map.of());
        request.applyHookChanges(List.of(change));
        apply(Caller.of(Caller.ROOT, server.facts().host()), job, request);
    }

    private void apply(Caller caller, Job before, JobRequestAttributes request) {
        request.keys().forEach(key -> checkAlterable(before, request, key));
        Job job = before.copy();
        request.storeIn(job, server.privilegeOf(caller), false);
        boolean resourcesChanged = request.keys().stream().anyMatch(JobRequestAttributes::isResource);
        if (resourcesChanged) {
            checkResources(caller, before, job, request);
        }
        checkAttributes(caller, before, job, request);
        ResourceRules.checkNewValues(server.site(), job, request, false);
        if (resourcesChanged) {
            Defaults.applyAfterChange(server.site(), job, server.queueOf(job));
        } else {
            Defaults.apply(server.site(), job, server.queueOf(job));
        }
        if (request.keys().contains(AttributeNames.DEPEND) && !Site.isRouting(server.queueOf(job))) {
            new Dependencies(server).replace(before, job);
        } else {
            Holds.updateStateAndSave(server, job);
        }
    }

    private void checkAlterable(Job job, JobRequestAttributes request, String key) {
        Optional<ResourceDef> resource = request.resourceOf(key);
        if (JobRequestAttributes.isResource(key) && resource.isEmpty()) {
            throw PbsError.UNKNOWN_RESOURCE.forAttribute(key);
        }
        boolean alterable = resource.map(known -> RESOURCES_ALTERABLE_WHILE_RUNNING.contains(known.name()))
                .orElse(ALTERABLE_WHILE_RUNNING.contains(key));
        if (job.isInState("R") && !alterable) {
            throw PbsError.JOB_IS_RUNNING.forAttribute(key.startsWith(Variables.ATTRIBUTE) ? Variables.ATTRIBUTE : key);
        }
        if (resource.filter(ResourceDef::isHostLevel).isPresent()
                && !request.text(key).isEmpty()
                && job.requested("select").isPresent()) {
            throw PbsError.OUTSIDE_SELECT.forResource(resource.get().name());
        }
    }

    /** Limits apply only to ordinary users, and are checked before chunks get their defaults. */
    private void checkResources(Caller caller, Job before, Job job, JobRequestAttributes request) {
        if (request.keys().contains(AttributeNames.resource("select"))) {
            Defaults.setTotals(
                    server.site(),
                    job,
                    Defaults.parseSelect(job.resource("select").orElseThrow()));
        }
        if (server.privilegeOf(caller) != Server.Privilege.USER) {
            return;
        }
        if (job.isInState("R")) {
            job.resources().forEach((name, value) -> {
                if (before.resource(name)
                        .filter(old -> StoredValues.compare(server.site().typeOf(name), value, old) > 0)
                        .isPresent()) {
                    throw PbsError.UNAUTHORIZED.refusal();
                }
            });
        }
        ResourceRules.checkLimits(server.site(), job, server.queueOf(job));
        Quotas quotas = new Quotas(server);
        quotas.checkResources(job, job.queue(), Optional.of(before));
        quotas.checkResources(job, Jobs.WHOLE_SERVER, Optional.of(before));
    }

    private void checkAttributes(Caller caller, Job before, Job job, JobRequestAttributes request) {
        if (!request.isFromHook(AttributeNames.HOLD_TYPES)) {
            Holds.checkPrivilege(
                    server,
                    caller,
                    Holds.difference(before.text(AttributeNames.HOLD_TYPES), job.text(AttributeNames.HOLD_TYPES)));
        }
        if (!request.isFromHook("run_count")
                && job.number("run_count").orElse(0L)
                        < before.number("run_count").orElse(0L)) {
            server.requirePrivilege(caller, Server.Privilege.OPERATOR);
        }
        if (request.keys().contains("eligible_time") && !server.settings().isTrue("eligible_time_enable")) {
            throw PbsError.NO_ELIGIBLE_TIME.refusal();
        }
        Subjobs.checkConcurrency(job);
        JobIdentity.assign(server.site(), job, PbsError.BAD_USER, PbsError.BAD_GROUP);
    }

    public void move(Caller caller, String id, String destination) {
        JobRequestAttributes request =
                new JobRequestAttributes(server.site(), ObjectKind.JOB, Map.of(AttributeNames.QUEUE, destination));
        Map<String, PbsObject> objects = new HashMap<>();
        server.jobs().find(id).ifPresent(job -> {
            objects.put("job", request.asSeenByHooks(id, job.snapshot().attributes()));
            server.find(ObjectKind.QUEUE, job.queue()).ifPresent(queue -> objects.put("src_queue", queue));
        });
        request.applyHookChanges(server.raiseOrRefuse(EventType.MOVEJOB, caller, objects));

        Job job = server.openWhole(caller, id);
        if (!job.isInState("QHW")) {
            throw PbsError.BAD_STATE.refusal();
        }
        Queues queues = new Queues(server);
        if (queues.isRemote(request.text(AttributeNames.QUEUE))) {
            throw new Refusal("the sandbox has no other server to move a job to");
        }
        boolean byManager = server.privilegeOf(caller) == Server.Privilege.MANAGER;
        queues.enter(queues.admit(
                job,
                request.text(AttributeNames.QUEUE),
                byManager ? Queues.Arrival.BY_MANAGER : Queues.Arrival.BY_USER));
    }
}
