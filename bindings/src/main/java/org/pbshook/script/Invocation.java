package org.pbshook.script;

import java.util.List;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;

/**
 * The input of one run of one hook.
 *
 * @param earlierChanges what the hooks before it in the chain have changed
 * @param redelivery whether this hook may have seen the event before
 */
public record Invocation(
        Event event, List<Change> earlierChanges, boolean redelivery, Cluster cluster, HostCalls functions) {}
