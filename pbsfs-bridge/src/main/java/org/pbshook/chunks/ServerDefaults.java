package org.pbshook.chunks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.pbshook.model.NodeSpec;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Select;
import org.pbshook.model.Size;

/**
 * The rules by which the server completes a job's request in one queue. {@link CompletedRequest} predicts the result
 * with them, and the sandbox applies them. They check nothing: refusing a request is left to the caller.
 *
 * <p>The server takes three steps. It adds the {@linkplain #jobWide() job-wide defaults}. If the job still has no
 * select, it makes one from {@linkplain #selectFromNodes nodes} or else from {@linkplain #selectFromJobWide job-wide
 * resources}. Then it adds the {@linkplain #withChunkDefaults chunk defaults}.
 */
public record ServerDefaults(ResourceLists queue, ResourceLists server) {
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\"'+:=()]");

    /** The settings of a queue or of the server. */
    @FunctionalInterface
    public interface ResourceLists {
        /** A copy of a list such as {@code default_chunk}, by resource. */
        Map<String, String> entries(String attribute);
    }

    /** What a job gets for each resource that it leaves out: {@code resources_default}, or else {@code resources_max}. */
    public Map<String, String> jobWide() {
        return jobWide(Set.of());
    }

    /** @param supplied the resources that a hook is about to supply, so that their maximum is not their default */
    Map<String, String> jobWide(Set<String> supplied) {
        Map<String, String> defaults = merged("resources_max");
        defaults.remove("select");
        defaults.remove("place");
        defaults.keySet().removeAll(supplied);
        defaults.putAll(merged("resources_default"));
        return defaults;
    }

    /**
     * The select for {@code -l nodes=}. A property names a host if a vnode has that name, and else a boolean resource.
     *
     * @param requested the job's own resources. The server shares out its cpus and memory, but never a default.
     */
    public static Select selectFromNodes(NodeSpec nodes, Map<String, String> requested, Predicate<String> isVnode) {
        long cpuFactor = Math.max(1, Long.parseLong(requested.getOrDefault("ncpus", "0")) / nodes.cpus());
        String memory = requested.get("mem");
        List<Select.Chunk> chunks = new ArrayList<>();
        for (NodeSpec.Part part : nodes.parts()) {
            List<Map.Entry<String, String>> resources = new ArrayList<>();
            resources.add(Map.entry("ncpus", Long.toString(part.cpus() * cpuFactor)));
            if (memory != null) {
                resources.add(Map.entry("mem", nodes.memoryPerNode(Size.parse(memory))));
            }
            for (String property : part.properties()) {
                resources.add(isVnode.test(property) ? Map.entry("host", property) : Map.entry(property, "True"));
            }
            if (part.processes() != 1) {
                resources.add(Map.entry("mpiprocs", Long.toString(part.processes())));
            }
            chunks.add(new Select.Chunk(Long.toString(part.nodes()), resources));
        }
        return new Select(chunks);
    }

    /** One chunk with the job's host resources, defaults included. A job with no resource at all gets one cpu. */
    public static Select selectFromJobWide(Map<String, String> resources, ResourceTable table) {
        if (resources.isEmpty()) {
            return Select.parse("ncpus=1");
        }
        List<Map.Entry<String, String>> onHost = new ArrayList<>();
        resources.forEach((name, value) -> {
            if (table.find(name).filter(ResourceDef::isHostLevel).isPresent()) {
                onHost.add(Map.entry(name, quoted(value)));
            }
        });
        return new Select(List.of(new Select.Chunk("1", onHost)));
    }

    /** The chunks with their counts and with what {@code default_chunk} adds. Their values have no quotes. */
    public List<Select.Chunk> withChunkDefaults(Select select) {
        Map<String, String> defaults = merged("default_chunk");
        String defaultCount = defaults.getOrDefault("nchunk", "1");
        defaults.remove("nchunk");
        List<Select.Chunk> chunks = new ArrayList<>();
        for (Select.Chunk chunk : select.chunks()) {
            Map<String, String> resources = new LinkedHashMap<>();
            chunk.resources().forEach(asked -> resources.put(asked.getKey(), unquoted(asked.getValue())));
            defaults.forEach((name, value) -> {
                if (resources.keySet().stream().noneMatch(name::equalsIgnoreCase)) {
                    resources.put(name, value);
                }
            });
            String count = chunk.count().isEmpty() ? defaultCount : Long.toString(chunk.quantity());
            chunks.add(new Select.Chunk(count, List.copyOf(resources.entrySet())));
        }
        return chunks;
    }

    /** A value as the server writes it in a select. */
    public static String quoted(String value) {
        String quote = !NEEDS_QUOTES.matcher(value).find() ? "" : value.contains("\"") ? "'" : "\"";
        return quote + value + quote;
    }

    public static String unquoted(String value) {
        boolean quoted =
                value.length() > 1 && "\"'".indexOf(value.charAt(0)) >= 0 && value.endsWith(value.substring(0, 1));
        return quoted ? value.substring(1, value.length() - 1) : value;
    }

    /** The queue's entries, then the server's for the other resources. */
    private Map<String, String> merged(String attribute) {
        Map<String, String> entries = queue.entries(attribute);
        server.entries(attribute).forEach(entries::putIfAbsent);
        return entries;
    }
}
