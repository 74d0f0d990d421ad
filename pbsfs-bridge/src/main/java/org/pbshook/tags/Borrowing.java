package org.pbshook.tags;

import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.pbshook.chunks.CompletedRequest;
import org.pbshook.chunks.JobRequest;
import org.pbshook.chunks.ServerResources;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ExecVnode;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.Select;
import org.pbshook.prime.PrimeCalendar;
import org.pbshook.shares.ExpectedJob;
import org.pbshook.shares.JobAttributes;
import org.pbshook.shares.JobPlan;

/** What {@code prime_qlist} does when a job is submitted, altered or started: see {@link PrimeWindow}. */
public final class Borrowing {
    static final String SELECT = JobAttributes.RESOURCES + ".select";
    static final String JOB_WIDE = JobAttributes.RESOURCES + "." + PrimeWindow.RESOURCE;

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("EEE HH:mm", Locale.ENGLISH);

    private Borrowing() {}

    /** Why the server cannot hold windows; empty if it can. */
    public static Optional<String> resourceFault(Cluster cluster) {
        Predicate<ResourceDef> suits = found -> found.type().equals("string_array")
                && found.isHostLevel()
                && found.flags().contains("r");
        return ServerResources.fault(cluster, PrimeWindow.RESOURCE, "type=string_array,flag=hr", suits);
    }

    /** @param earlier what hooks have changed so far */
    public static JobPlan plan(
            TagPolicy policy,
            Event event,
            List<Change> earlier,
            Cluster cluster,
            PrimeCalendar calendar,
            ZonedDateTime now) {
        if (!policy.limitsBorrowers() || resourceFault(cluster).isPresent()) {
            return JobPlan.NOTHING;
        }
        return switch (event.type()) {
            case QUEUEJOB, MODIFYJOB -> planRequest(policy, event, earlier, cluster);
            case RUNJOB ->
                startRefusal(policy, JobAttributes.jobOf(event).with(earlier), cluster, calendar, now)
                        .map(JobPlan::refused)
                        .orElse(JobPlan.NOTHING);
            default -> JobPlan.REVIEW;
        };
    }

    /** The window of each chunk; empty text where it needs none. */
    static List<String> windows(TagPolicy policy, CompletedRequest request, Optional<Long> walltime) {
        String otherwise = policy.borrowingTagOf(request.destination()).isPresent() ? PrimeWindow.ANY : "";
        return request.chunks().stream()
                .map(chunk -> Optional.ofNullable(chunk.resources().get(policy.resource()))
                        .filter(policy::isBorrower)
                        .map(tag -> PrimeWindow.requested(tag, walltime))
                        .orElse(otherwise))
                .toList();
    }

    static List<String> windowsIn(Select select) {
        return select.chunks().stream()
                .map(chunk -> chunk.resources().stream()
                        .filter(Borrowing::isWindow)
                        .map(Map.Entry::getValue)
                        .collect(Collectors.joining(",")))
                .toList();
    }

    /** @param windows by the chunk's position; empty text for none */
    static String withWindows(Select select, IntFunction<String> windows) {
        List<Select.Chunk> chunks = new ArrayList<>();
        for (Select.Chunk chunk : select.chunks()) {
            List<Map.Entry<String, String>> resources = new ArrayList<>(chunk.resources());
            resources.removeIf(Borrowing::isWindow);
            String window = windows.apply(chunks.size());
            if (!window.isEmpty()) {
                resources.add(Map.entry(PrimeWindow.RESOURCE, window));
            }
            chunks.add(
                    new Select.Chunk(resources.isEmpty() && chunk.count().isEmpty() ? "1" : chunk.count(), resources));
        }
        return new Select(chunks).toString();
    }

    private static boolean isWindow(Map.Entry<String, String> resource) {
        return resource.getKey().equalsIgnoreCase(PrimeWindow.RESOURCE);
    }

