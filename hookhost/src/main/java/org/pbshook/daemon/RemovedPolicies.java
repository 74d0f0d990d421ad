package org.pbshook.daemon;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.pbshook.files.PbsConf;
import org.pbshook.hooks.HookSet;
import org.pbshook.pbs.Batch;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.policy.Catalog;
import org.pbshook.policy.Policy;
import org.pbshook.setup.Cleanup;
import org.pbshook.setup.LiveSite;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes the limits of a policy whose hook was deleted or switched off by hand, which would hold jobs for ever. */
final class RemovedPolicies {
    private static final Logger LOG = LoggerFactory.getLogger(RemovedPolicies.class);

    private final PbsConf conf;
    private final Batch batch;
    private List<Policy> lastSeen = List.of();
    private List<Policy> cleaned = List.of();

    RemovedPolicies(PbsConf conf, Batch batch) {
        this.conf = conf;
        this.batch = batch;
    }

    /** Acts on a policy that was missing at the last call too, so that the changes of its last run have arrived. */
    void tend(HookSet hooks) throws IOException {
        List<Policy> missing = Catalog.notInForce(hooks).stream()
                .filter(Policy::leftoversHoldJobs)
                .toList();
        List<Policy> removed = missing.stream().filter(lastSeen::contains).toList();
        lastSeen = missing;
        for (Policy policy : removed) {
            if (!cleaned.contains(policy)) {
                cleanUp(policy);
            }
        }
        cleaned = removed;
    }

    private void cleanUp(Policy policy) throws IOException {
        LiveSite site = LiveSite.of(conf, List.of(), Optional.of(LiveSite.Server.ask(conf, batch)));
        for (Cleanup cleanup : policy.leftovers(site)) {
            LOG.warn("{} is no longer in force, so the daemon will {}", policy.name(), cleanup.description());
            try {
                cleanup.action().run(batch);
            } catch (Batch.Refused e) {
                throw new IOException("could not %s: %s".formatted(cleanup.description(), e.getMessage()), e);
            }
            new LiveCluster(batch, new LiveFacts(conf)).startCycle();
        }
    }
}
