package org.pbshook.chunks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.NodeSpec;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Select;
import org.pbshook.model.Size;

/**
 * A job's request as the server will complete it in one queue. A queuejob hook sees no defaults, and often no select.
 *
 * @param chunks with what {@code default_chunk} and {@code resources_default} will add
 */
public record Request(Form form, List<Chunk> chunks, Destination destination) {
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
    public static Request of(Map<String, String> asked, Destination destination, ResourceTable table) {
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
            Map<String, String> jobWide = hostLevel(destination.merged("resources_default"), table);
            jobWide.putAll(own);
            Optional.ofNullable(asked.get("nodes"))
                    .or(() -> destination.first("resources_default.nodes"))
                    .ifPresentOrElse(
                            nodes -> chunks.addAll(fromNodes(NodeSpec.parse(nodes), own, jobWide)),
                            () -> chunks.add(new Chunk(1, jobWide)));
        }
        Map<String, String> supplied = destination.merged("default_chunk");
        supplied.remove("nchunk");
        for (Chunk chunk : chunks) {
            supplied.forEach(chunk.resources()::putIfAbsent);
            chunk.resources().put("ncpus", Long.toString(chunk.ncpus()));
        }
        return new Request(form, List.copyOf(chunks), destination);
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

    /** The server shares out the job's cpus and memory, and nothing else. */
    private static List<Chunk> fromNodes(NodeSpec nodes, Map<String, String> own, Map<String, String> jobWide) {
        long factor = Math.max(1, Long.parseLong(own.getOrDefault("ncpus", "0")) / nodes.cpus());
        List<Chunk> chunks = new ArrayList<>();
        for (NodeSpec.Part part : nodes.parts()) {
            Map<String, String> resources = new LinkedHashMap<>(Map.of("ncpus", Long.toString(part.cpus() * factor)));
            if (jobWide.containsKey("mem")) {
                resources.put("mem", nodes.memoryOfEach(Size.parse(jobWide.get("mem"))));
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
