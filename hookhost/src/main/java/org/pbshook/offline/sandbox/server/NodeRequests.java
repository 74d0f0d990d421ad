package org.pbshook.offline.sandbox.server;

import org.pbshook.model.NodeSpec;
import org.pbshook.offline.sandbox.protocol.PbsError;

/** The server's checks of {@code -l nodes=}. */
final class NodeRequests {
    private NodeRequests() {}

    static NodeSpec parse(String text) {
        return PbsError.BAD_NODES.ifInvalid(() -> NodeSpec.parse(text));
    }

    /** Refuses a job whose own {@code ncpus} cannot be shared out evenly among the processes. */
    static void checkCpus(NodeSpec nodes, Job job) {
        long asked = job.requested("ncpus").map(Long::valueOf).orElse(nodes.cpus());
        boolean fixed =
                nodes.parts().stream().anyMatch(part -> part.cpusPerProcess().isPresent());
        if (asked % nodes.cpus() != 0 || (fixed && asked != nodes.cpus())) {
            throw PbsError.BAD_VALUE.refusal();
        }
    }
}
