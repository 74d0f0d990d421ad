package org.pbshook.doctor;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.pbshook.chunks.Destination;
import org.pbshook.hooks.Schema;
import org.pbshook.model.Cluster;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.shares.SoftLimits;

/** Whether a scheduler is at work, preempts for the guaranteed share, and hears runjob hooks. */
final class SchedulingChecks {
    private static final String TOPIC = "preemption";
    private static final String SOFT = "server_softlimits";

    private SchedulingChecks() {}

    static List<Finding> of(Inspection site, Scheduler scheduler) {
        List<Finding> findings = new ArrayList<>();
        Map<String, String> attributes = scheduler.attributes();
        if ("down".equals(attributes.get("state"))) {
            findings.add(Finding.problem(
                    "scheduler",
                    "scheduler %s is down, so no job starts".formatted(scheduler.name()),
                    "start pbs_sched"));
        } else if ("False".equals(attributes.get("scheduling"))) {
            findings.add(Finding.warning(
                    "scheduler", "scheduling is off, so no job starts", set(scheduler, "scheduling = true")));
        }
        if ("none".equals(attributes.get("job_run_wait"))
                && site.hooks().stream().anyMatch(hook -> hook.header().events().contains(EventType.RUNJOB))) {
            findings.add(Finding.warning(
                    "scheduler",
                    "the scheduler does not wait for runjob hooks, so it leaves the nodes of a refused job idle",
                    set(scheduler, "job_run_wait = runjob_hook")));
        }
        if (!site.policies(Schema.GUARANTEE).isEmpty()) {
            preemption(scheduler, findings);
            site.server().ifPresent(server -> limits(site, server.cluster(), findings));
        }
        return findings;
    }

    private static String set(Scheduler scheduler, String setting) {
        return Finding.qmgr("set sched %s %s", scheduler.name(), setting);
    }

    private static void preemption(Scheduler scheduler, List<Finding> findings) {
        if (!Stream.of(true, false).allMatch(prime -> scheduler.config().isOn("preemptive_sched", prime))) {
            findings.add(Finding.problem(
                    TOPIC,
                    scheduler.configFile()
                            + " does not keep preemptive_sched on, so borrowed capacity is not taken back",
                    scheduler.thenReload("make its last such line preemptive_sched: true ALL")));
        }
        if (scheduler.attributes().isEmpty()) {
            return;
        }
        List<String> levels = new ArrayList<>(List.of(scheduler
                .attributes()
                .getOrDefault("preempt_prio", "normal_jobs")
                .strip()
                .split("\\s*,\\s*")));
        if (!levels.contains("normal_jobs") || levels.indexOf(SOFT) < levels.indexOf("normal_jobs")) {
            levels.remove(SOFT);
            levels.addAll(levels.contains("normal_jobs") ? List.of(SOFT) : List.of("normal_jobs", SOFT));
            findings.add(Finding.problem(
                    TOPIC,
                    "preempt_prio does not have %s after normal_jobs, so nobody is preempted for a share"
                            .formatted(SOFT),
                    set(scheduler, "preempt_prio = \"" + String.join(", ", levels) + "\"")));
        }
        String order = scheduler.attributes().getOrDefault("preempt_order", "SCR");
        if (order.startsWith("S")) {
            findings.add(Finding.warning(
                    TOPIC,
                    "preempt_order is %s: a suspended job keeps its memory, so that is not really given back"
                            .formatted(order),
                    set(scheduler, "preempt_order = RD")));
        } else if (!order.contains("D") && !order.contains("S")) {
            findings.add(Finding.warning(
                    TOPIC,
                    "preempt_order is %s, so jobs submitted with qsub -r n keep what they borrow".formatted(order),
                    set(scheduler, "preempt_order = RD")));
        }
    }

    private static void limits(Inspection site, Cluster cluster, List<Finding> findings) {
        PbsObject server = cluster.find(ObjectKind.SERVER, "").orElseThrow();
        List<PbsObject> queues = cluster.list(ObjectKind.QUEUE, "");
        for (PbsObject object :
                Stream.concat(Stream.of(server), queues.stream()).toList()) {
            String owner = object.kind() == ObjectKind.SERVER ? "server" : "queue " + object.name();
            object.attributes().keySet().stream()
                    .filter(key -> key.matches("max_running|max_queuable|max_(?:user|group)_(?:run|res).*"))
                    .forEach(key -> findings.add(Finding.problem(
                            TOPIC,
                            "%s has the old-style limit %s, beside which PBS refuses %s"
                                    .formatted(owner, key, SoftLimits.ATTRIBUTE),
                            Finding.qmgr("unset %s %s", owner, key)
                                    + "\nset it again as max_run, max_run_res or max_queued")));
        }
        boolean defaulted = !site.policies(Schema.MEMORY).isEmpty()
                || queues.stream()
                        .filter(queue -> !Destination.isRouting(queue))
                        .allMatch(queue -> new Destination(queue, server)
                                .first("default_chunk.mem")
                                .isPresent());
        if (!defaulted
                && site.policies(Schema.GUARANTEE).stream()
                        .anyMatch(share -> share.resources().contains("mem"))) {
            findings.add(Finding.warning(
                    TOPIC,
                    "only requested memory counts towards a share, and jobs need not request any",
                    "add memory_tiers.py, or " + Finding.qmgr("set server default_chunk.mem = 1gb")));
        }
    }
}
