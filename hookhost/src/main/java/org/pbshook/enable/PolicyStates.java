package org.pbshook.enable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.files.PbsConf;
import org.pbshook.hooks.Hook;
import org.pbshook.model.ClusterException;
import org.pbshook.pbs.LibPbs;
import org.pbshook.policy.Catalog;
import org.pbshook.policy.Faults;
import org.pbshook.policy.Policy;
import org.pbshook.setup.LiveSite;

/** The state of each policy in a hook directory, in a few words. */
public final class PolicyStates {
    private PolicyStates() {}

    /** @param conf empty on a host without PBS, where no prerequisite is checked */
    public static Map<Policy, String> of(Path directory, Optional<PbsConf> conf) throws IOException {
        List<Copy> copies = Copy.allIn(directory);
        List<Hook> hooks = copies.stream()
                .filter(copy -> copy.isInForce() && copy.problem().isEmpty())
                .map(Copy::hook)
                .toList();
        List<Faults.Fault> faults = hooks.isEmpty() || conf.isEmpty() ? List.of() : Faults.of(site(conf.get(), hooks));
        Map<Policy, String> states = new LinkedHashMap<>();
        for (Policy policy : Catalog.ALL) {
            List<Copy> enabled = copies.stream()
                    .filter(copy -> copy.hook().header().enabled() && policy.isImplementedBy(copy.hook()))
                    .toList();
            boolean faulty = enabled.stream().anyMatch(copy -> copy.problem().isPresent())
                    || faults.stream()
                            .anyMatch(fault -> fault.policy().equals(policy)
                                    && fault.need().required());
            states.put(
                    policy,
                    enabled.isEmpty()
                            ? "off"
                            : faulty ? "on, see doctor" : enabled.stream().anyMatch(Copy::isInForce) ? "on" : "audit");
        }
        return states;
    }

    private static LiveSite site(PbsConf conf, List<Hook> hooks) throws IOException {
        try {
            return LiveSite.of(conf, hooks, Optional.of(LiveSite.Server.ask(conf, new LibPbs(conf))));
        } catch (ClusterException _) {
            return LiveSite.of(conf, hooks, Optional.empty());
        }
    }
}
