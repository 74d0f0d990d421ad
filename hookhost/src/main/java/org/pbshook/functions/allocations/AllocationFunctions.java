package org.pbshook.functions.allocations;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.pbshook.allocations.Admission;
import org.pbshook.allocations.AllocationSettings;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.allocations.Balance;
import org.pbshook.allocations.Charges;
import org.pbshook.allocations.EndedRun;
import org.pbshook.allocations.History;
import org.pbshook.allocations.Hours;
import org.pbshook.allocations.JobCost;
import org.pbshook.allocations.Members;
import org.pbshook.allocations.Pricing;
import org.pbshook.allocations.Project;
import org.pbshook.allocations.Reservation;
import org.pbshook.format.Json;
import org.pbshook.functions.FunctionCall;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.PolicySchema;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.PbsObject;
import org.pbshook.shares.JobAttributes;

/** {@code pbshook.allocations}. */
public final class AllocationFunctions {
    public static final PolicySchema<AllocationSettings> SCHEMA =
            new PolicySchema<>("allocations", AllocationSettings::of);

    /**
     * The functions that need the job's cost. A worker works that out beside its cluster cache, with {@link #price},
     * and gives it to the daemon as the only argument.
     */
    public static final Set<String> PRICED = Set.of("allocations.request", "allocations.reserve", "allocations.defer");

    private static final String SHORTFALL_NOTE = "allocations.shortfall";

    private final SiteAllocations site;

    private record Asked(
            String project, String user, @Nullable Double hours, boolean isNew, boolean hasGrant, boolean isMember) {}

    private AllocationFunctions(SiteAllocations site) {
        this.site = site;
    }

    public static void addTo(HostFunctions hostFunctions, SiteAllocations site) {
        AllocationFunctions functions = new AllocationFunctions(site);
        hostFunctions
                .add("allocations.request", functions::request)
                .add("allocations.reserve", functions::reserve)
                .add("allocations.defer", functions::defer)
                .add("allocations.settle", functions::settle)
                .add("allocations.balance", functions::balance);
    }

    /** Null if the event asks for nothing more. */
    public static Pricing.@Nullable Request price(FunctionCall call) {
        return pricing(call.hook(), call.cluster())
                .of(call.event(), call.earlierChanges(), call.cluster())
                .orElse(null);
    }

    public static Pricing pricing(Hook hook, Cluster cluster) {
        return new Pricing(SCHEMA.parsedFor(hook), cluster.facts().resources());
    }

    private static Optional<Pricing.Request> priced(FunctionCall call) throws IOException {
        return Optional.ofNullable(
                call.arguments().isEmpty()
                        ? price(call)
                        : Json.MAPPER.treeToValue(call.arguments().get(0), Pricing.Request.class));
    }

    private @Nullable Asked request(FunctionCall call) throws IOException {
        Optional<Pricing.Request> request = priced(call);
        if (request.isEmpty()) {
            return null;
        }
        JobCost cost = request.get().cost();
        boolean isStart = call.event().type() == EventType.RUNJOB;
        boolean isNew = request.get().before() == null && !isStart;
        // PBS raises no modifyjob event for pbs_asyalterjob, so a job's project is checked again at its start.
        boolean mustBeMember = isNew || isStart;
        Optional<Members> members = site.storeFor(call).projects().membersOf(cost.project());
        return new Asked(
                cost.project(),
                cost.user(),
                cost.walltime() == null ? null : Hours.of(cost.total()),
                isNew,
                members.isPresent(),
                !mustBeMember || members.orElse(Members.ANYONE).admits(cost.user(), site.groups()));
    }

    private @Nullable String reserve(FunctionCall call) throws IOException {
        Optional<Pricing.Request> request = priced(call);
        if (request.isEmpty()) {
            return null;
        }
        Admission admission = new Admission(site.storeFor(call));
        PbsObject job = JobAttributes.jobOf(call.event());
        JobCost cost = request.get().cost();
        boolean isStart = call.event().type() == EventType.RUNJOB;
        String name = isStart
                ? Reservation.runName(job, 1)
                : (String) call.runNotes()
                        .computeIfAbsent(
                                "allocations.key",
                                _ -> call.eventKey().isEmpty()
                                        ? UUID.randomUUID().toString()
                                        : call.eventKey());
        Optional<String> shortfall = isStart
                ? admission.start(job, cost, now(call))
                : admission.reserve(request.get(), name, jobId(call.event()), now(call));
        if (shortfall.isPresent()) {
            call.runNotes().put(SHORTFALL_NOTE, true);
        } else {
            site.onReserved(call, isStart ? Reservation.Kind.RUN : Reservation.Kind.REQUEST, name);
            call.effects()
                    .accept("reserve %s cpu-hours of project %s".formatted(Hours.format(cost.total()), cost.project()));
        }
        return shortfall.orElse(null);
    }

    /** The full id of an event's job; empty for a submission. */
    public static String jobId(Event event) {
        return event.type() == EventType.QUEUEJOB
                ? ""
                : event.objects()
                        .getOrDefault("job_o", JobAttributes.jobOf(event))
                        .name();
    }

    private long defer(FunctionCall call) throws IOException {
        call.requireEvent(EventType.RUNJOB);
        Instant until = call.now().plus(Admission.DEFERRAL);
        JobCost cost = priced(call).orElseThrow().cost();
        // A job that is refused for another reason would be woken again and again, since its project can pay.
        if (call.runNotes().containsKey(SHORTFALL_NOTE) || cost.walltime() == null) {
            new Admission(site.storeFor(call)).defer(JobAttributes.jobOf(call.event()), cost, until);
        }
        return until.getEpochSecond();
    }

    private @Nullable Double settle(FunctionCall call) throws IOException {
        call.requireEvent(EventType.JOBOBIT);
        JsonNode factor = call.argument("factor");
        boolean isGiven = !factor.isNull() && !factor.isMissingNode();
        if (isGiven && (!factor.isNumber() || factor.asDouble() < 0)) {
            throw new IllegalArgumentException("invalid factor %s: expected a number, 0 or more".formatted(factor));
        }
        Pricing pricing = pricing(call.hook(), call.cluster());
        Optional<EndedRun> ended = EndedRun.of(JobAttributes.jobOf(call.event()), call.now());
        if (ended.isEmpty()) {
            return null;
        }
        Optional<History.Change> charged = new Charges(site.storeFor(call))
                .charge(
                        ended.get().isEstimated() ? site.complete(ended.get()) : ended.get(),
                        isGiven ? factor.decimalValue() : BigDecimal.ONE,
                        pricing,
                        site.zone(),
                        "hook " + call.hook().name())
                .map(History.Entry::change);
        charged.ifPresent(change -> call.effects()
                .accept("charge %s cpu-hours to project %s"
                        .formatted(Hours.format(-change.amount()), change.project())));
        return charged.map(change -> Hours.of(-change.amount())).orElse(null);
    }

    private @Nullable Balance balance(FunctionCall call) throws IOException {
        JsonNode name = call.argument("project");
        if (!name.isTextual()) {
            throw new IllegalArgumentException("invalid project %s: expected its name".formatted(name));
        }
        AllocationStore store = site.storeFor(call);
        Optional<Project> project = store.projects().find(name.asText());
        return project.isPresent() ? Balance.of(project.get(), store, now(call)) : null;
    }

    private ZonedDateTime now(FunctionCall call) {
        return call.exactTime().atZone(site.zone());
    }
}
