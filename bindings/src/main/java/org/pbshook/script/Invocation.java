package org.pbshook.script;

import java.util.List;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;

/**
 * The input of one run of one hook.
 *
 * @param earlier what the hooks before it in the chain have changed
 * @param redelivery whether this hook may have seen the event before
 */
public record Invocation(Event event, List<Change> earlier, boolean redelivery, Cluster cluster, HostCalls functions) {}
