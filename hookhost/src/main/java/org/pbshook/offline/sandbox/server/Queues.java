package org.pbshook.offline.sandbox.server;

import java.util.Map;
import java.util.Optional;
import org.pbshook.chain.Decision;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.site.AccessLists;
import org.pbshook.offline.sandbox.site.Site;

/** How a job gets into a queue: the queue's checks, its defaults, and the postqueuejob event. */
record Queues(Server server) {
    enum Arrival {
        BY_USER,
        BY_ROUTE,
        /** A manager's move passes every check. */
        BY_MANAGER
    }

    /** Returns a copy of the job as it would be in the queue, or refuses. */
    Job admit(Job original, String destination, Arrival arrival) {
        String name = TextParts.before(destination, '@');
        Attributes queue = server.site().queue(name).orElseThrow(PbsError.UNKNOWN_QUEUE::refusal);
        if (original.hasUnknownResources() && !Site.isRouting(queue)) {
            throw PbsError.UNKNOWN_RESOURCE.refusal();
        }
        Job job = original.copy();
        Quotas quotas = new Quotas(server);
        boolean checked = arrival != Arrival.BY_MANAGER;
        if (checked) {
            checkRoom(job, name, queue, arrival);
            checkAccess(job, queue);
            quotas.checkCount(job, name);
            if (!job.has(AttributeNames.QUEUE)) {
                quotas.checkCount(job, Jobs.WHOLE_SERVER);
            }
        }
        try {
            Defaults.reapply(server.site(), job, queue);
            if (checked) {
                quotas.checkResources(job, name, Optional.empty());
                quotas.checkResources(job, Jobs.WHOLE_SERVER, Optional.empty());
                ResourceRules.checkLimits(server.site(), job, queue);
            }
        } catch (Refusal refusal) {
            reapplyOwnDefaults(job.id());
            throw refusal;
        }
        job.set(AttributeNames.QUEUE, name);
        return job;
    }

    /**
     * The server tries a destination's defaults on the job itself, so a job that is refused gets its own queue's
     * defaults again.
     */
    private void reapplyOwnDefaults(String id) {
        server.jobs().find(id).map(Job::copy).ifPresent(job -> {
            Defaults.reapply(server.site(), job, server.queueOf(job));
            server.save(job);
        });
    }

    private void checkRoom(Job job, String name, Attributes queue, Arrival arrival) {
        if (!queue.isTrue("enabled")) {
            throw PbsError.QUEUE_DISABLED.refusal();
        }
        if (queue.number("max_queuable")
                .filter(max -> server.jobs().countUnfinished(name) >= max)
                .isPresent()) {
            throw PbsError.QUEUE_FULL.refusal();
        }
        if (job.isArray()
                && Subjobs.submitted(job).size()
                        > queue.number("max_array_size").orElse(Long.MAX_VALUE)) {
            throw PbsError.ARRAY_TOO_LARGE.refusal();
        }
        if (arrival == Arrival.BY_USER && queue.isTrue("from_route_only")) {
            throw PbsError.ROUTE_ONLY.refusal();
        }
    }

    private void checkAccess(Job job, Attributes queue) {
        Caller owner = job.owner();
        if (queue.isTrue("acl_host_enable")
                && !AccessLists.admitsHost(queue.text("acl_hosts"), owner.host(), server.name())) {
            throw PbsError.BAD_HOST.refusal();
        }
        if ((queue.isTrue("acl_user_enable")
                        && !AccessLists.admitsUser(queue.text("acl_users"), owner.user(), owner.host()))
                || (queue.isTrue("acl_group_enable")
                        && !AccessLists.admitsGroups(queue.text("acl_groups"), JobIdentity.groups(job)))) {
            throw PbsError.UNAUTHORIZED.refusal();
        }
    }

    /** Stores a job that {@link #admit} returned. */
    void enter(Job job) {
        Attributes queue = server.queueOf(job);
        boolean executes = !Site.isRouting(queue);
        job.set("queue_type", executes ? "E" : "R");
        job.set("queue_rank", server.nextQueueRank());
        job.set("qtime", server.now());
        job.unset("reserve_ID", "resv");
        String reservation = job.queue() + "." + server.name();
        if (server.reservations().containsKey(reservation)) {
            job.set("reserve_ID", reservation);
            job.set("resv", reservation);
        }
        Holds.updateState(server, job);
        Dependencies dependencies = new Dependencies(server);
        if (executes) {
            applyCheckpointMin(job, queue);
            dependencies.prepare(job);
        }
        saveAndRaisePostqueuejob(job);
        if (executes) {
            dependencies.register(job);
        } else {
            server.router().startRouting(job);
        }
    }

    /** Saves the job, and raises the postqueuejob event. */
    void saveAndRaisePostqueuejob(Job job) {
        server.save(job);
        Decision decision = server.raise(
                Event.of(EventType.POSTQUEUEJOB, Caller.ROOT, server.name(), Map.of("job", job.snapshot())));
        HookChanges.apply(server, job, decision);
    }

    private static void applyCheckpointMin(Job job, Attributes queue) {
        String checkpoint = job.text("Checkpoint");
        queue.number("checkpoint_min").ifPresent(min -> {
            if (checkpoint.matches("[cw](=[0-9]{1,18})?")
                    && Long.parseLong("0" + TextParts.after(checkpoint, '=')) < min) {
                job.set("Checkpoint", checkpoint.charAt(0) + "=" + min);
            }
        });
    }

    boolean isRemote(String destination) {
        return destination.contains("@") && !server.site().isServerName(TextParts.after(destination, '@'));
    }
}
