package org.pbshook.policy;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pbshook.extension.Call;
import org.pbshook.extension.Extensions;
import org.pbshook.hooks.Schema;
import org.pbshook.model.ObjectKind;
import org.pbshook.shares.Outstanding;

/** A cap on the cpu-hours that a user's running jobs still have ahead of them. */
public final class MaxOutstanding implements Policy {
    public static final Schema<Outstanding> SCHEMA = new Schema<>("max_outstanding", Outstanding::of);

    @Override
    public String name() {
        return "max_outstanding";
    }

    @Override
    public String problem() {
        return "One user's long jobs tie up the cluster for days.";
    }

    @Override
    public Optional<Schema<?>> schema() {
        return Optional.of(SCHEMA);
    }

    @Override
    public Set<ObjectKind> kept() {
        return Set.of(ObjectKind.JOB);
    }

    @Override
    public Map<String, Extensions.Function> questions(Surroundings site) {
        return Map.of(
                "shares.subjob_limit",
                MaxOutstanding::subjobLimit,
                "shares.outstanding_refusal",
                MaxOutstanding::refusal);
    }

    private static @Nullable String refusal(Call call) {
        return SCHEMA.of(call.hook())
                .refusal(Policies.startingJob(call), call.cluster(), Policies.now(call))
                .orElse(null);
    }

    private static @Nullable Long subjobLimit(Call call) {
        return SCHEMA.of(call.hook())
                .subjobLimit(call.event(), call.earlier(), call.cluster())
                .orElse(null);
    }
}
