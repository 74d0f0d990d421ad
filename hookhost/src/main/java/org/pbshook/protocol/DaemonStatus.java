package org.pbshook.protocol;

import java.util.List;
import org.pbshook.model.EventType;
import org.pbshook.model.Problem;

/**
 * What a daemon says about itself. {@code pbshook status --json} prints this.
 *
 * @param revision of the hook directory, as it is in force
 * @param forwarder {@code installed} when all is well; otherwise what is wrong
 * @param events those that the forwarder is registered for
 * @param backlog spooled events that are not done yet
 * @param cacheRepairs objects in the cluster cache that were found to differ from the server's
 */
public record DaemonStatus(
        long pid,
        long uptimeSeconds,
        String directory,
        long revision,
        String forwarder,
        List<String> events,
        long backlog,
        long workerRestarts,
        long cacheRepairs,
        List<Hook> hooks,
        List<Problem> problems) {
    public static final String INSTALLED = "installed";

    /**
     * False if the server is known not to send the events that hooks want. A server that cannot be asked is most likely
     * down, and then lets nothing past the hooks.
     */
    public boolean isServing() {
        boolean needed = hooks.stream()
                .anyMatch(hook -> hook.enabled() && !hook.events().equals(List.of(EventType.PERIODIC.toString())));
        return !needed || forwarder.equals(INSTALLED) || forwarder.startsWith("unknown");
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
                forwarder,
                events,
                backlog,
                workerRestarts,
                cacheRepairs,
                nameless,
                hidden);
    }

    /**
     * @param medianMs over its last 1,024 runs, like {@code p99Ms}
     * @param lastFailure empty unless one of the last 20 runs of this version, for some event, has failed
     * @param lastFailureTime in ISO 8601; empty likewise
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
