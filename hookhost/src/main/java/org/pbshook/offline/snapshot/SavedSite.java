package org.pbshook.offline.snapshot;

import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import org.pbshook.allocations.Project;
import org.pbshook.chain.Decider;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.offline.sandbox.server.Workload;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.pbs.settings.SiteEnvironment;

/**
 * Everything that a sandbox starts from. Any number of sandboxes can share it, since none changes it.
 *
 * @param time when the snapshot was taken, if the site is one
 * @param workload the jobs and reservations of that moment
 * @param projects those that have grants of cpu-hours
 */
public record SavedSite(
        Site site,
        SiteEnvironment.Fixed environment,
        FairshareFiles fairshare,
        Optional<ZonedDateTime> time,
        Workload workload,
        List<Project> projects) {
    /** The scheduler's time zone. */
    public ZoneId zone() {
        return environment.zone();
    }

    public SavedSite withoutJobs() {
        return time.isEmpty()
                ? this
                : new SavedSite(Workload.withoutJobTraces(site), environment, fairshare, time, Workload.NONE, projects);
    }

    public SavedSite with(FairshareFiles files) {
        return new SavedSite(site, environment, files, time, workload, projects);
    }

    public SavedSite withProjects(List<Project> others) {
        return new SavedSite(site, environment, fairshare, time, workload, others);
    }

    /**
     * A new sandbox. The hooks forget what they did in any earlier one.
     *
     * @param decider receives the sandbox's events, and passes them on to the hooks
     */
    public Sandbox open(OfflineHooks hooks, Decider decider) {
        hooks.reset(environment, fairshare.tree());
        hooks.fairshare().assumeCharged(workload::find);
        hooks.allocations().startWith(projects);
        return new Sandbox(site.copy(), workload, decider);
    }
}
