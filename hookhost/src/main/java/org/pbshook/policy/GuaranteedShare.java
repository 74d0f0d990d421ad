package org.pbshook.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.extension.Call;
import org.pbshook.extension.Extensions;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.Schema;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.setup.LiveSite;
import org.pbshook.setup.Prerequisite;
import org.pbshook.setup.Scheduler;
import org.pbshook.setup.Shell;
import org.pbshook.setup.Step;
import org.pbshook.shares.Guarantee;
import org.pbshook.shares.SoftLimits;

/** A share for each user or group, which the scheduler takes back by preemption. */
public final class GuaranteedShare implements Policy {
    public static final Schema<Guarantee> SCHEMA = new Schema<>("guaranteed_share", Guarantee::of);

    private static final String TOPIC = "preemption";
    private static final String SOFT = "server_softlimits";

    @Override
    public String name() {
        return "guaranteed_share";
    }

    @Override
    public String problem() {
        return "Users wait while others fill the whole cluster.";
    }

    @Override
    public Optional<Schema<?>> schema() {
        return Optional.of(SCHEMA);
    }

    @Override
    public Map<String, Extensions.Function> actions(Surroundings site) {
        return Map.of("shares.reconcile", GuaranteedShare::reconcileSoftLimits);
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
        List<Prerequisite> needs = new ArrayList<>();
        site.schedulers().forEach(scheduler -> preemption(scheduler, needs));
        site.cluster().ifPresent(cluster -> limits(site, SCHEMA.of(hook), cluster, needs));
        return needs;
    }

    private static void preemption(Scheduler scheduler, List<Prerequisite> needs) {
        needs.add(Prerequisite.of(
                        TOPIC,
                        scheduler.configFile()
                                + " does not keep preemptive_sched on, so borrowed capacity is not taken back",
                        Step.config(scheduler, "preemptive_sched: true ALL"))
                .metIf(Stream.of(true, false)
                        .allMatch(prime -> scheduler.config().isOn("preemptive_sched", prime))));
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
        }
        needs.add(Prerequisite.of(
                TOPIC,
                "preempt_prio does not have %s after normal_jobs, so nobody is preempted for a share".formatted(SOFT),
                Step.set(scheduler, "preempt_prio", String.join(", ", levels))));
        String order = scheduler.attributes().getOrDefault("preempt_order", "SCR");
        String cause = order.startsWith("S")
                ? "preempt_order is %s: a suspended job keeps its memory, so that is not really given back"
                : "preempt_order is %s, so jobs submitted with qsub -r n keep what they borrow";
        needs.add(Prerequisite.of(TOPIC, cause.formatted(order), Step.set(scheduler, "preempt_order", "RD"))
                .metIf(!order.startsWith("S") && (order.contains("D") || order.contains("S")))
                .optional());
    }

    private static void limits(LiveSite site, Guarantee share, Cluster cluster, List<Prerequisite> needs) {
        PbsObject server = cluster.find(ObjectKind.SERVER, "").orElseThrow();
        for (PbsObject object : Stream.concat(Stream.of(server), cluster.list(ObjectKind.QUEUE, "").stream())
                .toList()) {
            String owner = object.kind() == ObjectKind.SERVER ? "server" : "queue " + object.name();
            object.attributes().keySet().stream()
                    .filter(key -> key.matches("max_running|max_queuable|max_(?:user|group)_(?:run|res).*"))
                    .forEach(key -> needs.add(Prerequisite.manual(
                            TOPIC,
                            "%s has the old-style limit %s, beside which PBS refuses %s"
                                    .formatted(owner, key, SoftLimits.ATTRIBUTE),
                            Shell.qmgr("unset " + owner + " " + key)
                                    + "\nset it again as max_run, max_run_res or max_queued")));
        }
        boolean defaulted = site.hooks().stream().anyMatch(MemoryTiers.SCHEMA::isUsedBy)
                || site.executionQueues().stream()
                        .allMatch(queue -> queue.first("default_chunk.mem").isPresent());
        if (!defaulted && share.resources().contains("mem")) {
            needs.add(Prerequisite.manual(
                            TOPIC,
                            "only requested memory counts towards a share, and jobs need not request any",
                            "add memory_tiers.py, or " + Shell.qmgr("set server default_chunk.mem = 1gb"))
                    .optional());
        }
    }

    private static Map<String, String> reconcileSoftLimits(Call call) {
        Policies.require(call, EventType.PERIODIC);
        List<Change> changes = SoftLimits.plan(SCHEMA.of(call.hook()), call.cluster());
        call.made().addAll(changes);
        return changes.stream().collect(Collectors.toMap(Change::key, Change::after));
    }
}
