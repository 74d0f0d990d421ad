package org.pbshook.policy;

import java.util.List;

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
    public List<String> markers() {
        return List.of("config().routes", "max_ncpus");
    }

    @Override
    public boolean needsOwnConfiguration() {
        return true;
    }
}
