package org.pbshook.functions.policy;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pbshook.functions.FunctionCall;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.PolicySchema;
import org.pbshook.hook.WaitReason;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.settings.Cleanup;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.SetupStep;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.shares.OutstandingCap;
import org.pbshook.shares.OutstandingEvents;
import org.pbshook.shares.OutstandingPlan;

/** A cap on the cpu-hours that a user's running jobs still have ahead of them. */
public final class MaxOutstanding extends Policy {
    public static final PolicySchema<OutstandingCap> SCHEMA = new PolicySchema<>("max_outstanding", OutstandingCap::of);

    private static final String TOPIC = "limits";

    /** The server learns only now and then how long a job has run, so asking more often would find nothing new. */
    private static final Duration MIN_REVIEW_DELAY = Duration.ofSeconds(2);

    private static final Duration RETRY_DELAY = Duration.ofSeconds(10);
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(10);

    MaxOutstanding() {
        super(SCHEMA, "One user's long jobs tie up the cluster for days.");
    }

    @Override
    public Set<ObjectKind> kindsToCache() {
        return Set.of(ObjectKind.JOB);
    }

    @Override
    public Map<String, HostFunctions.Function> readOnlyFunctions(SiteEnvironment site) {
        OutstandingEvents events = new OutstandingEvents();
        return Map.of(
                "shares.outstanding_plan",
                call -> events.plan(
                        SCHEMA.parsedFor(call.hook()), call.event(), call.earlierChanges(), call.cluster(), call.now()),
                "shares.subjob_limit",
                LimitPolicies.removedFunction("subjob_limit", name()),
                "shares.outstanding_refusal",
                LimitPolicies.removedFunction("outstanding_refusal", name()));
    }

    @Override
    public Map<String, HostFunctions.Function> writingFunctions(SiteEnvironment site) {
        return Map.of("shares.reconcile_outstanding", MaxOutstanding::reconcile);
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
        List<Prerequisite> needs =
                new ArrayList<>(LimitPolicies.noRemovedFunctions(hook, name(), "outstanding_refusal", "subjob_limit"));
        needs.addAll(LimitPolicies.noOldStyleLimits(site, TOPIC, "max_run_res"));
        site.cluster().ifPresent(cluster -> {
            Optional<String> fault = OutstandingCap.resourceFault(cluster);
            SetupStep create = SetupStep.resource(OutstandingCap.RESOURCE, "long", "r");
            needs.add(Prerequisite.ownResource(site, TOPIC, "max_outstanding cannot work", fault, create));
        });
        return needs;
    }

    @Override
    public List<Cleanup> cleanups(LiveSite site, Hook hook) {
        return removal(site);
    }

    @Override
    public List<Cleanup> leftovers(LiveSite site) {
        return site.cluster().filter(OutstandingPlan::hasDefault).isPresent() ? removal(site) : List.of();
    }

    @Override
    public Map<String, WaitReason> waitReasons(Hook hook) {
        return Map.of(
                OutstandingCap.RESOURCE,
                new WaitReason(
                        name(),
                        "It caps the cpu-seconds that one user's running jobs still have ahead of them.",
                        "Room returns as your jobs run. A job with fewer cpus or a shorter walltime needs less."));
    }

    @Override
    public boolean leftoversHoldJobs() {
        return true;
    }

    private static List<Cleanup> removal(LiveSite site) {
        return Cleanup.of(
                site,
                "remove the limit on %s, its default, and its amounts on waiting jobs"
                        .formatted(OutstandingCap.RESOURCE),
                cluster -> OutstandingPlan.removal(cluster, LimitPolicies.unfinishedJobs(cluster)));
    }

    /** @return the number of lasting changes, without a limit that was raised for one cycle */
    private static int reconcile(FunctionCall call) throws IOException {
        call.requireEvent(EventType.PERIODIC);
        OutstandingPlan plan = plan(call);
        Optional<Duration> next = plan.untilNextRoom();
        if (plan.forOneCycle().isPresent() && !call.isAudited() && call.cluster() instanceof LiveCluster live) {
            if (plan.changes().stream().anyMatch(change -> change.kind() == ObjectKind.JOB)) {
                next = Optional.of(Duration.ZERO);
            } else {
                plan = grantRoom(call, live);
                // Room that is still unused found no free vnodes, or no gap between two cycles.
                next = plan.forOneCycle().isPresent() ? Optional.of(RETRY_DELAY) : plan.untilNextRoom();
            }
        }
        call.serverChanges().addAll(plan.changes());
        next.ifPresent(wait ->
                call.wakeups().requestNext(call.hook().name(), Collections.max(List.of(wait, MIN_REVIEW_DELAY))));
        return plan.changes().size();
    }

    private static OutstandingPlan plan(FunctionCall call) {
        return OutstandingPlan.of(
                SCHEMA.parsedFor(call.hook()), call.cluster(), LimitPolicies.unfinishedJobs(call.cluster()));
    }

    /**
     * Gives one cycle the room that elapsed time has made. The room is worked out between two cycles, so that no job can
     * end long before the scheduler reads it.
     *
     * @return the plan for afterwards
     */
    private static OutstandingPlan grantRoom(FunctionCall call, LiveCluster cluster) throws IOException {
        try {
            if (cluster.schedulers().awaitIdle(IDLE_TIMEOUT)) {
                Optional<Change> raised = plan(call).forOneCycle();
                if (raised.isPresent() && cluster.schedulers().awaitIdle(Duration.ZERO)) {
                    List<String> refusals = cluster.applyForOneCycle(raised.get());
                    if (!refusals.isEmpty()) {
                        throw new IOException(String.join("; ", refusals));
                    }
                }
            }
            return plan(call);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for the scheduler");
        }
    }
}
