package org.pbshook.functions.policy;

import java.util.List;
import org.pbshook.config.Setting;
import org.pbshook.hook.Hook;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;

/** Sends a job to the first queue that takes its size. */
final class RouteBySize implements Policy {
    @Override
    public String name() {
        return "route_by_size";
    }

    @Override
    public String problem() {
        return "Users pick the wrong queue for the size of their job.";
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
        List<Setting> routes = hook.header().config().contains("routes: [{queue: name")
                ? hook.settings().get("routes").map(Setting::items).orElse(List.of())
                : List.of();
        return routes.stream()
                .flatMap(route -> Prerequisite.queueExists(
                        site, name(), route.require("queue").text())
                        .stream())
                .toList();
    }

    @Override
    public List<String> markers() {
        return List.of("config().routes", "max_ncpus");
    }

    @Override
    public boolean needsOwnConfiguration() {
        return true;
    }
}
