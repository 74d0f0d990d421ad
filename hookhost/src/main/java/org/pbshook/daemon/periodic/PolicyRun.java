package org.pbshook.daemon.periodic;

import java.util.function.Supplier;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.ClusterException;
import org.pbshook.model.EventType;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Runner;

/**
 * A periodic run that may outlast its policy. On a busy host it can end minutes after {@code disable} has cleaned up,
 * and must not write its limits or tags again then. Other hooks' runs go on to their end.
 */
public record PolicyRun(Hook hook, Supplier<HookSet> hooks) {
    public boolean isObsolete() {
        return !PolicyCatalog.policiesOf(hook).isEmpty()
                && hooks.get().chain(EventType.PERIODIC).stream()
                        .noneMatch(current -> current.name().equals(hook.name()));
    }

    /** Refuses the host functions once the run is obsolete, since some of them act at once. */
    HostCalls guardCalls(HostCalls functions) {
        return (name, arguments) -> {
            if (isObsolete()) {
                throw ClusterException.refusal("%s was switched off during this run".formatted(hook.name()));
            }
            return functions.call(name, arguments);
        };
    }

    public Runner guard(Runner runner) {
        return (script, library, alarm, invocation) -> runner.run(
                script,
                library,
                alarm,
                new Invocation(
                        invocation.event(),
                        invocation.earlierChanges(),
                        invocation.redelivery(),
                        invocation.cluster(),
                        guardCalls(invocation.functions())));
    }
}
