package org.pbshook.functions.policy;

import java.io.IOException;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.pbshook.chunks.Destination;
import org.pbshook.functions.FunctionCall;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.PolicySchema;
import org.pbshook.hook.WaitReason;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.settings.Cleanup;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.SetupStep;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.prime.PrimeCalendar;
import org.pbshook.tags.Borrowing;
import org.pbshook.tags.PrimeWindow;
import org.pbshook.tags.TagPlan;
import org.pbshook.tags.TagPolicy;
import org.pbshook.tags.WindowPlan;

/** Node tags that follow the scheduler's prime-time calendar. */
public final class PrimeQlist extends Policy {
    public static final PolicySchema<TagPolicy> SCHEMA = new PolicySchema<>("prime_qlist", TagPolicy::of);

    private static final String TOPIC = "tags";

    /**
     * @param changed the vnodes whose tags change
     * @param windows the changes that keep long jobs off borrowed vnodes
     */
    private record ReconcileResult(int changed, int windows, List<String> warnings) {}

    PrimeQlist() {
        super(SCHEMA, "Nodes that are set aside for daytime work stand idle at night.");
    }

    @Override
    public boolean needsOwnConfiguration() {
        return true;
    }

    @Override
    public boolean followsPrimeTime() {
        return true;
    }

    @Override
    public Map<String, HostFunctions.Function> readOnlyFunctions(SiteEnvironment site) {
        return Map.of(
                "tags.borrowing_plan",
                call -> Borrowing.plan(
                        SCHEMA.parsedFor(call.hook()),
                        call.event(),
                        call.earlierChanges(),
                        call.cluster(),
                        site.holidays().calendar(),
                        call.now().atZone(site.zone())),
                "tags.borrowing_refusal",
                LimitPolicies.removedFunction("borrowing_refusal", name()));
    }

    @Override
    public Map<String, HostFunctions.Function> writingFunctions(SiteEnvironment site) {
        return Map.of("tags.reconcile", new Reconciler(site));
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
        TagPolicy policy = SCHEMA.parsedFor(hook);
        List<Prerequisite> needs = new ArrayList<>(LimitPolicies.noRemovedFunctions(hook, name(), "borrowing_refusal"));
        site.cluster().ifPresent(cluster -> {
            Optional<String> fault = TagPlan.resourceFault(policy, cluster);
            String cause = "prime_qlist cannot work: " + fault.orElse("");
            SetupStep create = SetupStep.resource(policy.resource(), "string_array", "h");
            if (fault.isPresent() && create.isDone(site)) {
                needs.add(Prerequisite.manual(
                        TOPIC, cause, "name a string_array host resource under \"resource\" in its configuration"));
                return;
            }
            needs.add(Prerequisite.of(TOPIC, cause, create));
            site.schedulers()
                    .forEach(scheduler -> needs.add(Prerequisite.resourceChecked(scheduler, policy.resource())));
            if (policy.limitsBorrowers()) {
                addWindowNeeds(site, cluster, needs);
            }
            addQueueNeeds(policy, site, cluster, needs);
            if (fault.isEmpty()) {
                TagPlan.warnings(policy, cluster)
                        .forEach(warning -> needs.add(Prerequisite.warning(
                                TOPIC, warning, "list its vnodes in the configuration of prime_qlist")));
            }
        });
        return needs;
    }

    @Override
    public Map<String, WaitReason> waitReasons(Hook hook) {
        return Map.of(
                SCHEMA.parsedFor(hook).resource(),
                new WaitReason(
                        name(),
                        "Its queue may use only some vnodes, and which ones changes with prime time.",
                        "More vnodes may open to it at the next change, which pbshook prime shows."),
                PrimeWindow.RESOURCE,
                new WaitReason(
                        name(),
                        "Its queue may borrow other vnodes only for jobs that end before prime time.",
                        "With a shorter walltime it could borrow them. pbshook prime shows when prime time begins."));
    }

    /** The tags are left as in prime time, so that no vnode stays lent. */
    @Override
    public List<Cleanup> cleanups(LiveSite site, Hook hook) {
        TagPolicy policy = SCHEMA.parsedFor(hook);
        List<Cleanup> cleanups = new ArrayList<>();
        cleanups.addAll(Cleanup.of(
                site,
                "give the vnodes their tags for prime time",
                cluster -> TagPlan.resourceFault(policy, cluster).isEmpty()
                        ? TagPlan.of(policy, cluster, TagPolicy.Period.PRIME).changes()
                        : List.of()));
        cleanups.addAll(windowRemoval(site));
        return cleanups;
    }

