package org.pbshook.functions.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pbshook.fairshare.UsageCopies;
import org.pbshook.hook.Hook;
import org.pbshook.pbs.settings.Cleanup;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;

/** Makes each entity's usage the cpus that it has running. */
final class UsageIsRunningCpus extends Policy {
    /**
     * Within a cycle, the scheduler counts each job that it starts by this value of its request: its cpus. Between cycles
     * it charges only increases, and a job that has just started has no values at all, not even {@code nodect}. So the
     * value only ever falls, and nothing is charged.
     */
    static final String FORMULA = "ncpus if nodect else 1e9";

    UsageIsRunningCpus() {
        super(
                "usage_is_running_cpus",
                "Fairshare goes by past use, where only the cpus in use now should count.",
                List.of("fairshare.set_all(", "fairshare.running("));
    }

    @Override
    public Map<String, String> conflicts() {
        return Map.of("charge_in_full", "one overwrites the usage that the other corrects");
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) throws IOException {
        List<Prerequisite> needs = new ArrayList<>();
        for (FairsharePrerequisites each : FairsharePrerequisites.of(this, site)) {
            needs.addAll(each.fairShareOn(false));
            needs.add(each.formula(FORMULA, "adds the scheduler's own charges to the cpus running"));
            if (!UsageCopies.isSavedFor(each.directory(), hook.name())) {
                String copy = UsageCopies.pathPattern(each.directory(), hook.name());
                needs.add(Prerequisite.warning(
                        FairsharePrerequisites.TOPIC,
                        "usage_is_running_cpus erases all past usage when it first runs, and keeps a copy as " + copy,
                        "to have that usage back, disable the policy and run pbshook fs --restore with the copy"));
            }
        }
        return needs;
    }

    @Override
    public List<Cleanup> cleanups(LiveSite site, Hook hook) throws IOException {
        return FairsharePrerequisites.of(this, site).stream()
                .map(FairsharePrerequisites::directory)
                .filter(directory -> UsageCopies.isSavedFor(directory, hook.name()))
                .map(directory -> new Cleanup(
                        "let usage build up again; pbshook fs --restore %s brings back the usage from before"
                                .formatted(UsageCopies.pathPattern(directory, hook.name())),
                        _ -> UsageCopies.clearSavedFlag(directory, hook.name())))
                .toList();
    }
}
