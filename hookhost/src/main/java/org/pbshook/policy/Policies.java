package org.pbshook.policy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pbshook.chunks.JobRequest;
import org.pbshook.extension.Call;
import org.pbshook.extension.Extensions;
import org.pbshook.hooks.Schema;
import org.pbshook.memory.MemoryDefaults;
import org.pbshook.memory.MemoryPolicy;
import org.pbshook.memory.Tiers;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Roster;
import org.pbshook.shares.SoftLimits;
import org.pbshook.tags.Borrowing;
import org.pbshook.tags.TagPlan;
import org.pbshook.tags.TagPolicy;

/** The host functions behind the policies' part of the {@code pbshook} module. */
public final class Policies {
    /** Gives the calling hook's checked configuration. */
    public static final String SETTINGS = "policy.settings";

    private final Surroundings site;
    private volatile @Nullable KnownTiers knownTiers;

    /** @param vnodes the version of their roster */
    private record KnownTiers(MemoryPolicy policy, long vnodes, Tiers tiers) {}

    private record ChunkView(long count, long ncpus, Map<String, String> resources) {}

    private record TagsDone(int changed, List<String> warnings) {}

    private record MemoryPlan(@Nullable String refusal, Map<String, String> resources) {}

    private Policies(Surroundings site) {
        this.site = site;
    }

    /** Adds the functions, or replaces those of other surroundings. */
    public static Extensions addTo(Extensions extensions, Surroundings site) {
        Policies policies = new Policies(site);
        policies.questions().forEach(extensions::add);
        return extensions
                .add(SETTINGS, call -> call.hook().settings())
                .add("tags.reconcile", policies::reconcileTags)
                .add("shares.reconcile", Policies::reconcileSoftLimits);
    }

    /** The functions that change nothing, and so can be answered wherever the cluster is nearest. */
    public static Map<String, Extensions.Function> questions(Surroundings site) {
        return new Policies(site).questions();
    }

    private Map<String, Extensions.Function> questions() {
        return Map.of(
                "prime.is_prime", call -> site.isPrime(timeAskedFor(call)),
                "prime.next_change", this::nextChange,
                "chunks.list", Policies::chunks,
                "tags.borrowing_refusal", this::borrowingRefusal,
                "memory.plan", this::memoryPlan,
                "shares.subjob_limit", Policies::subjobLimit,
                "shares.outstanding_refusal", Policies::outstandingRefusal);
    }

    private @Nullable Long nextChange(Call call) throws IOException {
        return site.holidays()
                .calendar()
                .nextChange(timeAskedFor(call).atZone(site.zone()))
                .map(ZonedDateTime::toEpochSecond)
                .orElse(null);
    }

    /** In the first queue that the job can end up in. */
    private static List<ChunkView> chunks(Call call) {
        return JobRequest.of(call.event(), call.earlier()).requests(call.cluster()).stream()
                .limit(1)
                .flatMap(request -> request.chunks().stream())
                .map(chunk -> new ChunkView(chunk.count(), chunk.ncpus(), chunk.resources()))
                .toList();
    }

    private TagsDone reconcileTags(Call call) throws IOException {
        require(call, EventType.PERIODIC);
        TagPolicy policy = Schema.TAGS.of(call.hook());
        TagPlan plan = TagPlan.of(
                policy,
                call.cluster(),
                policy.periodAt(site.holidays().calendar(), now(call).atZone(site.zone())));
        call.made().addAll(plan.changes());
        return new TagsDone(plan.changes().size(), plan.warnings());
    }

    private @Nullable String borrowingRefusal(Call call) throws IOException {
        return Borrowing.refusal(
                        Schema.TAGS.of(call.hook()),
                        startingJob(call),
                        call.cluster(),
                        site.holidays().calendar(),
                        now(call).atZone(site.zone()))
                .orElse(null);
    }

    private MemoryPlan memoryPlan(Call call) throws IOException {
        JobRequest job = JobRequest.of(call.event(), call.earlier());
        Optional<String> refusal =
                MemoryDefaults.missingUnit(call.event().objects().get("job").entries("Resource_List"));
        if (refusal.isPresent()) {
            return new MemoryPlan(refusal.get(), Map.of());
        }
        MemoryPolicy policy = Schema.MEMORY.of(call.hook());
        return new MemoryPlan(
                null, MemoryDefaults.of(policy, job, call.cluster(), () -> tiers(call, policy), site.enforcesMemory()));
    }

    private Tiers tiers(Call call, MemoryPolicy policy) {
        long vnodes =
                call.cluster().roster(ObjectKind.VNODE).map(Roster::version).orElse(0L);
        KnownTiers known = knownTiers;
        if (known == null || known.policy() != policy || vnodes == 0 || known.vnodes() != vnodes) {
            known = new KnownTiers(
                    policy, vnodes, new Tiers(policy, List.copyOf(call.cluster().listKept(ObjectKind.VNODE))));
            knownTiers = known;
        }
        return known.tiers();
    }

    private static Map<String, String> reconcileSoftLimits(Call call) {
        require(call, EventType.PERIODIC);
        List<Change> changes = SoftLimits.plan(Schema.GUARANTEE.of(call.hook()), call.cluster());
        call.made().addAll(changes);
        return changes.stream().collect(Collectors.toMap(Change::key, Change::after));
    }

    private static @Nullable String outstandingRefusal(Call call) {
        return Schema.OUTSTANDING
                .of(call.hook())
                .refusal(startingJob(call), call.cluster(), now(call))
                .orElse(null);
    }

    private static @Nullable Long subjobLimit(Call call) {
        return Schema.OUTSTANDING
                .of(call.hook())
                .subjobLimit(call.event(), call.earlier(), call.cluster())
                .orElse(null);
    }

    private static PbsObject startingJob(Call call) {
        require(call, EventType.RUNJOB);
        return call.event().objects().get("job").with(call.earlier());
    }

    private static void require(Call call, EventType event) {
        if (call.event().type() != event) {
            throw new IllegalArgumentException("this is for %s events, not %s"
                    .formatted(event, call.event().type()));
        }
    }

    private static Instant timeAskedFor(Call call) {
        JsonNode at = call.arguments().path(0);
        if (at.isNull() || at.isMissingNode()) {
            return now(call);
        }
        if (!at.isNumber() || Math.abs(at.asDouble()) > 1e11) {
            throw new IllegalArgumentException("invalid time %s: expected a date, or seconds since 1970".formatted(at));
        }
        return Instant.ofEpochSecond((long) Math.floor(at.asDouble()));
    }

    /** The offset is read first, so that a stopped clock is never read as a moment before its time. */
    private static Instant now(Call call) {
        Duration offset = call.cluster().clockOffset();
        return Instant.now().plus(offset).truncatedTo(ChronoUnit.SECONDS);
    }
}
