package org.pbshook.offline.sandbox.server;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.chain.Decision;
import org.pbshook.model.ArrayIndices;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ResourceDef;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.site.Site;

/** A job's start and its end: qrun, qrerun, qdel, and the report that a MoM would send. */
public record Execution(Server server) {
    private static final int HOOK_ERROR = 15136;
    private static final int EXIT_RERUN = -11;
    private static final int EXIT_TERMINATED = 271;
    private static final int EXIT_KILLED = 265;
    private static final long DEFAULT_KILL_DELAY = 10;
    private static final String EXIT_STATUS = "Exit_status";
    private static final String USED = "resources_used";

    /** @param vnodes as for {@code qrun -H}; empty to take the first that fit */
    public void run(Caller caller, String id, Optional<String> vnodes) {
        server.requirePrivilege(caller, Server.Privilege.OPERATOR);
        Job job = server.open(caller, id);
        if (job.isArray() || Site.isRouting(server.queueOf(job))) {
            throw PbsError.INVALID_REQUEST.refusal();
        }
        if (job.isInState("R") || (vnodes.isEmpty() && !job.isInState("Q"))) {
            throw PbsError.BAD_STATE.refusal();
        }
        String named = vnodes.or(() -> new Placement(server).find(job))
                .orElseThrow(
                        () -> new Refusal("Not Running: no free vnodes fit " + job.text(AttributeNames.SCHEDSELECT)));
        if (job.isSubjob() && server.jobs().find(id).isEmpty()) {
            Subjobs.detach(server, job);
        }
        Job offered = job.copy();
        offered.set(AttributeNames.EXEC_VNODE, named);
        String requestor = vnodes.isPresent() ? caller.user() : Event.SCHEDULER;
        Decision decision =
                server.raise(Event.of(EventType.RUNJOB, requestor, caller.host(), Map.of("job", offered.snapshot())));
        HookChanges.apply(server, job, decision);
        ManagerRequests.applyVnodeChanges(server, decision);
        if (decision.refusal().isPresent() && vnodes.isPresent()) {
            throw new Refusal(decision.refusal().get());
        }
        // Without -H, the scheduler asks for the run. It words the refusal, and leaves a comment.
        if (decision.refusal().isPresent()) {
            job.set(
                    AttributeNames.COMMENT,
                    "Not Running: PBS Error: " + decision.refusal().get());
            server.save(job);
            throw new Refusal(
                    "Failed to run: %s (%d)".formatted(decision.refusal().get(), HOOK_ERROR));
        }
        start(job, new Placement(server).completeExecVnode(job, named));
    }

    private void start(Job job, String vnodes) {
        job.set(AttributeNames.EXEC_VNODE, vnodes);
        new Placement(server).assignVnodes(job);
        job.setState("R", "RUNNING");
        job.unset(EXIT_STATUS);
        job.set("stime", server.now());
        job.set("hashname", job.id());
        job.set("jobdir", job.variable("PBS_O_HOME").orElse("/"));
        job.set("job_kill_delay", server.queueOf(job).number("kill_delay").orElse(DEFAULT_KILL_DELAY));
        job.set(
                AttributeNames.COMMENT,
                "Job run at %s on %s".formatted(TimeFormats.BRIEF.format(server.time()), vnodes));
        for (String counter : List.of("run_count", "run_version")) {
            job.set(counter, job.number(counter).orElse(0L) + 1);
        }
        server.save(job);
        new Dependencies(server).onStart(job.isSubjob() ? Subjobs.updateArray(server, job) : job);
    }

    /** @param used {@code resources_used} by resource. The walltime defaults to the time since the start. */
    public void end(Caller caller, String id, int exitStatus, Map<String, String> used) {
        finish(openRunning(caller, id), exitStatus, used, Optional.empty());
    }

    public void rerun(Caller caller, String id) {
        server.requirePrivilege(caller, Server.Privilege.OPERATOR);
        Job job = openRunning(caller, id);
        if (!job.attributes().isTrue("Rerunable")) {
            throw PbsError.NOT_RERUNNABLE.refusal();
        }
        recordExit(job, EXIT_RERUN, "RERUN3");
        job.unset("exec_host", "exec_host2", AttributeNames.EXEC_VNODE, "stime", "jobdir");
        Holds.updateStateAndSave(server, job);
        if (job.isSubjob()) {
            Subjobs.updateArray(server, job);
        }
    }

