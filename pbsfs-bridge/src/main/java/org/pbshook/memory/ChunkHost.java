package org.pbshook.memory;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.pbshook.chunks.ServerResources;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.StateCodes;

/**
 * A place for a chunk: a vnode, or several vnodes of one host.
 *
 * @param kilobytes its memory
 * @param queue the queue that its vnodes are tied to; empty if none
 */
public record ChunkHost(String name, long ncpus, long kilobytes, String queue, List<PbsObject> vnodes) {
    private static final String AVAILABLE = "resources_available.";
    private static final ResourceDef NCPUS =
            ResourceTable.BUILT_IN.find("ncpus").orElseThrow();
    private static final ResourceDef MEM = ResourceTable.BUILT_IN.find("mem").orElseThrow();

    static ChunkHost of(String name, List<PbsObject> vnodes) {
        return new ChunkHost(
                name,
                ServerResources.total(vnodes, NCPUS).longValue(),
                ServerResources.total(vnodes, MEM).longValue(),
                vnodes.getFirst().get("queue").orElse(""),
                vnodes);
    }

    /** Whether the scheduler could put the chunk here, were the node idle. */
    boolean canHold(Map<ResourceDef, String> chunk) {
        for (Map.Entry<ResourceDef, String> asked : chunk.entrySet()) {
            if (!offers(asked.getKey(), asked.getValue())) {
                return false;
            }
        }
        return true;
    }

    /** Whether every vnode here that has cpus offers the value, as a vnode must to take a part of a chunk. */
    boolean offersOnEveryVnode(ResourceDef resource, String asked) {
        return vnodes.stream()
                .map(vnode -> of(vnode.name(), List.of(vnode)))
                .allMatch(part -> part.ncpus == 0 || part.offers(resource, asked));
    }

    String host() {
        return vnodes.getFirst().get(AVAILABLE + "host").orElse(name);
    }

    static boolean isAmount(ResourceDef resource) {
        return List.of("long", "float", "size").contains(resource.type());
    }

    public boolean offers(ResourceDef resource, String asked) {
        if (isAmount(resource)) {
            return ServerResources.total(vnodes, resource).compareTo(resource.amount(asked)) >= 0;
        }
        Stream<String> values = values(vnodes, resource.name());
        return switch (resource.type()) {
            case "boolean" ->
                values.anyMatch(value -> StateCodes.parseBoolean(value).orElse(false))
                        == StateCodes.parseBoolean(asked).orElse(false);
            default ->
                "vnode".equals(resource.name())
                        ? vnodes.stream().anyMatch(vnode -> vnode.name().equals(asked))
                        : values.flatMap(value -> Stream.of(value.split(",")))
                                .anyMatch(value -> value.strip().equals(asked));
        };
    }

    static Stream<String> values(List<PbsObject> vnodes, String resource) {
        return vnodes.stream().flatMap(vnode -> vnode.get(AVAILABLE + resource).stream());
    }
}
