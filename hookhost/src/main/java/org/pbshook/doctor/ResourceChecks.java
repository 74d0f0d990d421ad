package org.pbshook.doctor;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.chunks.Destination;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.setup.LiveSite;
import org.pbshook.setup.Prerequisite;
import org.pbshook.setup.Scheduler;

/** Whether the queues' tags reach the scheduler: requested by jobs, offered by vnodes, and heeded. */
final class ResourceChecks {
    private static final String TOPIC = "default_chunk";

    private final Cluster cluster;
    private final List<PbsObject> vnodes;
    private final List<Destination> queues;
    private final List<Finding> findings = new ArrayList<>();

    private ResourceChecks(LiveSite site) {
        cluster = site.cluster().orElseThrow();
        vnodes = cluster.list(ObjectKind.VNODE, "");
        queues = site.executionQueues();
    }

    static List<Finding> of(LiveSite site) {
        ResourceChecks checks = new ResourceChecks(site);
        for (String resource : checks.defaulted()) {
            boolean offered = !checks.offers(resource).isEmpty();
            if (checks.cluster
                            .facts()
                            .resources()
                            .find(resource)
                            .filter(found -> found.type().equals("string_array"))
                            .isPresent()
                    && offered) {
                checks.queues.stream()
                        .filter(each -> each.queue().get("hasnodes").isEmpty())
                        .forEach(each -> checks.tags(each, resource));
            }
            for (Scheduler scheduler : site.schedulers()) {
                Prerequisite heeded = Prerequisite.heeded(scheduler, resource);
                if (offered && !heeded.isMet(site)) {
                    checks.findings.add(Finding.problem(heeded.topic(), heeded.cause(), heeded.fix(site)));
                }
            }
        }
        return checks.findings;
    }

    /** The resources that some queue gives its jobs. */
    private List<String> defaulted() {
        return queues.stream()
                .flatMap(each -> Stream.of("default_chunk", "resources_default")
                        .flatMap(list -> each.queue().entries(list).keySet().stream()))
                .distinct()
                .sorted()
                .toList();
    }

    /** The values that vnodes have. */
    private List<String> offers(String resource) {
        return vnodes.stream()
                .flatMap(vnode -> vnode.get("resources_available." + resource).stream())
                .flatMap(value -> Stream.of(value.split(",")))
                .map(String::strip)
                .distinct()
                .sorted()
                .toList();
    }

    /** A chunk that names no tag runs anywhere, so once one queue is tied to nodes by a tag, all should be. */
    private void tags(Destination destination, String resource) {
        PbsObject queue = destination.queue();
        if (destination.first("default_chunk." + resource).isPresent()) {
            return;
        }
        Optional<String> jobWide = queue.get("resources_default." + resource);
        String tag = jobWide.orElse(queue.name());
        String cause = "queue %s has no default_chunk.%s, so its jobs ignore the tags and run on any node%s"
                .formatted(
                        queue.name(), resource, jobWide.isEmpty() ? "" : ": resources_default never reaches a select");
        List<String> fix = new ArrayList<>();
        if (!offers(resource).contains(tag)) {
            // A default that no vnode offers would stop the queue.
            List<PbsObject> untagged = vnodes.stream()
                    .filter(vnode ->
                            vnode.get("resources_available." + resource).isEmpty()
                                    && !vnode.get("resources_available.ncpus")
                                            .orElse("0")
                                            .equals("0")
                                    && vnode.get("queue").isEmpty())
                    .toList();
            if (untagged.isEmpty()) {
                findings.add(Finding.warning(
                        TOPIC,
                        cause,
                        "choose its nodes, give them a tag, and only then make that tag the queue's default_chunk."
                                + resource));
                return;
            }
            fix.add(Finding.qmgr(
                    "set node %s resources_available.%s += %s",
                    untagged.stream().map(PbsObject::name).collect(Collectors.joining(",")), resource, tag));
        }
        fix.add(Finding.qmgr("set queue %s default_chunk.%s = %s", queue.name(), resource, tag));
        findings.add(Finding.warning(TOPIC, cause, String.join("\n", fix)));
    }
}
