package org.pbshook.functions.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.pbshook.config.Setting;
import org.pbshook.hook.Hook;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;

/** Charges what the scheduler's cycles missed of a run. */
final class ChargeInFull extends Policy {
    ChargeInFull() {
        super(
                "charge_in_full",
                "Short jobs and the tails of long ones escape fairshare.",
                List.of("fairshare.charge(", ".missed"));
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) throws IOException {
        List<Prerequisite> needs = new ArrayList<>();
        FairsharePrerequisites.of(this, site).forEach(each -> needs.addAll(each.chargesRuns(site, "ncpus*walltime")));
        hook.settings().each("weights", Setting::number).forEach((queue, weight) -> {
            Prerequisite.queueExists(site, name(), queue)
                    .map(Prerequisite::optional)
                    .ifPresent(needs::add);
            if (weight.signum() < 0) {
                needs.add(Prerequisite.manual(
                        FairsharePrerequisites.TOPIC,
                        "charge_in_full gives queue %s a negative weight, which would erase usage".formatted(queue),
                        "write a weight of 0 or more in its configuration"));
            }
        });
        return needs;
    }
}
