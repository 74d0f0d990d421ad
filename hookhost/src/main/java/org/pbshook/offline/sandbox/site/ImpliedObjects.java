package org.pbshook.offline.sandbox.site;

import java.util.Set;
import org.pbshook.offline.sandbox.protocol.Attributes;

/**
 * Adds to a site the resources, queues and vnodes that are known only from their use. Existing ones stay as they are.
 */
public record ImpliedObjects(Site site) {
    /** An execution queue without limits. */
    public static Attributes plainQueue() {
        Attributes queue = new Attributes();
        queue.set("queue_type", "Execution");
        queue.set("enabled", "True");
        queue.set("started", "True");
        return queue;
    }

    public void resource(String name, Set<String> values, boolean onHosts) {
        if (site.resources().findIgnoringCase(name).isEmpty()) {
            site.define(InferredResources.fromValues(name, values, onHosts));
        }
    }

    public void queue(String name) {
        site.queues().computeIfAbsent(name, _ -> plainQueue());
    }

    public Attributes vnode(String name) {
        return site.vnodes().computeIfAbsent(name, _ -> Site.newVnode(name, name.replaceFirst("\\[.*", "")));
    }
}
