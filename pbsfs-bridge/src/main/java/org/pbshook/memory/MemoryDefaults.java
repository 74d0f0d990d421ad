package org.pbshook.memory;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.pbshook.chunks.CompletedRequest;
import org.pbshook.chunks.Destination;
import org.pbshook.chunks.JobRequest;
import org.pbshook.model.Cluster;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Select;
import org.pbshook.model.Size;
import org.pbshook.tags.PrimeWindow;

/** Decides what to add to a job whose chunks name no memory. */
public final class MemoryDefaults {
    private static final String MEM = "mem";
    private static final long KB_IN_MB = 1024;
    private static final BigInteger MEGABYTE = BigInteger.ONE.shiftLeft(20);

    private final MemoryPolicy policy;
    private final ResourceTable table;
    private final boolean memoryIsEnforced;
    private final Tiers tiers;

    /** @param pin the tier to hold the chunk to */
    private record Choice(long kilobytes, Optional<String> pin) {}

    private MemoryDefaults(MemoryPolicy policy, Cluster cluster, Tiers tiers, boolean memoryIsEnforced) {
        this.policy = policy;
        this.table = cluster.facts().resources();
        this.memoryIsEnforced = memoryIsEnforced;
        this.tiers = tiers;
    }

    /** A message for the user if the job asks for so few bytes that the unit must be missing. */
    public static Optional<String> missingUnitMessage(Map<String, String> asked) {
        Stream<String> inChunks = Pattern.compile("(?i)(?:^|[:+])mem=([^:+]*)")
                .matcher(asked.getOrDefault("select", ""))
                .results()
                .map(match -> match.group(1));
        return Stream.concat(Stream.ofNullable(asked.get(MEM)), inChunks)
                .filter(size -> size.matches("[0-9]{1,100}[bB]?"))
                .map(size -> Size.parse(size).bytes())
                .filter(bytes -> bytes.signum() > 0 && bytes.compareTo(MEGABYTE) < 0)
                .map("mem=%1$d means %1$d bytes: the unit is missing. Write mem=%1$dmb or mem=%1$dgb"::formatted)
                .findFirst();
    }

    /**
     * @param tiers asked only if some chunk lacks memory
     * @param memoryIsEnforced whether cgroups turn a job's memory into a hard limit, so that only a named default is safe
     * @return the entries to set in the job's {@code Resource_List}
     */
    public static Map<String, String> of(
            MemoryPolicy policy, JobRequest job, Cluster cluster, Supplier<Tiers> tiers, boolean memoryIsEnforced) {
        if (memoryIsEnforced && !policy.hasExplicitDefault()) {
            return Map.of();
        }
        List<CompletedRequest> requests = job.completedRequests(cluster, Set.of(MEM));
        boolean needsDefault = !requests.isEmpty()
                && !job.asked().containsKey(MEM)
                && requests.stream().map(CompletedRequest::form).distinct().count() == 1
                && IntStream.range(0, requests.getFirst().chunks().size())
                        .anyMatch(index -> lacksMemory(requests, index));
        try {
            return needsDefault
                    ? new MemoryDefaults(policy, cluster, tiers.get(), memoryIsEnforced).plan(job.queue(), requests)
                    : Map.of();
        } catch (IllegalArgumentException | ArithmeticException _) {
            // A malformed or absurd quantity is for the server to refuse, in its own words.
            return Map.of();
        }
    }

    /**
     * Whether the chunk gets no memory in any destination. The site's own default wins, in whichever queue the job may
     * end up.
     */
    private static boolean lacksMemory(List<CompletedRequest> requests, int index) {
        return requests.stream()
                .allMatch(request -> index < request.chunks().size()
                        && !(request.form() instanceof CompletedRequest.Form.JobWide
                                && request.destination()
                                        .setting("resources_default.mem")
                                        .isPresent())
                        && !request.chunks().get(index).resources().containsKey(MEM));
    }

    private Map<String, String> plan(String queue, List<CompletedRequest> requests) {
        Map<Integer, Choice> choices = new TreeMap<>();
        CompletedRequest first = requests.getFirst();
        for (int index = 0; index < first.chunks().size(); index++) {
            int at = index;
            if (lacksMemory(requests, index)) {
                // The smallest amount that any destination would give fits them all.
                List<Choice> each = requests.stream()
                        .flatMap(request -> choose(request.chunks().get(at), queue, request.destination()).stream())
                        .toList();
                boolean agreed = each.stream().map(Choice::pin).distinct().count() == 1;
                each.stream()
                        .min(Comparator.comparingLong(Choice::kilobytes))
                        .ifPresent(smallest -> choices.put(
                                at, agreed ? smallest : new Choice(smallest.kilobytes(), Optional.empty())));
            }
        }
        fitLimits(choices, requests);
        return choices.isEmpty()
                ? Map.of()
                : switch (first.form()) {
                    case CompletedRequest.Form.Selected(Select select) -> Map.of("select", inChunks(select, choices));
                    case CompletedRequest.Form.JobWide _ -> jobWide(first.chunks(), choices);
                    case CompletedRequest.Form.DefaultSelect _ -> Map.of();
                };
    }

