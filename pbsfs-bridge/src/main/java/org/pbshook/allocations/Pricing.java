package org.pbshook.allocations;

import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.pbshook.chunks.CompletedRequest;
import org.pbshook.chunks.Destination;
import org.pbshook.chunks.JobRequest;
import org.pbshook.model.ArrayIndices;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.JobId;
import org.pbshook.model.Owner;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.shares.ExpectedJob;
import org.pbshook.shares.JobAttributes;

/** Works out what jobs cost. */
public record Pricing(AllocationSettings settings, ResourceTable resources) {
    static final String REMAINING = "array_indices_remaining";

    private static final String SUBMITTED = "array_indices_submitted";
    private static final BigDecimal KILOBYTES_PER_GIGABYTE = BigDecimal.valueOf(1 << 20);

    /**
     * What an event asks of a project.
     *
     * @param before what the job cost the same project until now; null for a start, and if the job is new to the project
     */
    public record Request(JobCost cost, @Nullable JobCost before) {
        long increase() {
            return cost.total() - (before == null ? 0 : before.total());
        }

        private boolean asksForMore() {
            return before == null || increase() > 0 || (cost.walltime() == null && before.walltime() != null);
        }
    }

    /** All that is read of a job. */
    public List<String> attributes() {
        return List.of(
                "job_state",
                "substate",
                "queue",
                "Job_Owner",
                settings.attribute(),
                "ctime",
                "stime",
                "run_count",
                "Execution_Time",
                SUBMITTED,
                REMAINING,
                JobAttributes.RESOURCES);
    }

    /** The cost of a job that the server holds. */
    public JobCost of(PbsObject job) {
        Map<String, String> asked = job.entries(JobAttributes.RESOURCES);
        Optional<Long> walltime =
                JobAttributes.hasStarted(job) ? JobAttributes.walltime(job) : JobAttributes.longestWalltime(asked);
        return cost(job, job.get("queue").orElse(""), name -> amount(name, asked.get(name)), walltime);
    }

    /**
     * Empty if the event asks for nothing more than the job has already, or if the server is going to refuse it.
     *
     * @param earlier what hooks have changed so far
     */
    public Optional<Request> of(Event event, List<Change> earlier, Cluster cluster) {
        PbsObject job = Optional.ofNullable(event.objects().get("job"))
                .map(it -> it.with(earlier))
                .orElse(null);
        if (job == null) {
            throw new IllegalArgumentException("a %s event has no job to reserve for".formatted(event.type()));
        }
        Optional<Request> request = switch (event.type()) {
            case QUEUEJOB -> {
                PbsObject owned = with(job, Map.of("Job_Owner", event.requestor() + "@"));
                yield expected(owned, event, earlier, cluster).map(cost -> new Request(cost, null));
            }
            case MODIFYJOB -> altered(job, event, earlier, cluster);
            case MOVEJOB -> moved(job, event, cluster);
            case RUNJOB ->
                Optional.of(new Request(of(with(job, Map.of("job_state", "R"))).withRuns(1), null));
            default ->
                throw new IllegalArgumentException(
                        "this is for queuejob, modifyjob, movejob and runjob events, not " + event.type());
        };
        return request.filter(Request::asksForMore);
    }

    private Optional<Request> altered(PbsObject request, Event event, List<Change> earlier, Cluster cluster) {
        PbsObject old = Objects.requireNonNull(event.objects().get("job_o"));
        PbsObject job = with(old, request.attributes());
        JobCost before = of(old);
        Optional<JobCost> after = JobRequest.of(event, earlier).changesChunks() || changesHostResource(request)
                ? expected(job, event, earlier, cluster)
                : Optional.of(of(job));
        return after.map(cost -> new Request(cost, cost.project().equals(before.project()) ? before : null));
    }

    private boolean changesHostResource(PbsObject request) {
        return request.entries(JobAttributes.RESOURCES).keySet().stream()
                .anyMatch(name ->
                        resources.find(name).filter(ResourceDef::isHostLevel).isPresent());
    }

    private Optional<Request> moved(PbsObject job, Event event, Cluster cluster) {
        String source = Optional.ofNullable(event.objects().get("src_queue"))
                .map(PbsObject::name)
                .orElse("");
        JobCost before = of(with(job, Map.of("queue", source)));
        return Destination.of(job.get("queue").orElse(""), cluster).stream()
                .map(destination ->
                        of(with(job, Map.of("queue", destination.queue().name()))))
                .max(Comparator.comparingLong(JobCost::total))
                .map(cost -> new Request(cost, before));
    }

    /** Behind a routing queue, the job counts as its dearest until it has been routed. */
    private Optional<JobCost> expected(PbsObject job, Event event, List<Change> earlier, Cluster cluster) {
        return ExpectedJob.of(event, earlier, cluster).stream()
                .map(expected -> cost(
                        job,
                        expected.request().destination().queue().name(),
                        name -> expectedAmount(name, job, expected.request()),
                        expected.walltime()))
                .max(Comparator.comparingLong(JobCost::total));
    }

    private BigDecimal expectedAmount(String name, PbsObject job, CompletedRequest request) {
        if (resources.find(name).filter(ResourceDef::isHostLevel).isEmpty()) {
            return amount(
                    name,
                    job.get(JobAttributes.RESOURCES + "." + name)
                            .orElse(request.destination().defaults().jobWide().get(name)));
        }
        return request.chunks().stream()
                .map(chunk -> amount(name, chunk.resources().get(name)).multiply(BigDecimal.valueOf(chunk.count())))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private JobCost cost(PbsObject job, String queue, Function<String, BigDecimal> amounts, Optional<Long> walltime) {
        BigDecimal rate = settings.rates().entrySet().stream()
                .map(each -> each.getValue().multiply(amounts.apply(each.getKey())))
                .reduce(BigDecimal.ZERO, BigDecimal::add)
                .multiply(settings.queueRates().getOrDefault(queue, BigDecimal.ONE));
        long runs = JobId.parse(job.name()).isSubjob()
                ? 1
                : job.get(REMAINING)
                        .or(() -> job.get(SUBMITTED))
                        .map(indices -> ArrayIndices.parse(indices).size())
                        .orElse(1L);
        String user = job.get("Job_Owner")
                .map(owner -> Owner.parse(owner).user())
                .or(() -> job.get("euser"))
                .orElse("");
        return new JobCost(settings.projectOf(job), user, rate, walltime.orElse(null), runs);
    }

    /** A value that is no number counts as nothing. The server refuses it, or doctor reports the resource's type. */
    private BigDecimal amount(String name, @Nullable String value) {
        Optional<ResourceDef> resource = resources.find(name);
        if (value == null || resource.isEmpty()) {
            return BigDecimal.ZERO;
        }
        try {
            BigDecimal amount = resource.get().amount(value).max(BigDecimal.ZERO);
            return resource.get().type().equals("size") ? amount.divide(KILOBYTES_PER_GIGABYTE) : amount;
        } catch (IllegalArgumentException _) {
            return BigDecimal.ZERO;
        }
    }

    /** An empty value unsets. */
    private static PbsObject with(PbsObject job, Map<String, String> values) {
        Map<String, String> attributes = new HashMap<>(job.attributes());
        attributes.putAll(values);
        attributes.values().removeIf(String::isEmpty);
        return new PbsObject(job.kind(), job.name(), attributes);
    }
}
