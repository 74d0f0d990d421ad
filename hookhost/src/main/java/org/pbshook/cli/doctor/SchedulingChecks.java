package org.pbshook.cli.doctor;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pbshook.model.EventType;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;

/** Whether a scheduler is running and scheduling, and waits for runjob hooks. */
final class SchedulingChecks {
    private SchedulingChecks() {}

    static List<Finding> of(LiveSite site, LocalScheduler scheduler) {
        List<Finding> findings = new ArrayList<>();
        Map<String, String> attributes = scheduler.attributes();
        if ("down".equals(attributes.get("state"))) {
            String cause = "scheduler %s is down, so no job starts".formatted(scheduler.name());
            findings.add(Finding.problem("scheduler", cause, "start pbs_sched"));
        } else if ("False".equals(attributes.get("scheduling"))) {
            findings.add(Finding.warning(
                    "scheduler", "scheduling is off, so no job starts", set(scheduler, "scheduling = true")));
        }
        if ("none".equals(attributes.get("job_run_wait"))
                && site.hooks().stream().anyMatch(hook -> hook.header().events().contains(EventType.RUNJOB))) {
            findings.add(Finding.warning(
                    "scheduler",
                    "the scheduler does not wait for runjob hooks, so it leaves the nodes of a refused job idle",
                    set(scheduler, "job_run_wait = runjob_hook")));
        }
        return findings;
    }

    private static String set(LocalScheduler scheduler, String setting) {
        return Finding.qmgr("set sched %s %s", scheduler.name(), setting);
    }
}
