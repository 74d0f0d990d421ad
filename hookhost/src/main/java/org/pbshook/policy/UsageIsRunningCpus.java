package org.pbshook.policy;

import java.util.List;
import java.util.Map;

/** Makes each entity's usage the cpus that it has running. */
final class UsageIsRunningCpus implements Policy {
    @Override
    public String name() {
        return "usage_is_running_cpus";
    }

    @Override
    public String problem() {
        return "Fairshare goes by past use, where only the cpus in use now should count.";
    }

    @Override
    public List<String> markers() {
        return List.of("fairshare.set_all(", "fairshare.running(");
    }

    @Override
    public Map<String, String> conflicts() {
        return Map.of("charge_in_full", "one overwrites the usage that the other corrects");
    }
}