    /** Where the window is not certain, the job gets its queue's default, which is no borrowed vnode, until its review. */
    private static JobPlan planRequest(TagPolicy policy, Event event, List<Change> earlier, Cluster cluster) {
        PbsObject old = event.objects().getOrDefault("job_o", PbsObject.stub(ObjectKind.JOB, ""));
        boolean isNew = event.type() == EventType.QUEUEJOB;
        List<ExpectedJob> expected = ExpectedJob.of(event, earlier, cluster);
        if (expected.isEmpty() || !(isNew || JobAttributes.isAlterable(old))) {
            return JobPlan.REVIEW;
        }
        List<List<String>> choices = expected.stream()
                .map(job -> windows(policy, job.request(), job.walltime()))
                .distinct()
                .toList();
        boolean certain = choices.size() == 1;
        IntFunction<String> windows = chunk -> certain ? choices.getFirst().get(chunk) : "";
        Map<String, String> asked = JobRequest.of(event, earlier).asked();
        CompletedRequest.Form form = expected.getFirst().request().form();
        boolean wasJobWide = old.get(JOB_WIDE).isPresent();
        boolean wasSelected = !wasJobWide && old.get(SELECT).orElse("").contains(PrimeWindow.RESOURCE);
        Map<String, Object> resources = new HashMap<>();
        if (wasJobWide || asked.containsKey(PrimeWindow.RESOURCE)) {
            resources.put(PrimeWindow.RESOURCE, "");
        }
        if (asked.containsKey("nodes")) {
            // The server makes such a job's select without job-wide resources, and ignores nodes once a select is set.
            return wasSelected && !asked.containsKey("select")
                    ? JobPlan.refused("This job has a select, which overrides nodes; change its size with -l select")
                    : new JobPlan(null, resources, true);
        }
        if ((asked.containsKey("select") || wasSelected)
                && form instanceof CompletedRequest.Form.Selected(Select select)) {
            String wanted = withWindows(select, windows);
            if (!wanted.equals(asked.getOrDefault("select", old.get(SELECT).orElse("")))) {
                resources.put("select", wanted);
            }
            return new JobPlan(null, resources, !certain || !isNew);
        }
        boolean jobWide = wasJobWide || (isNew && form instanceof CompletedRequest.Form.JobWide);
        if (jobWide && !windows.apply(0).isEmpty()) {
            resources.put(PrimeWindow.RESOURCE, windows.apply(0));
        }
        return new JobPlan(null, resources, !certain || !isNew || !jobWide);
    }

    /**
     * The scheduler places a job that is too long only if it was misled, as by a walltime that changed without a
     * modifyjob event.
     *
     * @param job about to start, so with its {@code exec_vnode}
     */
    private static Optional<String> startRefusal(
            TagPolicy policy, PbsObject job, Cluster cluster, PrimeCalendar calendar, ZonedDateTime now) {
        Optional<ZonedDateTime> due = calendar.isPrime(now) ? Optional.of(now) : calendar.nextChange(now);
        Optional<Long> walltime = JobAttributes.walltime(job);
        if (due.isEmpty()
                || (walltime.isPresent()
                        && walltime.get() <= Duration.between(now, due.get()).toSeconds())) {
            return Optional.empty();
        }
        String why = walltime.isEmpty() ? "has no walltime" : "would not have ended by then";
        return firstBorrowedVnode(policy, job, cluster)
                .map(vnode -> "%s is borrowed until prime time (%s), and the job %s"
                        .formatted(vnode, TIME.format(due.get()), why));
    }

    private static Optional<String> firstBorrowedVnode(TagPolicy policy, PbsObject job, Cluster cluster) {
        Map<String, Boolean> existenceCache = new HashMap<>();
        Predicate<String> exists = name -> existenceCache.computeIfAbsent(
                name, _ -> cluster.findCached(ObjectKind.VNODE, name).isPresent());
        List<TagPolicy.Rule> rules = job.get("schedselect").map(Select::parse).stream()
                .flatMap(select -> select.chunks().stream())
                .flatMap(chunk -> chunk.resources().stream())
                .filter(asked -> asked.getKey().equals(policy.resource()))
                .map(asked -> policy.tags().get(asked.getValue()))
                .filter(Objects::nonNull)
                .toList();
        return ExecVnode.parse(job.get("exec_vnode").orElse("")).parts().stream()
                .map(ExecVnode.Part::vnode)
                .filter(vnode -> rules.stream().anyMatch(rule -> rule.borrows(vnode, exists)))
                .findFirst();
    }
}
