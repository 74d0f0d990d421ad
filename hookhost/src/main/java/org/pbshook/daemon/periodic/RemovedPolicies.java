package org.pbshook.daemon.periodic;

import java.io.IOException;
import java.util.List;
import org.pbshook.files.PbsConf;
import org.pbshook.functions.policy.Policy;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.hook.HookSet;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.SchedulerControl;
import org.pbshook.pbs.settings.Cleanup;
import org.pbshook.pbs.settings.LiveSite;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes the limits of a policy whose hook was deleted or switched off by hand, which would hold jobs for ever. */
public final class RemovedPolicies {
    private static final Logger LOG = LoggerFactory.getLogger(RemovedPolicies.class);

    private final PbsConf conf;
    private final PbsClient pbsClient;
    private List<Policy> missingAtLastCheck = List.of();
    private List<Policy> cleaned = List.of();

    public RemovedPolicies(PbsConf conf, PbsClient pbsClient) {
        this.conf = conf;
        this.pbsClient = pbsClient;
    }

    /** Acts on a policy that was missing at the last call too, so that the changes of its last run have arrived. */
    public void liftLimits(HookSet hooks) throws IOException {
        List<Policy> missing = PolicyCatalog.notInForce(hooks).stream()
                .filter(Policy::leftoversHoldJobs)
                .toList();
        List<Policy> removed =
                missing.stream().filter(missingAtLastCheck::contains).toList();
        missingAtLastCheck = missing;
        for (Policy policy : removed) {
            if (!cleaned.contains(policy)) {
                cleanUp(policy);
            }
        }
        cleaned = removed;
    }

    private void cleanUp(Policy policy) throws IOException {
        LiveSite site = LiveSite.ask(conf, pbsClient, List.of());
        for (Cleanup cleanup : policy.leftovers(site)) {
            LOG.warn("{} is no longer in force, so the daemon will {}", policy.name(), cleanup.description());
            try {
                cleanup.action().run(pbsClient);
            } catch (PbsClient.Refused e) {
                throw new IOException("could not %s: %s".formatted(cleanup.description(), e.getMessage()), e);
            }
            new SchedulerControl(pbsClient).startCycles();
        }
    }
}
