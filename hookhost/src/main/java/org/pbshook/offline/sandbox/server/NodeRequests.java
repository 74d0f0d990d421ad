package org.pbshook.offline.sandbox.server;

import java.util.ArrayList;
import java.util.List;
import org.pbshook.model.NodeSpec;
import org.pbshook.model.Size;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.site.Site;

/** What the server makes of {@code -l nodes=}. */
final class NodeRequests {
    private NodeRequests() {}

    static NodeSpec parse(String text) {
        try {
            return NodeSpec.parse(text);
        } catch (IllegalArgumentException _) {
            throw PbsError.BAD_NODES.refusal();
        }
    }

    /** How many cpus each process gets beyond what the request says, given the job's own {@code ncpus}. */
    static long cpuFactor(NodeSpec nodes, Job job) {
        long asked = job.requested("ncpus").map(Long::valueOf).orElse(nodes.cpus());
        boolean fixed = nodes.parts().stream().anyMatch(part -> part.cpusEach().isPresent());
        if (asked % nodes.cpus() != 0 || (fixed && asked != nodes.cpus())) {
            throw PbsError.BAD_VALUE.refusal();
        }
        return Math.max(1, asked / nodes.cpus());
    }

    /** A property is a host if a vnode has that name, and else a boolean resource. */
    static String toSelect(NodeSpec nodes, Job job, Site site) {
        long factor = cpuFactor(nodes, job);
        String memory = job.requested("mem")
                .map(total -> ":mem=" + nodes.memoryOfEach(Size.parse(total)))
                .orElse("");
        List<String> chunks = new ArrayList<>();
        for (NodeSpec.Part part : nodes.parts()) {
            StringBuilder chunk = new StringBuilder(part.nodes() + ":ncpus=" + part.cpus() * factor + memory);
            for (String property : part.properties()) {
                boolean isHost = site.vnodes().keySet().stream().anyMatch(property::equalsIgnoreCase);
                chunk.append(isHost ? ":host=" + property : ":" + property + "=True");
            }
            chunks.add(chunk + (part.processes() == 1 ? "" : ":mpiprocs=" + part.processes()));
        }
        return String.join("+", chunks);
    }
}
