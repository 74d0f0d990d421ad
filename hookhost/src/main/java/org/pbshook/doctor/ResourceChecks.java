package org.pbshook.doctor;

import java.io.IOException;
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
import org.pbshook.hooks.Schema;
import org.pbshook.memory.MemoryPolicy;
import org.pbshook.memory.Node;
import org.pbshook.memory.Tiers;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.tags.TagPlan;
import org.pbshook.tags.TagPolicy;

/** Whether tags and tiers reach the scheduler: defined, requested by jobs, offered by vnodes, and heeded. */
final class ResourceChecks {
    private static final Pattern RESERVATION_QUEUE = Pattern.compile("[RSM][0-9]+");

    private final Inspection site;
    private final Cluster cluster;
    private final List<PbsObject> vnodes;
    private final List<Destination> queues;
    private final List<Finding> findings = new ArrayList<>();

    /** The resources that the scheduler must heed. */
    private final Set<String> needed = new TreeSet<>();

    private ResourceChecks(Inspection site, Cluster cluster) {
        this.site = site;
        this.cluster = cluster;
        this.vnodes = cluster.list(ObjectKind.VNODE, "");
        PbsObject server = cluster.find(ObjectKind.SERVER, "").orElseThrow();
        this.queues = cluster.list(ObjectKind.QUEUE, "").stream()
                .filter(queue -> !Destination.isRouting(queue)
                        && !RESERVATION_QUEUE.matcher(queue.name()).matches())
                .map(queue -> new Destination(queue, server))
                .toList();
    }

    static List<Finding> of(Inspection site, Cluster cluster, List<Scheduler> schedulers) throws IOException {
        ResourceChecks checks = new ResourceChecks(site, cluster);
        site.policies(Schema.TAGS).forEach(checks::tags);
        for (MemoryPolicy policy : site.policies(Schema.MEMORY)) {
            checks.memory(policy);
        }
        checks.queueDefaults();
        schedulers.forEach(checks::heeded);
        return checks.findings;
    }

    private void tags(TagPolicy policy) {
        Optional<String> fault = TagPlan.resourceFault(policy, cluster);
        if (fault.isPresent()) {
            findings.add(Finding.problem(
                    "tags",
                    "prime_qlist cannot work: " + fault.get(),
                    cluster.facts()
                                    .resources()
                                    .findIgnoringCase(policy.resource())
                                    .isEmpty()
                            ? Finding.qmgr("create resource %s type=string_array,flag=h", policy.resource())
                            : "name a string_array host resource under \"resource\" in its configuration"));
            return;
        }
        needed.add(policy.resource());
        TagPlan.warnings(policy, cluster)
                .forEach(warning -> findings.add(
                        Finding.warning("tags", warning, "list its vnodes in the configuration of prime_qlist")));
    }

    private void memory(MemoryPolicy policy) throws IOException {
        needed.add("mem");
        if (site.surroundings().enforcesMemory() && !policy.namesDefault()) {
            findings.add(Finding.warning(
                    "memory",
                    "cgroups enforce memory, so memory_tiers adds no default: it would be a hard limit",
                    "name one in memory_tiers.yaml, such as mem_per_cpu: 2gb"));
        }
        policy.queues().keySet().stream()
                .filter(queue -> cluster.find(ObjectKind.QUEUE, queue).isEmpty())
                .forEach(queue -> findings.add(Finding.warning(
                        "memory",
                        "memory_tiers names queue %s, which does not exist".formatted(queue),
                        "correct its name under queues")));
        policy.pin().ifPresent(pin -> labels(policy, pin));
    }

    private void labels(MemoryPolicy policy, String pin) {
        Optional<ResourceDef> resource = cluster.facts().resources().find(pin);
        List<String> fix = new ArrayList<>();
        if (resource.isEmpty()) {
            fix.add(Finding.qmgr("create resource %s type=string,flag=h", pin));
        }
        for (Tiers.Group group : new Tiers(policy, vnodes).groups()) {
            String tier = group.tier().name();
            String unlabelled = group.nodes().stream()
                    .filter(node -> resource.filter(found -> found.isText() && node.offers(found, tier))
                            .isEmpty())
                    .map(Node::name)
                    .collect(Collectors.joining(","));
            if (!unlabelled.isEmpty()) {
                fix.add(Finding.qmgr("set node %s resources_available.%s = %s", unlabelled, pin, tier));
            }
        }
        needed.add(pin);
        if (!fix.isEmpty()) {
            findings.add(Finding.problem(
                    "memory",
                    "some vnodes do not bear their tier in %s, so no job is pinned to them".formatted(pin),
                    String.join("\n", fix)));
        }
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
