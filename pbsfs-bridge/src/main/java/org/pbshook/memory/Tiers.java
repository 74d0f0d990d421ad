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
import org.pbshook.chunks.CompletedRequest;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Size;
import org.pbshook.tags.PrimeWindow;

/** A cluster's vnodes, grouped by their memory. Those without cpus or memory belong to no tier. */
public final class Tiers {
    /** Identical machines report slightly different sizes, so sizes within this ratio of the smallest form one tier. */
    private static final double MAX_RATIO_IN_TIER = 1.10;

    private final MemoryPolicy policy;
    private final List<PbsObject> vnodes;
    private final List<Group> groups;
    private final Map<String, List<ChunkHost>> byHost;
    private final Set<String> queuesWithNodes;

    public record Group(MemoryPolicy.Tier tier, List<ChunkHost> nodes) {}

    public Tiers(MemoryPolicy policy, List<PbsObject> vnodes) {
        this.policy = policy;
        this.vnodes = vnodes;
        List<ChunkHost> nodes = vnodes.stream()
                .map(vnode -> ChunkHost.of(vnode.name(), List.of(vnode)))
                .toList();
        this.groups = groupByMemory(nodes.stream());
        this.byHost = nodes.stream().collect(Collectors.groupingBy(ChunkHost::host));
        this.queuesWithNodes =
                vnodes.stream().flatMap(vnode -> vnode.get("queue").stream()).collect(Collectors.toSet());
    }

    /** The tiers, from the smallest up. */
    public List<Group> groups() {
        return groups;
    }

    /**
     * The lowest tier that can hold the chunk, with the places in it that can: single vnodes, or else several vnodes of
     * one host.
     */
    Optional<Group> lowestFor(
            CompletedRequest.Chunk chunk, String queue, Optional<String> minTier, ResourceTable table) {
        Map<ResourceDef, String> needs = new HashMap<>();
        // The scheduler does not place by a resource that no vnode offers, such as mpiprocs.
        chunk.resources()
                .forEach((name, value) -> table.find(name)
                        .filter(_ -> "vnode".equals(name)
                                || ChunkHost.values(vnodes, name).findAny().isPresent())
                        .ifPresent(resource -> needs.put(resource, value)));
        // prime_qlist sets the window later. The queue's default for it would rule out every borrowed vnode.
        needs.keySet()
                .removeIf(resource -> Set.of("ncpus", PrimeWindow.RESOURCE).contains(resource.name()));
        String tiedTo = queuesWithNodes.contains(queue) ? queue : "";
        Predicate<ChunkHost> fits =
                node -> node.queue().equals(tiedTo) && node.ncpus() >= chunk.ncpus() && node.canHold(needs);
        Map<ResourceDef, String> labels = new HashMap<>(needs);
        labels.keySet().removeIf(ChunkHost::isAmount);
        Map<String, List<ChunkHost>> smaller = new HashMap<>();
        for (Group group : startingAt(groups, minTier)) {
            List<ChunkHost> places = group.nodes().stream().filter(fits).toList();
            if (places.isEmpty()) {
                // The scheduler spreads a chunk over the vnodes of a host.
                group.nodes().stream()
                        .filter(node -> vnodesOf(node.host()).size() > 1)
                        .filter(node -> node.queue().equals(tiedTo) && node.canHold(labels))
                        .forEach(node -> smaller.computeIfAbsent(node.host(), _ -> new ArrayList<>())
                                .add(node));
                places = smaller.values().stream()
                        .flatMap(parts -> spreadOverVnodes(parts, chunk.ncpus(), fits).stream())
                        .toList();
            }
            if (!places.isEmpty()) {
                return Optional.of(new Group(group.tier(), places));
            }
        }
        // Some hosts have their cpus on one vnode, and their memory or other resources on another.
        return startingAt(groupByMemory(hosts()), minTier).stream()
                .map(group -> new Group(
                        group.tier(), group.nodes().stream().filter(fits).toList()))
                .filter(group -> !group.nodes().isEmpty())
                .findFirst();
    }

    /** The first few of a host's vnodes that hold a chunk together, with those that offer only other resources. */
    private Optional<ChunkHost> spreadOverVnodes(List<ChunkHost> smallestFirst, long ncpus, Predicate<ChunkHost> fits) {
        String host = smallestFirst.getFirst().host();
        List<ChunkHost> others = vnodesOf(host).stream()
                .filter(node -> node.ncpus() == 0 && node.kilobytes() == 0)
                .toList();
        long cpus = 0;
        for (int count = 1; count <= smallestFirst.size(); count++) {
            cpus += smallestFirst.get(count - 1).ncpus();
            if (cpus >= ncpus) {
                ChunkHost joined =
                        join(host, Stream.concat(smallestFirst.stream().limit(count), others.stream()));
                if (fits.test(joined)) {
                    return Optional.of(joined);
                }
            }
        }
        return Optional.empty();
    }

    private static List<Group> startingAt(List<Group> groups, Optional<String> tier) {
        return groups.stream()
                .dropWhile(group ->
                        tier.isPresent() && !tier.get().equals(group.tier().name()))
                .toList();
    }

    private List<ChunkHost> vnodesOf(String host) {
        return byHost.getOrDefault(host, List.of());
    }

    private Stream<ChunkHost> hosts() {
        return byHost.entrySet().stream().map(host -> join(host.getKey(), host.getValue().stream()));
    }

    private static ChunkHost join(String host, Stream<ChunkHost> parts) {
        return ChunkHost.of(host, parts.flatMap(part -> part.vnodes().stream()).toList());
    }

    private List<Group> groupByMemory(Stream<ChunkHost> nodes) {
        List<Group> groups = new ArrayList<>();
        policy.tiers().forEach(tier -> groups.add(new Group(tier, new ArrayList<>())));
        nodes.filter(node -> node.ncpus() > 0 && node.kilobytes() > 0)
                .sorted(Comparator.comparingLong(ChunkHost::kilobytes))
                .forEachOrdered(node -> (policy.tiers().isEmpty()
                                ? derivedGroupOf(groups, node)
                                : configuredGroupOf(groups, node))
                        .ifPresent(group -> group.nodes().add(node)));
        return groups;
    }

    private static Optional<Group> configuredGroupOf(List<Group> groups, ChunkHost node) {
        Predicate<Size> holds = max -> node.kilobytes() <= max.kilobytes().longValue();
        return groups.stream()
                .filter(group -> group.tier().upTo().stream().allMatch(holds))
                .findFirst();
    }

    private static Optional<Group> derivedGroupOf(List<Group> groups, ChunkHost node) {
        long smallest =
                groups.isEmpty() ? 0 : groups.getLast().nodes().getFirst().kilobytes();
        if (groups.isEmpty() || node.kilobytes() > MAX_RATIO_IN_TIER * smallest) {
            String name = "tier" + (groups.size() + 1);
            groups.add(new Group(new MemoryPolicy.Tier(name, Optional.empty(), Optional.empty()), new ArrayList<>()));
        }
        return Optional.of(groups.getLast());
    }
}
