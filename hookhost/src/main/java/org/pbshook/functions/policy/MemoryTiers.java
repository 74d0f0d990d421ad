package org.pbshook.functions.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pbshook.chunks.JobRequest;
import org.pbshook.files.SchedConfig;
import org.pbshook.functions.FunctionCall;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.PolicySchema;
import org.pbshook.hook.WaitReason;
import org.pbshook.memory.MemoryDefaults;
import org.pbshook.memory.MemoryPolicy;
import org.pbshook.memory.Tiers;
import org.pbshook.model.CachedList;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.SetupStep;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.shares.JobAttributes;

/** Default memory for a chunk, from the smallest nodes that can hold it. */
public final class MemoryTiers extends Policy {
    public static final PolicySchema<MemoryPolicy> SCHEMA = new PolicySchema<>("memory_tiers", MemoryPolicy::of);

    private static final String SORT_KEY = "node_sort_key";

    /** @param vnodesVersion the version of the cached list of vnodes */
    private record CachedTiers(MemoryPolicy policy, long vnodesVersion, Tiers tiers) {}

    private record MemoryPlan(@Nullable String refusal, Map<String, String> resources) {}

    MemoryTiers() {
        super(SCHEMA, "Jobs that name no memory take the large nodes, or overfill the small ones.");
    }

    @Override
    public Map<String, WaitReason> waitReasons(Hook hook) {
        WaitReason reason = new WaitReason(
                name(),
                "A job that names no memory is kept to the vnodes with the least memory that can hold it.",
                "A job that asks for mem itself may use any vnode that has enough.");
        return SCHEMA.parsedFor(hook).pin().map(pin -> Map.of(pin, reason)).orElse(Map.of());
    }

    @Override
    public Set<ObjectKind> kindsToCache() {
        return Set.of(ObjectKind.VNODE);
    }

    @Override
    public Map<String, HostFunctions.Function> readOnlyFunctions(SiteEnvironment site) {
        return Map.of("memory.plan", new Planner(site));
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) throws IOException {
        MemoryPolicy policy = SCHEMA.parsedFor(hook);
        List<Prerequisite> needs = new ArrayList<>();
        if (site.environment().enforcesMemory() && !policy.hasExplicitDefault()) {
            needs.add(Prerequisite.warning(
                    "memory",
                    "cgroups enforce memory, so memory_tiers adds no default: it would be a hard limit",
                    "name one in memory_tiers.yaml, such as mem_per_cpu: 2gb"));
        }
        site.cluster().ifPresent(cluster -> {
            policy.queues().keySet().stream()
                    .filter(queue -> cluster.find(ObjectKind.QUEUE, queue).isEmpty())
                    .forEach(queue -> needs.add(Prerequisite.warning(
                            "memory",
                            "memory_tiers names queue %s, which does not exist".formatted(queue),
                            "correct its name under queues")));
            policy.pin().ifPresent(pin -> needs.add(tierLabels(policy, pin, cluster)));
        });
        for (LocalScheduler scheduler : site.schedulers()) {
            needs.add(smallestFirst(site, scheduler));
            needs.add(Prerequisite.resourceChecked(scheduler, "mem"));
            policy.pin().ifPresent(pin -> needs.add(Prerequisite.resourceChecked(scheduler, pin)));
        }
        return needs;
    }

    private static Prerequisite tierLabels(MemoryPolicy policy, String pin, Cluster cluster) {
        Optional<ResourceDef> resource = cluster.facts().resources().find(pin);
        List<SetupStep> steps = new ArrayList<>(List.of(SetupStep.resource(pin, "string", "h")));
        for (Tiers.Group group : new Tiers(policy, cluster.list(ObjectKind.VNODE, "")).groups()) {
            String tier = group.tier().name();
            group.nodes().stream()
                    .filter(node -> resource.filter(found -> found.isText() && node.offers(found, tier))
                            .isEmpty())
                    .forEach(node -> steps.add(SetupStep.set(
                            PbsObject.stub(ObjectKind.VNODE, node.name()), "resources_available." + pin, tier)));
        }
        return Prerequisite.of(
                "memory",
                "some vnodes do not bear their tier in %s, so no job is pinned to them".formatted(pin),
                steps);
    }

    private static Prerequisite smallestFirst(LiveSite site, LocalScheduler scheduler) {
        boolean ranked = site.cluster().filter(MemoryTiers::ranksVnodes).isPresent();
        List<SchedConfig.Line> keys = scheduler.config().all(SORT_KEY).stream()
                .filter(line -> line.hasValidPeriod()
                        && (ranked || !line.value().strip().startsWith("sort_priority")))
                .toList();
        Optional<String> fault = sortFault(scheduler, keys, true).or(() -> sortFault(scheduler, keys, false));
        String cause = "memory_tiers is in force, but jobs do not fill the smallest nodes first: " + fault.orElse("");
        return Prerequisite.of(SORT_KEY, cause, SetupStep.configFirst(scheduler, SORT_KEY + ": \"mem LOW\" ALL"))
                .metIf(fault.isEmpty());
    }

    private static Optional<String> sortFault(LocalScheduler scheduler, List<SchedConfig.Line> keys, boolean prime) {
        Optional<SchedConfig.Line> first =
                keys.stream().filter(line -> line.appliesIn(prime)).findFirst();
        if (first.isEmpty()) {
            return Optional.of(scheduler.configFile() + " does not sort nodes by memory");
        }
        return first.filter(line -> !line.value().strip().matches("(?i)mem\\s+low(?:\\s+total)?"))
                .map(line -> "%s sorts by \"%s\" first".formatted(scheduler.locationOf(line), line.value()));
    }

    /** While all vnodes have one priority, the key that PBS ships with decides nothing. */
    private static boolean ranksVnodes(Cluster cluster) {
        return cluster.list(ObjectKind.VNODE, "").stream()
                        .map(vnode -> vnode.get("Priority").orElse("0"))
                        .distinct()
                        .count()
                > 1;
    }

    /** {@code memory_plan()}, which keeps the tiers until the vnodes or the configuration change. */
    private static final class Planner implements HostFunctions.Function {
        private final SiteEnvironment site;
        private volatile @Nullable CachedTiers cachedTiers;

        Planner(SiteEnvironment site) {
            this.site = site;
        }

        @Override
        public MemoryPlan apply(FunctionCall call) throws IOException {
            JobRequest job = JobRequest.of(call.event(), call.earlierChanges());
            Optional<String> refusal = MemoryDefaults.missingUnitMessage(
                    JobAttributes.jobOf(call.event()).entries("Resource_List"));
            if (refusal.isPresent()) {
                return new MemoryPlan(refusal.get(), Map.of());
            }
            MemoryPolicy policy = SCHEMA.parsedFor(call.hook());
            return new MemoryPlan(
                    null,
                    MemoryDefaults.of(policy, job, call.cluster(), () -> tiers(call, policy), site.enforcesMemory()));
        }

        private Tiers tiers(FunctionCall call, MemoryPolicy policy) {
            long vnodesVersion = call.cluster()
                    .cachedList(ObjectKind.VNODE)
                    .map(CachedList::version)
                    .orElse(0L);
            CachedTiers cached = cachedTiers;
            if (cached == null
                    || cached.policy() != policy
                    || vnodesVersion == 0
                    || cached.vnodesVersion() != vnodesVersion) {
                List<PbsObject> vnodes = List.copyOf(call.cluster().listCached(ObjectKind.VNODE));
                cached = new CachedTiers(policy, vnodesVersion, new Tiers(policy, vnodes));
                cachedTiers = cached;
            }
            return cached.tiers();
        }
    }
}
