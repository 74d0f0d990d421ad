package org.pbshook.chain;

import java.util.List;
import java.util.Optional;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;

/** The hooks, as a server sees them: an event goes in and a decision comes out. */
@FunctionalInterface
public interface Decider {
    Decider NONE = (event, _) -> new Decision(event, Optional.empty(), List.of(), List.of());

    /** The cluster must not change during the call. */
    Decision decide(Event event, Cluster cluster);
}
