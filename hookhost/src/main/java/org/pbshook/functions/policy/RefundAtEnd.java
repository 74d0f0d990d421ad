package org.pbshook.functions.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pbshook.hook.Hook;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;

/** Gives an entity back what a run was charged, when the run ends. */
final class RefundAtEnd extends Policy {
    RefundAtEnd() {
        super(
                "refund_at_end",
                "Work that has ended still counts against its owner.",
                List.of("fairshare.charge(", "-run.charged"));
    }

    @Override
    public Map<String, String> conflicts() {
        return Map.of(
                "charge_in_full",
                "one gives back what the other charges",
                "usage_is_running_cpus",
                "one overwrites the usage that the other corrects");
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) throws IOException {
        List<Prerequisite> needs = new ArrayList<>();
        FairsharePrerequisites.of(this, site).forEach(each -> needs.addAll(each.chargesRuns(site, "ncpus")));
        return needs;
    }
}
