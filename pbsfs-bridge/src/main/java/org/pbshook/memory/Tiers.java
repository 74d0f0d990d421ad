package org.pbshook.memory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.chunks.Request;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;

/** A cluster's vnodes, grouped by their memory. Those without cpus or memory belong to no tier. */
public final class Tiers {
    /** Like machines report slightly different sizes: those within this ratio of the smallest are one tier. */
    private static final double NEAR_EQUAL = 1.10;

    private final MemoryPolicy policy;
    private final List<PbsObject> vnodes;
    private final List<Group> ofVnodes;
    private final Set<String> queuesWithNodes;

    public record Group(MemoryPolicy.Tier tier, List<Node> nodes) {}

    public Tiers(MemoryPolicy policy, List<PbsObject> vnodes) {
        this.policy = policy;
        this.vnodes = vnodes;
        this.ofVnodes = group(vnodes.stream().map(vnode -> Node.of(vnode.name(), List.of(vnode))));
        this.queuesWithNodes =
                vnodes.stream().flatMap(vnode -> vnode.get("queue").stream()).collect(Collectors.toSet());
    }

    /** From the smallest up. */
    public List<Group> groups() {
        return ofVnodes;
    }

    /** The lowest tier that can hold the chunk, with those of its nodes that can. */
    Optional<Group> lowestFor(Request.Chunk chunk, String queue, Optional<String> from, ResourceTable table) {
        Map<ResourceDef, String> needs = new HashMap<>();
        // What no vnode offers, such as mpiprocs, is not something that the scheduler places by.
        chunk.resources()
                .forEach((name, value) -> table.find(name)
                        .filter(_ -> "vnode".equals(name)
                                || Node.values(vnodes, name).findAny().isPresent())
                        .ifPresent(resource -> needs.put(resource, value)));
        needs.keySet().removeIf(resource -> resource.name().equals("ncpus"));
        String tiedTo = queuesWithNodes.contains(queue) ? queue : "";
        Predicate<Node> fits =
                node -> node.queue().equals(tiedTo) && node.ncpus() >= chunk.ncpus() && node.holds(needs);
        // The scheduler spreads a chunk over a host's vnodes if it is too large for one.
        return lowest(ofVnodes, from, fits).or(() -> lowest(group(hosts()), from, fits));
    }

    private static Optional<Group> lowest(List<Group> groups, Optional<String> from, Predicate<Node> fits) {
        return groups.stream()
                .dropWhile(group ->
                        from.isPresent() && !from.get().equals(group.tier().name()))
                .map(group -> new Group(
                        group.tier(), group.nodes().stream().filter(fits).toList()))
                .filter(group -> !group.nodes().isEmpty())
                .findFirst();
    }

    private Stream<Node> hosts() {
        return vnodes.stream()
                .collect(Collectors.groupingBy(
                        vnode -> vnode.get("resources_available.host").orElse(vnode.name())))
                .entrySet()
                .stream()
                .map(host -> Node.of(host.getKey(), host.getValue()));
    }

    private List<Group> group(Stream<Node> nodes) {
        List<Group> groups = new ArrayList<>();
        policy.tiers().forEach(tier -> groups.add(new Group(tier, new ArrayList<>())));
        nodes.filter(node -> node.ncpus() > 0 && node.kilobytes() > 0)
                .sorted(Comparator.comparingLong(Node::kilobytes))
                .forEachOrdered(node -> (policy.tiers().isEmpty() ? derived(groups, node) : configured(groups, node))
                        .ifPresent(group -> group.nodes().add(node)));
        return groups;
    }

    private static Optional<Group> configured(List<Group> groups, Node node) {
        return groups.stream()
                .filter(group -> group.tier()
                        .upTo()
                        .map(most -> node.kilobytes() <= most.kilobytes().longValue())
                        .orElse(true))
                .findFirst();
    }

    private static Optional<Group> derived(List<Group> groups, Node node) {
        if (groups.isEmpty()
                || node.kilobytes()
                        > NEAR_EQUAL * groups.getLast().nodes().getFirst().kilobytes()) {
            String name = "tier" + (groups.size() + 1);
            groups.add(new Group(new MemoryPolicy.Tier(name, Optional.empty(), Optional.empty()), new ArrayList<>()));
        }
        return Optional.of(groups.getLast());
    }
}
