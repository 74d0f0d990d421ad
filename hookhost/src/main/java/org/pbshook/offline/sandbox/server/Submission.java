package org.pbshook.offline.sandbox.server;

import java.util.Map;
import org.pbshook.model.Durations;
import org.pbshook.model.EventType;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Select;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.site.Site;

/** qsub's request. */
public record Submission(Server server) {
    private static final String DEFAULT_PROJECT = "_pbs_project_default";

    /** Returns the new job's id. */
    public String submit(Caller caller, Map<String, String> written) {
        JobRequestAttributes request = new JobRequestAttributes(server.site(), ObjectKind.JOB, written);
        Queues queues = new Queues(server);
        if (queues.isRemote(request.text(AttributeNames.QUEUE))) {
            throw new Refusal("cannot connect to server " + TextParts.after(request.text(AttributeNames.QUEUE), '@')
                    + ": the sandbox is " + server.name());
        }
        refuseRestrictedChunks(request.text(AttributeNames.resource("select")));
        request.applyHookChanges(
                server.raiseOrRefuse(EventType.QUEUEJOB, caller, Map.of("job", request.asSeenByHooks("", Map.of()))));

        long number = server.nextSequence();
        String queue = queueFor(request.remove(AttributeNames.QUEUE));
        JobId id = JobId.parse(number + "." + server.name());
        boolean isArray = !request.text(AttributeNames.ARRAY_INDICES).isEmpty();
        Job job = new Job((isArray ? id.withIndex("") : id).toString(), caller);
        if (Site.isRouting(server.site().queue(queue).orElseThrow()) && request.dropUnknownResources()) {
            job.markUnknownResources();
        }
        // Even a manager submits as a user.
        request.storeIn(job, Server.Privilege.USER, true);
        ResourceRules.checkNewValues(server.site(), job, request, true);
        Subjobs.prepare(server, job);
        ResourceRules.checkSelectOrJobWide(server.site(), job);
        setServerAttributes(job, queue);
        completePath(job, AttributeNames.OUTPUT_PATH, ".o" + number);
        completePath(job, AttributeNames.ERROR_PATH, ".e" + number);
        JobIdentity.assign(server.site(), job, PbsError.BAD_USER, PbsError.BAD_GROUP);

        queues.enter(queues.admit(job, queue, Queues.Arrival.BY_USER));
        try {
            server.router().routeOneHop(job.id());
        } catch (Refusal refusal) {
            server.jobs().remove(job.id());
            throw refusal;
        }
        return job.id();
    }

    private void refuseRestrictedChunks(String select) {
        if (select.isEmpty()) {
            return;
        }
        for (Select.Chunk chunk : Defaults.parseSelect(select).chunks()) {
            for (Map.Entry<String, String> resource : chunk.resources()) {
                if (server.site()
                        .resources()
                        .findIgnoringCase(resource.getKey())
                        .filter(JobRequestAttributes::isRestricted)
                        .isPresent()) {
                    throw PbsError.NOT_IN_SELECT.forResource(resource.getKey());
                }
            }
        }
    }

    private String queueFor(String destination) {
        String named = TextParts.before(destination, '@');
        String queue = named.isEmpty() ? server.settings().text("default_queue") : named;
        if (server.site().queue(queue).isEmpty()) {
            throw (named.isEmpty() ? PbsError.NO_DEFAULT_QUEUE : PbsError.UNKNOWN_QUEUE).refusal();
        }
        return queue;
    }

    private void setServerAttributes(Job job, String queue) {
        Caller owner = job.owner();
        job.setIfAbsent(AttributeNames.JOB_NAME, "none");
        job.setIfAbsent("project", DEFAULT_PROJECT);
        job.set("Job_Owner", owner.address());
        job.set("Submit_Host", owner.host());
        job.set("server", server.name());
        job.set("ctime", server.now());
        job.set("hop_count", 1);
        job.setIfAbsent("eligible_time", Durations.format(0));
        job.set("sample_starttime", server.now());
        job.set(AttributeNames.variable("PBS_O_QUEUE"), queue);
        job.set(AttributeNames.variable("PBS_O_HOST"), owner.host());
        if (job.has("interactive")) {
            if (job.isArray()) {
                throw PbsError.UNSUPPORTED.refusal();
            }
            job.set("Rerunable", StoredValues.booleanText(false));
        }
    }

    private static void completePath(Job job, String key, String suffix) {
        String name = job.text(AttributeNames.JOB_NAME);
        String file =
                name.substring(name.lastIndexOf('/') + 1) + suffix + (job.isArray() ? "." + Subjobs.INDEX_TAG : "");
        if (!job.has(key)) {
            String directory =
                    job.variable("PBS_O_WORKDIR").map(path -> path + "/").orElse("");
            job.set(key, job.owner().host() + ":" + directory + file);
        } else if (job.text(key).endsWith(":")) {
            job.set(key, job.text(key) + file);
        }
    }
}
