package org.pbshook.daemon.workers;

import java.time.Duration;
import java.util.List;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.protocol.ChainedHook;
import org.pbshook.protocol.EncodedEvent;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/**
 * Hooks that a worker is to run for one event, without a message from the daemon between them.
 *
 * @param limit for all the hooks together
 * @param earlier what the hooks before the first have changed
 */
public record ChainRequest(
        List<ChainedHook> hooks,
        Library library,
        Duration limit,
        EncodedEvent event,
        Cluster cluster,
        List<Change> earlier,
        boolean redelivery) {
    static ChainRequest ofOne(Script script, Library library, Duration alarm, Invocation invocation) {
        return new ChainRequest(
                List.of(new ChainedHook(script, alarm, false)),
                library,
                alarm,
                new EncodedEvent(invocation.event()),
                invocation.cluster(),
                invocation.earlierChanges(),
                invocation.redelivery());
    }
}
