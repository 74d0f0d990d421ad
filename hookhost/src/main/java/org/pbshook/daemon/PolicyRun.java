package org.pbshook.daemon;

import java.util.function.Supplier;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookSet;
import org.pbshook.model.ClusterException;
import org.pbshook.model.EventType;
import org.pbshook.policy.Catalog;
import org.pbshook.runtime.Runner;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;

/**
 * A periodic run that may outlast its policy. On a busy host it can end minutes after {@code disable} has cleaned up,
 * and must not write its limits or tags again then. Other hooks' runs go on to their end.
 */
record PolicyRun(Hook hook, Supplier<HookSet> hooks) {
    boolean isObsolete() {
        return !Catalog.policiesOf(hook).isEmpty()
                && hooks.get().chain(EventType.PERIODIC).stream()
                        .noneMatch(current -> current.name().equals(hook.name()));
    }

    /** Refuses the host functions once the run is obsolete, since some of them act at once. */
    HostCalls guardCalls(HostCalls functions) {
        return (name, arguments) -> {
            if (isObsolete()) {
                throw new ClusterException("%s was switched off during this run".formatted(hook.name()));
            }
            return functions.call(name, arguments);
        };
    }

    Runner guard(Runner runner) {
        return (script, library, alarm, turn) -> runner.run(
                script,
                library,
                alarm,
                new Invocation(
                        turn.event(), turn.earlier(), turn.redelivery(), turn.cluster(), guardCalls(turn.functions())));
    }
}
