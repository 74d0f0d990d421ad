package org.pbshook.functions.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.hook.Hook;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.ShellCommands;
import org.pbshook.posix.NameService;

/** What the enabled policies lack on a site, and which of them conflict. {@code doctor} and {@code status} report this. */
public final class PolicyFaults {
    /** Starts the file name of each {@code status} problem that comes from here. */
    public static final String SOURCE = "policy ";

    public record Fault(Policy policy, Prerequisite prerequisite) {}

    private PolicyFaults() {}

    /** A hook in audit mode decides nothing, so what it lacks is only advice. */
    public static List<Fault> of(LiveSite site) throws IOException {
        List<Fault> faults = new ArrayList<>();
        List<Policy> inForce = new ArrayList<>();
        for (Hook hook : site.hooks()) {
            for (Policy policy : PolicyCatalog.policiesOf(hook)) {
                for (Prerequisite need : prerequisites(policy, site, hook)) {
                    if (!need.isMet(site)) {
                        faults.add(new Fault(policy, hook.header().audit() ? need.optional() : need));
                    }
                }
                if (!hook.header().audit() && !inForce.contains(policy)) {
                    inForce.stream()
                            .flatMap(earlier -> conflict(policy, earlier).stream())
                            .forEach(faults::add);
                    inForce.add(policy);
                }
            }
        }
        return faults;
    }

    /** A policy's own prerequisites, and those that follow from the rest of its declaration. */
    public static List<Prerequisite> prerequisites(Policy policy, LiveSite site, Hook hook) throws IOException {
        List<Prerequisite> needs = new ArrayList<>(policy.prerequisites(site, hook));
        NameService names = new NameService();
        policy.unixGroups(hook).stream()
                .distinct()
                .filter(group -> names.group(group).isEmpty())
                .forEach(group -> needs.add(Prerequisite.manual(
                        "group",
                        "%s names the Unix group %s, which does not exist".formatted(policy.name(), group),
                        "correct the name in the hook's configuration, or create the group")));
        return needs;
    }

    private static Optional<Fault> conflict(Policy policy, Policy other) {
        return PolicyCatalog.conflict(policy, other)
                .map(why -> new Fault(
                        policy,
                        Prerequisite.manual(
                                "conflict",
                                "%s and %s are both in force, but %s".formatted(other.name(), policy.name(), why),
                                ShellCommands.command("pbshook", "disable", policy.name()))));
    }
}
