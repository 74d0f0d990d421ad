package org.pbshook.cli.enable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.files.PbsConf;
import org.pbshook.functions.policy.Policy;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.functions.policy.PolicyFaults;
import org.pbshook.hook.Hook;
import org.pbshook.model.ClusterException;
import org.pbshook.pbs.LibPbs;
import org.pbshook.pbs.settings.LiveSite;

/** The state of each policy in a hook directory, in a few words. */
public final class PolicyStates {
    private PolicyStates() {}

    /** @param conf empty on a host without PBS, where no prerequisite is checked */
    public static Map<Policy, String> of(Path directory, Optional<PbsConf> conf) throws IOException {
        List<PolicyHook> policyHooks = PolicyHook.allIn(directory);
        List<Hook> hooks = policyHooks.stream()
                .filter(policyHook ->
                        policyHook.isInForce() && policyHook.problem().isEmpty())
                .map(PolicyHook::hook)
                .toList();
        List<PolicyFaults.Fault> faults =
                hooks.isEmpty() || conf.isEmpty() ? List.of() : PolicyFaults.of(site(conf.get(), hooks));
        Map<Policy, String> states = new LinkedHashMap<>();
        for (Policy policy : PolicyCatalog.ALL) {
            List<PolicyHook> enabled = policyHooks.stream()
                    .filter(policyHook ->
                            policyHook.hook().header().enabled() && policy.isImplementedBy(policyHook.hook()))
                    .toList();
            boolean faulty =
                    enabled.stream().anyMatch(policyHook -> policyHook.problem().isPresent())
                            || faults.stream()
                                    .anyMatch(fault -> fault.policy().equals(policy)
                                            && fault.prerequisite().required());
            states.put(
                    policy,
                    enabled.isEmpty()
                            ? "off"
                            : faulty
                                    ? "on, see doctor"
                                    : enabled.stream().anyMatch(PolicyHook::isInForce) ? "on" : "audit");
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
