package org.pbshook.doctor;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.chunks.Destination;
import org.pbshook.files.SchedConfig;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.setup.Scheduler;

/** Whether tags and tiers reach the scheduler: defined, requested by jobs, offered by vnodes, and heeded. */
final class ResourceChecks {
    private static final Pattern RESERVATION_QUEUE = Pattern.compile("[RSM][0-9]+");

    private final Cluster cluster;
    private final List<PbsObject> vnodes;
    private final List<Destination> queues;
    private final List<Finding> findings = new ArrayList<>();

    /** The resources that the scheduler must heed. */
    private final Set<String> needed = new TreeSet<>();

    private ResourceChecks(Cluster cluster) {
        this.cluster = cluster;
        this.vnodes = cluster.list(ObjectKind.VNODE, "");
        PbsObject server = cluster.find(ObjectKind.SERVER, "").orElseThrow();
        this.queues = cluster.list(ObjectKind.QUEUE, "").stream()
                .filter(queue -> !Destination.isRouting(queue)
                        && !RESERVATION_QUEUE.matcher(queue.name()).matches())
                .map(queue -> new Destination(queue, server))
                .toList();
    }

    static List<Finding> of(Cluster cluster, List<Scheduler> schedulers) {
        ResourceChecks checks = new ResourceChecks(cluster);
        checks.queueDefaults();
        schedulers.forEach(checks::heeded);
        return checks.findings;
    }

    /** A chunk that names no tag runs anywhere, so once one queue is tied to nodes by a tag, all must be. */
    private void queueDefaults() {
        Set<String> offered = vnodes.stream()
                .flatMap(vnode -> vnode.entries("resources_available").keySet().stream())
                .collect(Collectors.toSet());
        for (Destination each : queues) {
            Stream.of("default_chunk", "resources_default")
                    .flatMap(list -> each.queue().entries(list).keySet().stream())
                    .filter(offered::contains)
                    .forEach(needed::add);
        }
        for (String resource : needed) {
            if (cluster.facts()
                    .resources()
                    .find(resource)
                    .filter(found -> found.type().equals("string_array"))
                    .isPresent()) {
                queues.stream()
                        .filter(each -> each.first("default_chunk." + resource).isEmpty()
                                && each.queue().get("hasnodes").isEmpty())
                        .forEach(each -> findings.add(untied(each.queue(), resource)));
            }
        }
    }

    private static Finding untied(PbsObject queue, String resource) {
        Optional<String> jobWide = queue.get("resources_default." + resource);
        return Finding.warning(
                "default_chunk",
                "queue %s has no default_chunk.%s, so its jobs ignore the tags and run on any node%s"
                        .formatted(
                                queue.name(),
                                resource,
                                jobWide.isEmpty() ? "" : ": resources_default never reaches a select"),
                Finding.qmgr(
                        "set queue %s default_chunk.%s = %s", queue.name(), resource, jobWide.orElse(queue.name())));
    }

    private void heeded(Scheduler scheduler) {
        List<String> ignored = needed.stream()
                .filter(resource -> !scheduler.config().heeds(resource))
                .toList();
        if (!ignored.isEmpty()) {
            SchedConfig.Line line = scheduler.config().all("resources").getLast();
            String names = String.join(", ", ignored);
            findings.add(Finding.problem(
                    "resources",
                    "%s: \"resources\" lacks %s, so the scheduler ignores what jobs ask of that"
                            .formatted(scheduler.where(line), names),
                    scheduler.thenReload(
                            "write resources: \"%s, %s\"".formatted(line.value().replaceFirst(",$", ""), names))));
        }
    }
}
