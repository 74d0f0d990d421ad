package org.pbshook.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.extension.Call;
import org.pbshook.extension.Extensions;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.Schema;
import org.pbshook.model.EventType;
import org.pbshook.setup.LiveSite;
import org.pbshook.setup.Prerequisite;
import org.pbshook.setup.Step;
import org.pbshook.tags.Borrowing;
import org.pbshook.tags.TagPlan;
import org.pbshook.tags.TagPolicy;

/** Node tags that follow the scheduler's prime-time calendar. */
public final class PrimeQlist implements Policy {
    public static final Schema<TagPolicy> SCHEMA = new Schema<>("prime_qlist", TagPolicy::of);

    private record TagsDone(int changed, List<String> warnings) {}

    @Override
    public String name() {
        return "prime_qlist";
    }

    @Override
    public String problem() {
        return "Nodes that are set aside for daytime work stand idle at night.";
    }

    @Override
    public Optional<Schema<?>> schema() {
        return Optional.of(SCHEMA);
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
    public Map<String, Extensions.Function> questions(Surroundings site) {
        return Map.of("tags.borrowing_refusal", call -> borrowingRefusal(site, call));
    }

    @Override
    public Map<String, Extensions.Function> actions(Surroundings site) {
        return Map.of("tags.reconcile", call -> reconcileTags(site, call));
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
        TagPolicy policy = SCHEMA.of(hook);
        List<Prerequisite> needs = new ArrayList<>();
        site.cluster().ifPresent(cluster -> {
            Optional<String> fault = TagPlan.resourceFault(policy, cluster);
            String cause = "prime_qlist cannot work: " + fault.orElse("");
            if (fault.isPresent()
                    && cluster.facts()
                            .resources()
                            .findIgnoringCase(policy.resource())
                            .isPresent()) {
                needs.add(Prerequisite.manual(
                        "tags", cause, "name a string_array host resource under \"resource\" in its configuration"));
                return;
            }
            needs.add(Prerequisite.of("tags", cause, Step.resource(policy.resource(), "string_array", "h")));
            site.schedulers().forEach(scheduler -> needs.add(Prerequisite.heeded(scheduler, policy.resource())));
            if (fault.isEmpty()) {
                TagPlan.warnings(policy, cluster)
                        .forEach(warning -> needs.add(Prerequisite.manual(
                                        "tags", warning, "list its vnodes in the configuration of prime_qlist")
                                .optional()));
            }
        });
        return needs;
    }

    private static TagsDone reconcileTags(Surroundings site, Call call) throws IOException {
        Policies.require(call, EventType.PERIODIC);
        TagPolicy policy = SCHEMA.of(call.hook());
        TagPlan plan = TagPlan.of(
                policy,
                call.cluster(),
                policy.periodAt(site.holidays().calendar(), Policies.now(call).atZone(site.zone())));
        call.made().addAll(plan.changes());
        return new TagsDone(plan.changes().size(), plan.warnings());
    }

    private static @Nullable String borrowingRefusal(Surroundings site, Call call) throws IOException {
        return Borrowing.refusal(
                        SCHEMA.of(call.hook()),
                        Policies.startingJob(call),
                        call.cluster(),
                        site.holidays().calendar(),
                        Policies.now(call).atZone(site.zone()))
                .orElse(null);
    }
}
