package org.pbshook.tags;

import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.chunks.CompletedRequest;
import org.pbshook.chunks.Destination;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Select;
import org.pbshook.prime.PrimeCalendar;
import org.pbshook.shares.JobAttributes;
import org.pbshook.shares.NeededChanges;

/**
 * What must change for the scheduler to keep long jobs off borrowed vnodes. Planning touches nothing.
 *
 * @param changes of queues, waiting jobs and vnodes; they must be made before any tag is lent
 * @param validFor how long the vnodes' lists stay right; empty if they do until prime time starts or ends
 * @param jobWideAttempts the jobs that are given a job-wide {@link PrimeWindow}, which the server may refuse
 */
public record WindowPlan(List<Change> changes, Optional<Duration> validFor, Set<String> jobWideAttempts) {
    private static final String VNODE_ATTRIBUTE = "resources_available." + PrimeWindow.RESOURCE;
    private static final String QUEUE_ATTRIBUTE = "default_chunk." + PrimeWindow.RESOURCE;

    /**
     * @param jobs all unfinished jobs, with {@link JobAttributes#ATTRIBUTES}
     * @param earlierAttempts the last plan's {@link #jobWideAttempts}
     */
    public static WindowPlan of(
            TagPolicy policy,
            Cluster cluster,
            List<PbsObject> jobs,
            PrimeCalendar calendar,
            ZonedDateTime now,
            Set<String> earlierAttempts) {
        if (!policy.limitsBorrowers()) {
            return new WindowPlan(removal(cluster, jobs), Optional.empty(), Set.of());
        }
        List<Change> changes = new ArrayList<>();
        PbsObject server = cluster.find(ObjectKind.SERVER, "").orElseThrow();
        Map<String, Destination> queues = new HashMap<>();
        for (PbsObject queue : cluster.list(ObjectKind.QUEUE, "")) {
            if (!Destination.isRouting(queue)) {
                Destination destination = new Destination(queue, server);
                queues.put(queue.name(), destination);
                // A job that no hook has seen stays on its queue's own vnodes.
                String fallback = policy.borrowingTagOf(destination)
                        .map(PrimeWindow::unlimited)
                        .orElse("");
                NeededChanges.of(queue, QUEUE_ATTRIBUTE, fallback).ifPresent(changes::add);
            }
        }
        Set<String> tried = new HashSet<>();
        for (PbsObject job : jobs) {
            Destination destination = queues.get(job.get("queue").orElse(""));
            if (destination != null && JobAttributes.isAlterable(job)) {
                List<Change> own = jobChanges(policy, cluster, job, destination, earlierAttempts.contains(job.name()));
                if (own.stream().anyMatch(change -> change.key().equals(Borrowing.JOB_WIDE))) {
                    tried.add(job.name());
                }
                changes.addAll(own);
            }
        }
        Optional<Duration> left = calendar.isPrime(now)
                ? Optional.of(Duration.ZERO)
                : calendar.nextChange(now)
                        .map(prime -> Duration.between(now, prime).minus(policy.margin()));
        changes.addAll(vnodeChanges(policy, cluster.list(ObjectKind.VNODE, ""), left));
        return new WindowPlan(List.copyOf(changes), left.flatMap(PrimeWindow::validFor), Set.copyOf(tried));
    }

    /** Whether any vnode or queue has a window. */
    public static boolean isOnServer(Cluster cluster) {
        return !removal(cluster, List.of()).isEmpty();
    }

    /** Takes away what the policy has written, as far as the server allows: a running job keeps its select. */
    public static List<Change> removal(Cluster cluster, List<PbsObject> jobs) {
        List<Change> changes = new ArrayList<>();
        cluster.list(ObjectKind.VNODE, "")
                .forEach(vnode -> NeededChanges.of(vnode, VNODE_ATTRIBUTE, "").ifPresent(changes::add));
        cluster.list(ObjectKind.QUEUE, "")
                .forEach(queue -> NeededChanges.of(queue, QUEUE_ATTRIBUTE, "").ifPresent(changes::add));
        jobs.stream()
                .filter(JobAttributes::isAlterable)
                .forEach(job -> NeededChanges.of(job, Borrowing.JOB_WIDE, "")
                        .or(() -> job.get(Borrowing.SELECT)
                                .filter(select -> select.contains(PrimeWindow.RESOURCE))
                                .flatMap(select -> NeededChanges.of(
                                        job, Borrowing.SELECT, Borrowing.withWindows(Select.parse(select), _ -> ""))))
                        .ifPresent(changes::add));
        return List.copyOf(changes);
    }

    /**
     * A select that the server made of job-wide resources should stay the server's, so that {@code qalter -l ncpus}
     * still works. The server does not show whose a select is, but refuses a job-wide resource beside a user's.
     */
    private static List<Change> jobChanges(
            TagPolicy policy, Cluster cluster, PbsObject job, Destination destination, boolean tried) {
        Map<String, String> resources = job.entries(JobAttributes.RESOURCES);
        CompletedRequest request;
        try {
            request =
                    CompletedRequest.of(resources, destination, cluster.facts().resources());
        } catch (IllegalArgumentException _) {
            return List.of();
        }
        if (!(request.form() instanceof CompletedRequest.Form.Selected(Select select))) {
            return List.of();
        }
        List<String> wanted = Borrowing.windows(policy, request, JobAttributes.longestWalltime(resources));
        if (wanted.equals(Borrowing.windowsIn(select))) {
            return List.of();
        }
        boolean mayBeJobWide = wanted.size() == 1
                && select.chunks().getFirst().count().equals("1")
                && !resources.containsKey("nodes")
                && !tried;
        Optional<Change> jobWide =
                mayBeJobWide ? NeededChanges.of(job, Borrowing.JOB_WIDE, wanted.getFirst()) : Optional.empty();
        if (jobWide.isPresent()) {
            return List.of(jobWide.get());
        }
        return Stream.of(
                        NeededChanges.of(job, Borrowing.JOB_WIDE, ""),
                        NeededChanges.of(job, Borrowing.SELECT, Borrowing.withWindows(select, wanted::get)))
                .flatMap(Optional::stream)
                .toList();
    }

    /**
     * A tag's own vnodes list every window. An unset resource would match too, but the scheduler first checks a job
     * against all vnodes' lists together, and takes a window that no vnode lists for a request that can never be met.
     */
    private static List<Change> vnodeChanges(TagPolicy policy, List<PbsObject> vnodes, Optional<Duration> left) {
        Set<String> names = vnodes.stream().map(PbsObject::name).collect(Collectors.toSet());
        Map<String, List<String>> windows = new HashMap<>();
        policy.tags().forEach((tag, rule) -> {
            if (policy.isBorrower(tag)) {
                offer(windows, rule.borrowed(names), PrimeWindow.offered(tag, left));
                offer(
                        windows,
                        rule.taggedVnodes(TagPolicy.Period.PRIME, names),
                        PrimeWindow.offered(tag, Optional.empty()));
            }
        });
        List<Change> changes = new ArrayList<>();
        for (PbsObject vnode : vnodes) {
            String offered = String.join(",", windows.getOrDefault(vnode.name(), List.of()));
            NeededChanges.of(vnode, VNODE_ATTRIBUTE, offered).ifPresent(changes::add);
        }
        return changes;
    }

    private static void offer(Map<String, List<String>> byVnode, Set<String> vnodes, List<String> windows) {
        vnodes.forEach(vnode -> byVnode.computeIfAbsent(vnode, _ -> new ArrayList<>(List.of(PrimeWindow.ANY)))
                .addAll(windows));
    }
}
