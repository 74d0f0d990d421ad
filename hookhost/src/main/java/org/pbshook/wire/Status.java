package org.pbshook.wire;

import java.util.List;
import org.pbshook.hooks.Problem;
import org.pbshook.model.EventType;

/**
 * What a daemon says about itself. {@code pbshook status --json} prints this.
 *
 * @param forwarder {@code installed} when all is well; otherwise what is wrong
 * @param events those that the forwarder is registered for
 * @param backlog spooled events that are not done yet
 */
public record Status(
        long pid,
        long uptimeSeconds,
        String directory,
        String forwarder,
        List<String> events,
        long backlog,
        long workerRestarts,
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

    /** @param medianMs over its last 1,024 runs, like {@code p99Ms} */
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
            String lastFailure) {}
}
