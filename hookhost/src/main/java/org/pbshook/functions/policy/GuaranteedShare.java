package org.pbshook.functions.policy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.pbshook.files.CommaList;
import org.pbshook.files.SchedConfig;
import org.pbshook.functions.FunctionCall;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.PolicySchema;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.EventType;
import org.pbshook.pbs.settings.Cleanup;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.SetupStep;
import org.pbshook.pbs.settings.ShellCommands;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.pbs.settings.SiteFile;
import org.pbshook.shares.ActiveUsers;
import org.pbshook.shares.Guarantee;
import org.pbshook.shares.SoftLimits;
import org.pbshook.tags.PrimeWindow;

/** A share for each user or group, which the scheduler takes back by preemption. */
public final class GuaranteedShare extends Policy {
    public static final PolicySchema<Guarantee> SCHEMA = new PolicySchema<>("guaranteed_share", Guarantee::of);

    private static final String TOPIC = "preemption";
    private static final String SOFT_LIMITS_LEVEL = "server_softlimits";

    /** No event tells of a released hold or a start time that has come. */
    private static final Duration DEFERRED_POLL_INTERVAL = Duration.ofSeconds(3);

    GuaranteedShare() {
        super(SCHEMA, "Users wait while others fill the whole cluster.");
    }

    @Override
    public Map<String, HostFunctions.Function> writingFunctions(SiteEnvironment site) {
        return Map.of("shares.reconcile", call -> reconcileSoftLimits(site, call));
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
        List<Prerequisite> needs = new ArrayList<>();
        site.schedulers().forEach(scheduler -> addPreemptionNeeds(scheduler, needs));
        if (SCHEMA.parsedFor(hook) instanceof Guarantee.Equal
                && !hook.header().events().contains(EventType.QUEUEJOB)) {
            needs.add(Prerequisite.warning(
                    "upgrade",
                    "hook %s does not hear of submissions, so a newcomer waits for its timer".formatted(hook.name()),
                    LimitPolicies.upgradeAdvice(hook, name())));
        }
        site.cluster().ifPresent(cluster -> addLimitNeeds(site, SCHEMA.parsedFor(hook), cluster, needs));
        return needs;
    }

    @Override
    public List<Cleanup> cleanups(LiveSite site, Hook hook) {
        String description = "remove the shares from max_run_res_soft";
        return Cleanup.of(site, description, cluster -> SoftLimits.removal(SCHEMA.parsedFor(hook), cluster));
    }

    private static void addPreemptionNeeds(LocalScheduler scheduler, List<Prerequisite> needs) {
        SchedConfig config = scheduler.config();
        String off =
                scheduler.configFile() + " does not keep preemptive_sched on, so borrowed capacity is not taken back";
        needs.add(Prerequisite.of(TOPIC, off, SetupStep.config(scheduler, "preemptive_sched: true ALL"))
                .metIf(config.isOn("preemptive_sched", true) && config.isOn("preemptive_sched", false)));
        if (scheduler.attributes().isEmpty()) {
            return;
        }
        List<String> levels =
                new ArrayList<>(CommaList.split(scheduler.attributes().getOrDefault("preempt_prio", "normal_jobs")));
        if (!levels.contains("normal_jobs") || levels.indexOf(SOFT_LIMITS_LEVEL) < levels.indexOf("normal_jobs")) {
            levels.remove(SOFT_LIMITS_LEVEL);
            if (!levels.contains("normal_jobs")) {
                levels.add("normal_jobs");
            }
            levels.add(SOFT_LIMITS_LEVEL);
        }
        needs.add(Prerequisite.of(
                TOPIC,
                "preempt_prio does not have %s after normal_jobs, so nobody is preempted for a share"
                        .formatted(SOFT_LIMITS_LEVEL),
                SetupStep.set(scheduler, "preempt_prio", String.join(", ", levels))));
        String order = scheduler.attributes().getOrDefault("preempt_order", "SCR");
        String cause = "preempt_order is %s: a suspended job keeps its memory, so that is not really given back";
        // Not RD, which would delete the jobs that cannot be requeued.
        Prerequisite requeues = Prerequisite.of(
                        TOPIC, cause.formatted(order), SetupStep.set(scheduler, "preempt_order", "R"))
                .metIf(!order.startsWith("S"));
        // PBS's default is nobody's choice, and any other order is the site's.
        needs.add(Set.of("SCR", "R").contains(order) ? requeues : requeues.optional());
    }

    private static void addLimitNeeds(LiveSite site, Guarantee share, Cluster cluster, List<Prerequisite> needs) {
        needs.addAll(LimitPolicies.noOldStyleLimits(site, TOPIC, SoftLimits.ATTRIBUTE));
        boolean defaulted = site.hooks().stream().anyMatch(MemoryTiers.SCHEMA::isUsedBy)
                || site.executionQueues().stream()
                        .allMatch(queue -> queue.setting("default_chunk.mem").isPresent());
        if (!defaulted && share.resources().contains("mem")) {
            needs.add(Prerequisite.warning(
                    TOPIC,
                    "only requested memory counts towards a share, and jobs need not request any",
                    "add memory_tiers.py, or " + ShellCommands.qmgr("set server default_chunk.mem = 1gb")));
        }
    }

    private static Map<String, String> reconcileSoftLimits(SiteEnvironment site, FunctionCall call) throws IOException {
        call.requireEvent(EventType.PERIODIC);
        Guarantee share = SCHEMA.parsedFor(call.hook());
        ActiveUsers.Users users = share instanceof Guarantee.Equal
                ? ActiveUsers.of(call.cluster(), LimitPolicies.unfinishedJobs(call.cluster()), checkedResources(site))
                : new ActiveUsers.Users(Set.of(), false);
        List<Change> changes =
                SoftLimits.plan(share, call.cluster(), users.active().size());
        call.serverChanges().addAll(changes);
        if (users.hasDeferredJobs()) {
            call.wakeups().requestNext(call.hook().name(), DEFERRED_POLL_INTERVAL);
        }
        return changes.stream().collect(Collectors.toMap(Change::key, Change::after));
    }

    /** The resources that keep a chunk off a vnode that lacks them, by the default scheduler's file. */
    private static Predicate<String> checkedResources(SiteEnvironment site) throws IOException {
        SchedConfig config = SchedConfig.parse(
                site instanceof SiteEnvironment.Live live
                        ? SiteFile.read(live.conf().schedPriv().resolve(SchedConfig.FILE))
                        : "");
        Set<String> infinite = new HashSet<>(config.items("resource_unset_infinite"));
        infinite.addAll(List.of("mpiprocs", "ompthreads", PrimeWindow.RESOURCE));
        return resource -> config.checksResource(resource) && !infinite.contains(resource);
    }
}