    /** @param deleteHistory whether to drop the job's history too */
    public void delete(Caller caller, String id, boolean force, boolean deleteHistory) {
        Optional<Job> finished = server.jobs().find(id).filter(job -> deleteHistory && job.isHistory());
        if (finished.isPresent()) {
            server.requireOwnerOrOperator(caller, finished.get());
        } else {
            terminate(caller, server.open(caller, id), force);
        }
        if (deleteHistory) {
            server.jobs().remove(id);
        }
    }

    private void terminate(Caller caller, Job job, boolean force) {
        if (job.isInState("R")) {
            finish(job, force ? EXIT_KILLED : EXIT_TERMINATED, Map.of(), Optional.of(caller));
        } else if (job.isArray()) {
            List<Job> live = Subjobs.unfinished(server, job.id());
            Subjobs.setStateCounts(job, ArrayIndices.parse(""), live);
            server.save(job);
            live.forEach(subjob -> terminate(caller, subjob.copy(), force));
            if (live.isEmpty()) {
                closeArray(job, true);
            }
        } else {
            server.retire(job, "TERMINATED");
            closeSubjob(job, true);
        }
    }

    private Job openRunning(Caller caller, String id) {
        Job job = server.open(caller, id);
        if (!job.isInState("R")) {
            throw PbsError.BAD_STATE.refusal();
        }
        return job;
    }

    private void finish(Job job, int exitStatus, Map<String, String> used, Optional<Caller> deleter) {
        Map<String, String> usage = new HashMap<>(Map.of("cpupercent", "0", "cput", "0", "mem", "0kb", "vmem", "0kb"));
        usage.put("ncpus", job.resource("ncpus").orElse("1"));
        usage.put("walltime", Long.toString(Math.max(0, server.now() - Long.parseLong(job.text("stime")))));
        usage.putAll(used);
        usage.forEach((name, value) -> {
            String key = USED + "." + name;
            ResourceDef resource =
                    server.site().resources().find(name).orElseThrow(() -> PbsError.UNKNOWN_RESOURCE.forAttribute(key));
            job.set(
                    key,
                    StoredValues.toStoredForm(resource.valueType(), value)
                            .orElseThrow(() -> PbsError.BAD_VALUE.forAttribute(key)));
        });

        deleter.ifPresent(caller -> job.set(
                AttributeNames.COMMENT, job.text(AttributeNames.COMMENT) + " and terminated by " + caller.address()));
        job.set("Stageout_status", 1);
        recordExit(job, exitStatus, "EXITED");

        server.retire(job, deleter.isPresent() ? "TERMINATED" : exitStatus == 0 ? "FINISHED" : "FAILED");
        new Dependencies(server).onEnd(job, exitStatus == 0);
        closeSubjob(job, deleter.isPresent());
    }

    /** Raises jobobit, and frees the job's vnodes. */
    private void recordExit(Job job, int exitStatus, String substate) {
        job.setState("E", substate);
        job.set(EXIT_STATUS, exitStatus);
        raiseJobobit(job);
        new Placement(server).releaseVnodes(job);
    }

    private void raiseJobobit(Job job) {
        job.set("obittime", server.now());
        server.save(job);
        server.raise(Event.of(EventType.JOBOBIT, "", "", Map.of("job", job.snapshot())));
    }

    /** If the job is a subjob, updates its array, which ends with its last subjob. */
    private void closeSubjob(Job job, boolean deleted) {
        if (!job.isSubjob()) {
            return;
        }
        Job array = Subjobs.updateArray(server, job);
        if (job.number(EXIT_STATUS).orElse(0L) != 0) {
            array.set(EXIT_STATUS, 1);
            server.save(array);
        }
        if (Subjobs.remaining(array).size() == 0
                && Subjobs.unfinished(server, array.id()).isEmpty()) {
            closeArray(array, deleted);
        }
    }

    private void closeArray(Job array, boolean deleted) {
        if (!array.has("stime")) {
            server.retire(array, "TERMINATED");
            return;
        }
        array.setIfAbsent(EXIT_STATUS, 0);
        array.set("Stageout_status", 1);
        boolean succeeded = "0".equals(array.text(EXIT_STATUS));
        array.setState("F", "FINISHED");
        raiseJobobit(array);

        server.retire(array, deleted ? "TERMINATED" : succeeded ? "FINISHED" : "FAILED");
        new Dependencies(server).onEnd(array, succeeded);
    }
}