    @Override
    public List<Cleanup> leftovers(LiveSite site) {
        return site.cluster().filter(WindowPlan::isOnServer).isPresent() ? windowRemoval(site) : List.of();
    }

    private static List<Cleanup> windowRemoval(LiveSite site) {
        return Cleanup.of(
                site,
                "remove %s from vnodes, queues and waiting jobs".formatted(PrimeWindow.RESOURCE),
                cluster -> WindowPlan.removal(cluster, LimitPolicies.unfinishedJobs(cluster)));
    }

    private static void addWindowNeeds(LiveSite site, Cluster cluster, List<Prerequisite> needs) {
        String effect = "prime_qlist cannot keep long jobs off borrowed vnodes";
        SetupStep create = SetupStep.resource(PrimeWindow.RESOURCE, "string_array", "hr");
        needs.add(Prerequisite.ownResource(site, TOPIC, effect, Borrowing.resourceFault(cluster), create));
        for (LocalScheduler scheduler : site.schedulers()) {
            needs.add(Prerequisite.of(
                    "resources",
                    "%s: \"resource_unset_infinite\" lacks %s, so prime_qlist keeps jobs off their queue's own vnodes"
                            .formatted(scheduler.configFile(), PrimeWindow.RESOURCE),
                    SetupStep.configItem(scheduler, "resource_unset_infinite", PrimeWindow.RESOURCE)));
            needs.add(Prerequisite.resourceChecked(scheduler, PrimeWindow.RESOURCE));
        }
    }

    /** A queue that is named after a tag asks for that tag, unless it has one, or no vnode would ever bear it. */
    private static void addQueueNeeds(TagPolicy policy, LiveSite site, Cluster cluster, List<Prerequisite> needs) {
        String key = "default_chunk." + policy.resource();
        Set<String> vnodes =
                cluster.list(ObjectKind.VNODE, "").stream().map(PbsObject::name).collect(Collectors.toSet());
        for (Destination destination : site.executionQueues()) {
            PbsObject queue = destination.queue();
            if (policy.isEverAssigned(queue.name(), vnodes)) {
                String cause = "queue %s does not ask for its tag, so prime_qlist does not steer its jobs";
                needs.add(Prerequisite.of(TOPIC, cause.formatted(queue.name()), SetupStep.set(queue, key, queue.name()))
                        .metIf(queue.get(key).isPresent()));
            }
        }
    }

    /** {@code reconcile_tags()}. */
    private static final class Reconciler implements HostFunctions.Function {
        private final SiteEnvironment site;
        private volatile Set<String> jobWideAttempts = Set.of();

        Reconciler(SiteEnvironment site) {
            this.site = site;
        }

        @Override
        public ReconcileResult apply(FunctionCall call) throws IOException {
            call.requireEvent(EventType.PERIODIC);
            TagPolicy policy = SCHEMA.parsedFor(call.hook());
            Cluster cluster = call.cluster();
            PrimeCalendar calendar = site.holidays().calendar();
            ZonedDateTime now = call.now().atZone(site.zone());
            TagPlan tags = TagPlan.of(policy, cluster, policy.periodAt(calendar, now));
            List<String> warnings = new ArrayList<>(tags.warnings());
            List<Change> windows = List.of();
            Optional<String> fault = Borrowing.resourceFault(cluster);
            if (fault.isEmpty()) {
                WindowPlan plan = WindowPlan.of(
                        policy, cluster, LimitPolicies.unfinishedJobs(cluster), calendar, now, jobWideAttempts);
                windows = plan.changes();
                jobWideAttempts = call.isAudited() ? Set.of() : plan.jobWideAttempts();
                (jobWideAttempts.isEmpty() ? plan.validFor() : Optional.of(Duration.ZERO))
                        .ifPresent(
                                wait -> call.wakeups().requestNext(call.hook().name(), wait));
            } else if (policy.limitsBorrowers()) {
                warnings.add(
                        "jobs may run into prime time on borrowed vnodes, since %s; run \"pbshook enable prime_qlist\""
                                .formatted(fault.get()));
            }
            // A vnode must have its windows before it is lent. In prime time it is taken back first, which is urgent.
            List<List<Change>> steps = List.of(windows, tags.changes());
            (calendar.isPrime(now) ? steps.reversed() : steps).forEach(call.serverChanges()::addAll);
            return new ReconcileResult(tags.changes().size(), windows.size(), warnings);
        }
    }
}
