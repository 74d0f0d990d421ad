package org.pbshook.chunks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pbshook.model.NodeSpec;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Select;
import org.pbshook.model.Size;

/**
 * A job's request as the server will complete it in one queue. A queuejob hook sees no defaults, and often no select.
 *
 * @param chunks with what {@code default_chunk}, {@code resources_default} and {@code resources_max} will add
 */
public record CompletedRequest(Form form, List<Chunk> chunks, Destination destination) {
    /** How the job asks, which decides where a default must go. */
    public sealed interface Form {
        /** A select of its own, or its queue's. */
        record Selected(Select select) implements Form {}

        /** Job-wide resources, or {@code nodes=}. The server refuses a select beside them. */
        record JobWide() implements Form {}

        /** Job-wide resources under a queue's default select, which no default of ours can reach. */
        record Closed() implements Form {}
    }

    /** @param resources by their defined names, without quotes */
    public record Chunk(long count, Map<String, String> resources) {
        public long ncpus() {
            return Long.parseLong(resources.getOrDefault("ncpus", "1"));
        }
    }

    /**
     * @param asked the job's {@code Resource_List}
     * @throws IllegalArgumentException if it is malformed, which is for the server to say
     */
    public static CompletedRequest of(Map<String, String> asked, Destination destination, ResourceTable table) {
        return of(asked, destination, table, Set.of());
    }

    /** @param supplied the resources that a hook is about to supply, so that their maximum is not their default */
    static CompletedRequest of(
            Map<String, String> asked, Destination destination, ResourceTable table, Set<String> supplied) {
        Map<String, String> own = hostLevel(asked, table);
        Optional<String> select =
                Optional.ofNullable(asked.get("select")).or(() -> destination.first("resources_default.select"));
        List<Chunk> chunks = new ArrayList<>();
        Form form = new Form.JobWide();
        if (select.isPresent()) {
            Select statement = Select.parse(select.get());
            boolean open = asked.containsKey("select") || (own.isEmpty() && !asked.containsKey("nodes"));
            form = open ? new Form.Selected(statement) : new Form.Closed();
            statement.chunks().forEach(chunk -> chunks.add(selected(chunk, destination, table)));
        } else {
            Map<String, String> defaults = destination.merged("resources_max");
            defaults.keySet().removeAll(supplied);
            defaults.putAll(destination.merged("resources_default"));
            Map<String, String> jobWide = hostLevel(defaults, table);
            jobWide.putAll(own);
            Optional.ofNullable(asked.getOrDefault("nodes", defaults.get("nodes")))
                    .ifPresentOrElse(
                            nodes -> chunks.addAll(fromNodes(NodeSpec.parse(nodes), own)),
                            () -> chunks.add(new Chunk(1, jobWide)));
        }
        Map<String, String> chunkDefaults = destination.merged("default_chunk");
        chunkDefaults.remove("nchunk");
        for (Chunk chunk : chunks) {
            chunkDefaults.forEach(chunk.resources()::putIfAbsent);
            chunk.resources().put("ncpus", Long.toString(chunk.ncpus()));
        }
        return new CompletedRequest(form, List.copyOf(chunks), destination);
    }

    private static Chunk selected(Select.Chunk chunk, Destination destination, ResourceTable table) {
        Map<String, String> resources = new LinkedHashMap<>();
        chunk.resources()
                .forEach(asked -> resources.put(
                        table.findIgnoringCase(asked.getKey())
                                .map(ResourceDef::name)
                                .orElse(asked.getKey()),
                        asked.getValue().replaceAll("^([\"'])(.*)\\1$", "$2")));
        long count = chunk.count().isEmpty()
                ? destination.first("default_chunk.nchunk").map(Long::valueOf).orElse(1L)
                : chunk.times();
        return new Chunk(count, resources);
    }

    /** The server shares out the cpus and memory that the job asks for, and no default. */
    private static List<Chunk> fromNodes(NodeSpec nodes, Map<String, String> own) {
        long factor = Math.max(1, Long.parseLong(own.getOrDefault("ncpus", "0")) / nodes.cpus());
        List<Chunk> chunks = new ArrayList<>();
        for (NodeSpec.Part part : nodes.parts()) {
            Map<String, String> resources = new LinkedHashMap<>(Map.of("ncpus", Long.toString(part.cpus() * factor)));
            if (own.containsKey("mem")) {
                resources.put("mem", nodes.memoryOfEach(Size.parse(own.get("mem"))));
            }
            if (part.processes() != 1) {
                resources.put("mpiprocs", Long.toString(part.processes()));
            }
            chunks.add(new Chunk(part.nodes(), resources));
        }
        return chunks;
    }

    private static Map<String, String> hostLevel(Map<String, String> resources, ResourceTable table) {
        Map<String, String> kept = new LinkedHashMap<>(resources);
        kept.keySet()
                .removeIf(name ->
                        table.find(name).filter(ResourceDef::isHostLevel).isEmpty());
        return kept;
    }
}
