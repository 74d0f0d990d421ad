package org.pbshook.protocol;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.pbshook.model.EventType;
import org.pbshook.model.Problem;

/**
 * What a daemon says about itself. {@code pbshook status --json} prints this.
 *
 * @param revision the revision of the hook directory that is in force
 * @param rollback the earlier revision whose files a rollback has put in force; 0 for none
 * @param forwarder the forwarder's state in words, with the cure if something is wrong
 * @param events the events that the forwarder is registered for
 * @param backlog spooled events that are not done yet
 * @param cacheRepairs objects in the cluster cache that were found to differ from the server's
 * @param compared the hooks that {@code pbshook compare} runs beside their native versions
 */
public record DaemonStatus(
        long pid,
        long uptimeSeconds,
        String directory,
        long revision,
        long rollback,
        String forwarder,
        ForwarderState forwarderState,
        List<String> events,
        long backlog,
        long workerRestarts,
        long cacheRepairs,
        List<Hook> hooks,
        List<String> compared,
        List<Problem> problems) {

    public DaemonStatus {
        // A daemon of an earlier release, which runs until the restart after an upgrade, does not send the state.
        forwarderState = requireNonNullElse(forwarderState, ForwarderState.UNKNOWN);
        compared = requireNonNullElse(compared, List.of());
    }

    /**
     * False if the server is known not to send the events that hooks want. A server that cannot be asked is most likely
     * down, and then lets nothing past the hooks.
     */
    public boolean isServing() {
        boolean needed = hooks.stream()
                .anyMatch(hook -> hook.enabled() && !hook.events().equals(List.of(EventType.PERIODIC.toString())));
        return !needed || forwarderState == ForwarderState.INSTALLED || forwarderState == ForwarderState.UNKNOWN;
    }

    /** The exit status of {@code pbshook status}. */
    public int exitStatus() {
        return !isServing() ? 3 : problems.isEmpty() ? 0 : 4;
    }

    /** What any user may know: no hook's name, and nothing that a hook has said. */
    public DaemonStatus forEveryone() {
        List<Problem> hidden = problems.isEmpty()
                ? List.of()
                : List.of(new Problem(directory, 0, "something is wrong; pbshook status tells root what"));
        List<Hook> nameless = hooks.stream()
                .map(hook -> new Hook("", hook.events(), 0, hook.enabled(), "", 0, 0, 0, 0, 0, "", ""))
                .distinct()
                .toList();
        return new DaemonStatus(
                pid,
                uptimeSeconds,
                directory,
                revision,
                rollback,
                forwarder,
                forwarderState,
                events,
                backlog,
                workerRestarts,
                cacheRepairs,
                nameless,
                List.of(),
                hidden);
    }

    /**
     * @param medianMs over the hook's last 1,024 runs, like {@code p99Ms}
     * @param lastFailure empty unless one of the last 20 runs of this version, for some event, has failed
     * @param lastFailureTime in ISO 8601; empty if {@code lastFailure} is
     */
    public record Hook(
            String name,
            List<String> events,
            int order,
            boolean enabled,
            String mode,
            long runs,
            long rejected,
            long failed,
            double medianMs,
            double p99Ms,
            String lastFailure,
            String lastFailureTime) {}
}