    private Optional<Choice> choose(CompletedRequest.Chunk chunk, String named, Destination destination) {
        String queue = destination.queue().name();
        MemoryPolicy.QueueRule rule =
                policy.queues().getOrDefault(queue, policy.queues().getOrDefault(named, MemoryPolicy.QueueRule.NONE));
        Optional<Tiers.Group> lowest = tiers.lowestFor(chunk, queue, rule.tier(), table);
        Optional<Size> given = rule.mem()
                .or(() -> rule.memPerCpu()
                        .or(() -> lowest.flatMap(group -> group.tier().memPerCpu()))
                        .or(policy::memPerCpu)
                        .map(each -> each.times(chunk.ncpus())));
        return given.map(size -> size.kilobytes().longValueExact())
                .or(() -> lowest.filter(_ -> !memoryIsEnforced).map(group -> proportionalMemory(group, chunk)))
                .filter(kilobytes -> kilobytes > 0)
                .map(kilobytes -> new Choice(kilobytes, lowest.flatMap(group -> tierToPin(group, chunk, kilobytes))));
    }

    /**
     * The cpus' share of a node's memory. It is rounded down to megabytes, so that chunks for all of a node's cpus fit
     * any node of the tier.
     */
    private static long proportionalMemory(Tiers.Group group, CompletedRequest.Chunk chunk) {
        LongStream shares = group.nodes().stream()
                .mapToLong(node -> Math.multiplyExact(node.kilobytes(), chunk.ncpus()) / node.ncpus());
        return shares.min().orElseThrow() / KB_IN_MB * KB_IN_MB;
    }

    /**
     * The tier to pin the chunk to. Empty unless some node of the tier has the label and the memory, or the job would
     * never start.
     */
    private Optional<String> tierToPin(Tiers.Group group, CompletedRequest.Chunk chunk, long kilobytes) {
        String tier = group.tier().name();
        return policy.pin()
                .filter(resource -> !chunk.resources().containsKey(resource))
                .flatMap(table::find)
                .filter(resource -> group.nodes().stream()
                        .filter(node -> !isBorrowed(node, chunk))
                        .anyMatch(node -> node.kilobytes() >= kilobytes && node.offersOnEveryVnode(resource, tier)))
                .map(_ -> tier);
    }

    /** A borrowed vnode takes only jobs that end before prime time, so a chunk must never depend on one. */
    private boolean isBorrowed(ChunkHost node, CompletedRequest.Chunk chunk) {
        String window = chunk.resources().get(PrimeWindow.RESOURCE);
        return window != null
                && table.find(PrimeWindow.RESOURCE)
                        .filter(resource -> !node.offers(resource, window))
                        .isPresent();
    }

    /** A default must not get a job refused: it shrinks to {@code resources_max}, and yields to {@code resources_min}. */
    private static void fitLimits(Map<Integer, Choice> choices, List<CompletedRequest> requests) {
        List<CompletedRequest.Chunk> chunks = requests.getFirst().chunks();
        long named = chunks.stream()
                .mapToLong(chunk -> Math.multiplyExact(
                        chunk.count(), kilobytes(chunk.resources().getOrDefault(MEM, "0"))))
                .reduce(0, Math::addExact);
        long room = limits(requests, "resources_max.mem").min().orElse(Long.MAX_VALUE) - named;
        long added = total(chunks, choices);
        if (added > room) {
            choices.replaceAll((_, choice) -> new Choice(
                    Math.multiplyExact(choice.kilobytes() / KB_IN_MB, room) / added * KB_IN_MB, choice.pin()));
            choices.values().removeIf(choice -> choice.kilobytes() <= 0);
        }
        if (named + total(chunks, choices)
                < limits(requests, "resources_min.mem").max().orElse(0)) {
            choices.clear();
        }
    }

    private static LongStream limits(List<CompletedRequest> requests, String key) {
        return requests.stream()
                .flatMap(request -> request.destination().setting(key).stream())
                .mapToLong(MemoryDefaults::kilobytes);
    }

    private static long total(List<CompletedRequest.Chunk> chunks, Map<Integer, Choice> choices) {
        return choices.entrySet().stream()
                .mapToLong(choice -> Math.multiplyExact(
                        chunks.get(choice.getKey()).count(), choice.getValue().kilobytes()))
                .reduce(0, Math::addExact);
    }

    private String inChunks(Select select, Map<Integer, Choice> choices) {
        List<Select.Chunk> chunks = new ArrayList<>(select.chunks());
        choices.forEach((index, choice) -> {
            List<Map.Entry<String, String>> resources =
                    new ArrayList<>(chunks.get(index).resources());
            resources.addAll(entries(choice).entrySet());
            chunks.set(index, new Select.Chunk(chunks.get(index).count(), resources));
        });
        return new Select(chunks).toString();
    }

    /** The server divides a job-wide amount evenly among {@code nodes=}, so each gets the least that any would. */
    private Map<String, String> jobWide(List<CompletedRequest.Chunk> chunks, Map<Integer, Choice> choices) {
        long nodes = chunks.stream().mapToLong(CompletedRequest.Chunk::count).sum();
        Choice smallest = Collections.min(choices.values(), Comparator.comparingLong(Choice::kilobytes));
        return entries(nodes == 1 ? smallest : new Choice(smallest.kilobytes() * nodes, Optional.empty()));
    }

    private Map<String, String> entries(Choice choice) {
        Map<String, String> entries = new LinkedHashMap<>();
        entries.put(MEM, Size.ofKilobytes(choice.kilobytes()).toString());
        choice.pin().ifPresent(tier -> entries.put(policy.pin().orElseThrow(), tier));
        return entries;
    }

    private static long kilobytes(String size) {
        return Size.parse(size).kilobytes().longValueExact();
    }
}
