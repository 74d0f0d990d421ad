package org.pbshook.pbs.settings;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.pbs.PbsClient;

/**
 * Something that a policy's hook wrote while it ran, and that {@code disable} removes.
 *
 * @param description what will be done, such as "remove the soft limits on ncpus"
 */
public record Cleanup(String description, Action action) {
    /** Must be safe to run again after a failure. */
    @FunctionalInterface
    public interface Action {
        void run(PbsClient pbsClient) throws IOException, PbsClient.Refused;
    }

    /** Changes to the server and its vnodes; no cleanup if there are none, or if the server is down. */
    public static List<Cleanup> of(LiveSite site, String description, Function<Cluster, List<Change>> plan) {
        List<Change> changes = site.cluster().map(plan).orElse(List.of());
        if (changes.isEmpty()) {
            return List.of();
        }
        return List.of(new Cleanup(description, pbsClient -> {
            List<String> refusals = new LiveCluster(pbsClient, new LiveFacts(site.conf())).apply(changes);
            if (!refusals.isEmpty()) {
                throw new IOException(String.join("\n", refusals));
            }
        }));
    }
}
