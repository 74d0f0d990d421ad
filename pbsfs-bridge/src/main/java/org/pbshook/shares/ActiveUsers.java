package org.pbshook.shares;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.pbshook.chunks.Destination;
import org.pbshook.chunks.ServerDefaults;
import org.pbshook.chunks.ServerResources;
import org.pbshook.model.Cluster;
import org.pbshook.model.EntityLimits;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Select;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;

/** Finds the users who take a share: those with a job that runs, or that could run if the cluster were empty. */
public final class ActiveUsers {
    private static final Set<String> STARTED = Set.of("R", "S");
    private static final Set<String> READY = Set.of("Q", "B");
    private static final Set<String> DEFERRED = Set.of("H", "W");
    private static final BigDecimal UNLIMITED = BigDecimal.valueOf(Integer.MAX_VALUE);

    private final ResourceTable resources;
    private final Predicate<String> isChecked;
    private final PbsObject server;
    private final Map<String, PbsObject> queues;
    private final List<List<PbsObject>> hosts;
    private final Map<List<String>, Boolean> fitCache = new HashMap<>();

    /** @param hasDeferredJobs whether another user's job is held or waits for its time, which ends without an event */
    public record Users(Set<String> active, boolean hasDeferredJobs) {}

    private ActiveUsers(Cluster cluster, Predicate<String> isChecked) {
        this.resources = cluster.facts().resources();
        this.isChecked = isChecked;
        this.server = cluster.find(ObjectKind.SERVER, "").orElseThrow();
        this.queues =
                cluster.list(ObjectKind.QUEUE, "").stream().collect(Collectors.toMap(PbsObject::name, queue -> queue));
        this.hosts = List.copyOf(cluster.list(ObjectKind.VNODE, "").stream()
                .filter(SoftLimits::isUsable)
                .collect(Collectors.groupingBy(
                        vnode -> vnode.get("resources_available.host").orElse(vnode.name())))
                .values());
    }

    /**
     * @param jobs all unfinished jobs, with {@link JobAttributes#ATTRIBUTES}
     * @param checked whether the scheduler keeps a chunk off a vnode that lacks a resource
     */
    public static Users of(Cluster cluster, List<PbsObject> jobs, Predicate<String> checked) {
        ActiveUsers finder = new ActiveUsers(cluster, checked);
        Set<String> active = jobs.stream()
                .filter(job -> STARTED.contains(JobAttributes.state(job)))
                .map(JobAttributes::user)
                .collect(Collectors.toCollection(HashSet::new));
        boolean anyRuns = !active.isEmpty();
        for (PbsObject job : jobs) {
            if (READY.contains(JobAttributes.state(job))
                    && !active.contains(JobAttributes.user(job))
                    && finder.couldRun(job)) {
                active.add(JobAttributes.user(job));
            }
        }
        Predicate<PbsObject> isDeferred =
                job -> DEFERRED.contains(JobAttributes.state(job)) && !active.contains(JobAttributes.user(job));
        return new Users(Set.copyOf(active), anyRuns && jobs.stream().anyMatch(isDeferred));
    }

    private boolean couldRun(PbsObject job) {
        PbsObject queue = queues.get(job.get("queue").orElse(""));
        if (queue == null
                || Destination.isRouting(queue)
                || !queue.get("started").flatMap(StateCodes::parseBoolean).orElse(false)) {
            return false;
        }
        String select = job.get("schedselect").orElse("1");
        String place = job.get(JobAttributes.RESOURCES + ".place").orElse("free");
        try {
            return isWithinLimits(job, server)
                    && isWithinLimits(job, queue)
                    && fitCache.computeIfAbsent(List.of(select, place), _ -> fits(select, List.of(place.split(":"))));
        } catch (IllegalArgumentException _) {
            // One job's odd value must not stop everyone's shares.
            return true;
        }
    }

    /** Whether the job by itself is within its user's hard limits. */
    private boolean isWithinLimits(PbsObject job, PbsObject owner) {
        return owner.entries("max_run_res").entrySet().stream().allMatch(entry -> {
            Map<String, String> limits = EntityLimits.parse(entry.getValue());
            ResourceDef resource = resources.find(entry.getKey()).orElse(null);
            String asked =
                    job.get(JobAttributes.RESOURCES + "." + entry.getKey()).orElse(null);
            if (resource == null || asked == null || !isAmount(resource)) {
                return true;
            }
            String own = limits.getOrDefault("u:" + JobAttributes.user(job), limits.get("u:" + EntityLimits.EVERYONE));
            return Stream.of(own, limits.get("o:PBS_ALL"))
                    .filter(Objects::nonNull)
                    .allMatch(limit -> resource.amount(asked).compareTo(resource.amount(limit)) <= 0);
        });
    }

    /** Each kind of chunk is tried alone, so in case of doubt a job counts as one that fits. */
    private boolean fits(String select, List<String> place) {
        return Select.parse(select).chunks().stream().allMatch(chunk -> {
            LongStream each = hosts.stream().mapToLong(host -> chunkCapacity(host, chunk));
            long room = place.contains("pack")
                    ? each.max().orElse(0)
                    : each.map(count -> place.contains("scatter") ? Math.min(count, 1) : count)
                            .sum();
            return room >= chunk.quantity();
        });
    }

    /** How many such chunks an empty host holds. A chunk may be spread over the host's vnodes. */
    private long chunkCapacity(List<PbsObject> host, Select.Chunk chunk) {
        BigDecimal room = UNLIMITED;
        for (Map.Entry<String, String> asked : chunk.resources()) {
            Optional<ResourceDef> found =
                    resources.findIgnoringCase(asked.getKey()).filter(resource -> isChecked.test(resource.name()));
            if (found.isPresent()) {
                room = room.min(chunkCapacity(host, found.get(), ServerDefaults.unquoted(asked.getValue())));
            }
        }
        return room.longValue();
    }

    private static BigDecimal chunkCapacity(List<PbsObject> host, ResourceDef resource, String wanted) {
        List<String> offered = host.stream()
                .map(vnode -> vnode.get("resources_available." + resource.name())
                        .orElse(Set.of("host", "vnode").contains(resource.name()) ? vnode.name() : ""))
                .toList();
        if (offered.stream().anyMatch(value -> value.startsWith("@"))) {
            return UNLIMITED;
        }
        if (isAmount(resource)) {
            BigDecimal each = resource.amount(wanted);
            return each.signum() <= 0
                    ? UNLIMITED
                    : ServerResources.total(host, resource).divide(each, 0, RoundingMode.DOWN);
        }
        boolean flag = StateCodes.parseBoolean(wanted).orElse(false);
        Predicate<String> matches = resource.isText()
                ? value -> Stream.of(value.split(",")).map(String::strip).anyMatch(wanted::equalsIgnoreCase)
                : value -> StateCodes.parseBoolean(value).orElse(false) == flag;
        return offered.stream().anyMatch(matches) ? UNLIMITED : BigDecimal.ZERO;
    }

    /** Times, such as {@code walltime}, are of type long too. */
    private static boolean isAmount(ResourceDef resource) {
        return Set.of("long", "size", "float").contains(resource.type()) && resource.valueType() != ValueType.DURATION;
    }
}
