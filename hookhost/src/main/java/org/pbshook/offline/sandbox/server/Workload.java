package org.pbshook.offline.sandbox.server;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.JobId;
import org.pbshook.model.Owner;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;
import org.pbshook.model.Variables;
import org.pbshook.offline.sandbox.client.ClientEnvironment;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.site.Site;

/**
 * Jobs and reservations of a real server, for sandboxes to start with. The sandboxes share them, and change only
 * copies.
 */
public final class Workload {
    public static final Workload NONE = new Workload(List.of());

    private static final String ASSIGNED = "resources_assigned";

    private final Jobs jobs = new Jobs();
    private final List<Job> reservations = new ArrayList<>();
    private final long nextNumber;

    private Workload(List<Job> all) {
        for (Job job : all) {
            if (ClientEnvironment.isResvId(job.id())) {
                reservations.add(job);
            } else {
                jobs.save(job);
            }
        }
        this.nextNumber = all.stream()
                .mapToLong(job -> sequenceNumber(job.id()) + 1)
                .max()
                .orElse(0);
    }

    /** Reservations take their numbers from the jobs' sequence, after a letter. Zero for an id without a usable number. */
    private static long sequenceNumber(String id) {
        String digits = JobId.parse(ClientEnvironment.isResvId(id) ? id.substring(1) : id)
                .sequence();
        return digits.matches("[0-9]{1,18}") ? Long.parseLong(digits) : 0;
    }

    /** What running jobs use must be counted in the site already. */
    public static Workload of(Site site, List<PbsObject> objects) {
        return new Workload(objects.stream().map(object -> job(site, object)).toList());
    }

    /** A copy of a real server's site, without the traces of its jobs and reservations. */
    public static Site withoutJobTraces(Site busy) {
        Site site = busy.copy();
        site.queues().keySet().removeIf(ClientEnvironment::isResvId);
        site.allObjects()
                .forEach(object -> object.entries(ASSIGNED)
                        .forEach((name, _) ->
                                object.set(ASSIGNED + "." + name, site.typeOf(name) == ValueType.SIZE ? "0kb" : "0")));
        for (Attributes vnode : site.vnodes().values()) {
            vnode.unset("jobs", "resv");
            Vnodes.setState(site, vnode, "job-busy,job-exclusive,resv-exclusive", false);
        }
        return site;
    }

    /** The job as it was saved. */
    public Optional<PbsObject> find(String id) {
        return jobs.find(id).map(Job::snapshot);
    }

    /** Adds the jobs and reservations that the server does not have yet. */
    public void addTo(Server server) {
        server.jobs().addShared(jobs);
        reservations.forEach(resv -> server.reservations().putIfAbsent(resv.id(), resv));
        server.skipNumbersBelow(nextNumber);
    }

    private static Job job(Site site, PbsObject object) {
        Owner owner = Owner.parse(
                object.get("Job_Owner").or(() -> object.get("Reserve_Owner")).orElse(""));
        Job job = new Job(object.name(), Caller.of(owner.user(), owner.host()));
        object.attributes().forEach((key, value) -> {
            if (!value.isEmpty() || key.startsWith(Variables.ATTRIBUTE)) {
                job.set(
                        key,
                        AttributeNames.JOB_STATE.equals(key) ? StateCodes.toWord(ValueType.JOB_STATE, value) : value);
            }
        });
        markDefaults(site, job);
        return job;
    }

    /**
     * A server does not show which resources it supplied itself, so a value counts as a default if it would have
     * supplied it.
     */
    private static void markDefaults(Site site, Job job) {
        Map<String, String> resources = job.resources();
        String select = resources.getOrDefault("select", "");
        boolean selectIsOwn = !resources.containsKey("nodes")
                && !("pack".equals(resources.get("place")) && select.matches("1(:[^+]*)?"));
        Map<String, String> defaults = site.jobWideDefaults(job.queue());
        resources.forEach((name, value) -> {
            boolean supplied = switch (name) {
                case "select" -> !selectIsOwn;
                case "place" -> value.equals(selectIsOwn ? "free" : "pack");
                case "nodect" -> true;
                default ->
                    (selectIsOwn && site.resourceIs(name, ResourceDef::isHostLevel))
                            || value.equals(defaults.get(name));
            };
            if (supplied) {
                job.setDefault(name, value);
            }
        });
    }
}
