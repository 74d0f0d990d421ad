package org.pbshook.chunks;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.pbshook.model.NodeSpec;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Select;

/**
 * A job's request as the server will complete it in one queue. A queuejob hook sees no defaults, and often no select.
 *
 * @param chunks with what {@code default_chunk}, {@code resources_default} and {@code resources_max} will add
 */
public record CompletedRequest(Form form, List<Chunk> chunks, Destination destination) {
    /** How the job asks, which decides where a default must go. */
    public sealed interface Form {
        /** The job's own select, or its queue's default one. */
        record Selected(Select select) implements Form {}

        /** Job-wide resources, or {@code nodes=}. The server refuses a select beside them. */
        record JobWide() implements Form {}

        /**
         * Job-wide resources in a queue with a default select. The server uses that select, and a hook cannot add to
         * its chunks.
         */
        record DefaultSelect() implements Form {}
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
        ServerDefaults defaults = destination.defaults();
        Map<String, String> resources = defaults.jobWide(supplied);
        resources.putAll(asked);
        String written = resources.get("select");
        String nodes = resources.get("nodes");
        Form form = new Form.JobWide();
        Select select;
        if (written != null) {
            select = Select.parse(written);
            form = asked.containsKey("select") || !hasJobWideHostResources(asked, table)
                    ? new Form.Selected(select)
                    : new Form.DefaultSelect();
        } else if (nodes != null) {
            // Listing the vnodes would be slow. The server refuses a property that is neither resource nor vnode.
            select = ServerDefaults.selectFromNodes(
                    NodeSpec.parse(nodes),
                    asked,
                    property -> table.findIgnoringCase(property).isEmpty());
        } else if (resources.isEmpty() && !supplied.isEmpty()) {
            // The job will have a resource once the hook has supplied it.
            select = Select.parse("1");
        } else {
            select = ServerDefaults.selectFromJobWide(resources, table);
        }
        List<Chunk> chunks = defaults.withChunkDefaults(select).stream()
                .map(chunk -> toChunk(chunk, table))
                .toList();
        return new CompletedRequest(form, chunks, destination);
    }

    private static boolean hasJobWideHostResources(Map<String, String> asked, ResourceTable table) {
        return asked.containsKey("nodes")
                || asked.keySet().stream()
                        .flatMap(name -> table.find(name).stream())
                        .anyMatch(ResourceDef::isHostLevel);
    }

    private static Chunk toChunk(Select.Chunk completed, ResourceTable table) {
        Map<String, String> resources = new LinkedHashMap<>();
        for (Map.Entry<String, String> resource : completed.resources()) {
            String name = resource.getKey();
            resources.put(table.findIgnoringCase(name).map(ResourceDef::name).orElse(name), resource.getValue());
        }
        Chunk chunk = new Chunk(completed.quantity(), resources);
        resources.put("ncpus", Long.toString(chunk.ncpus()));
        return chunk;
    }
}
