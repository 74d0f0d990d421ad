package org.pbshook.functions.policy;

import java.util.List;
import org.pbshook.config.Setting;
import org.pbshook.hook.Hook;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;

/** Sends a job to the first queue that takes its size. */
final class RouteBySize extends Policy {
    RouteBySize() {
        super(
                "route_by_size",
                "Users pick the wrong queue for the size of their job.",
                List.of("config().routes", "max_ncpus"));
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
        List<Setting> routes = hook.header().config().contains("routes: [{queue: name")
                ? hook.settings().get("routes").map(Setting::items).orElse(List.of())
                : List.of();
        return routes.stream()
                .map(route -> route.require("queue").text())
                .flatMap(queue -> Prerequisite.queueExists(site, name(), queue).stream())
                .toList();
    }

    @Override
    public boolean needsOwnConfiguration() {
        return true;
    }
}
