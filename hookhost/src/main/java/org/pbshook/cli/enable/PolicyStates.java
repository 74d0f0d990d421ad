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
        List<Hook> hooks = PolicyHook.usable(
                policyHooks.stream().filter(PolicyHook::isInForce).toList());
        List<PolicyFaults.Fault> faults =
                hooks.isEmpty() || conf.isEmpty() ? List.of() : PolicyFaults.of(site(conf.get(), hooks));
        Map<Policy, String> states = new LinkedHashMap<>();
        for (Policy policy : PolicyCatalog.ALL) {
            List<PolicyHook> enabled = policyHooks.stream()
                    .filter(policyHook ->
                            policyHook.hook().header().enabled() && policy.isImplementedBy(policyHook.hook()))
                    .toList();
            boolean unmet = faults.stream()
                    .anyMatch(fault -> fault.policy().equals(policy)
                            && fault.prerequisite().required());
            if (enabled.isEmpty()) {
                states.put(policy, "off");
            } else if (unmet || enabled.stream().anyMatch(each -> each.problem().isPresent())) {
                states.put(policy, "on, see doctor");
            } else {
                states.put(policy, enabled.stream().anyMatch(PolicyHook::isInForce) ? "on" : "audit");
            }
        }
        return states;
    }

    private static LiveSite site(PbsConf conf, List<Hook> hooks) throws IOException {
        try {
            return LiveSite.ask(conf, new LibPbs(conf), hooks);
        } catch (ClusterException _) {
            return LiveSite.of(conf, hooks, Optional.empty());
        }
    }
}
