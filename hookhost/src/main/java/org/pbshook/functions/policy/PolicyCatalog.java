package org.pbshook.functions.policy;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.ObjectKind;

/** The shipped policies. A new one needs its sample, its {@link Policy} and a line here. */
public final class PolicyCatalog {
    public static final List<Policy> ALL = List.of(
            new PrimeQlist(),
            new MemoryTiers(),
            new GuaranteedShare(),
            new MaxOutstanding(),
            new ProjectAllocations(),
            new RefundAtEnd(),
            new UsageIsRunningCpus(),
            new ChargeInFull(),
            new ShareWithinAccount(),
            new RouteBySize(),
            new RestrictQueue(),
            new CheckProject(),
            new Simple("require_walltime", "Jobs without a walltime cannot be backfilled.", "Give a walltime, such as"),
            new Simple("require_project", "Jobs without a project cannot be billed.", "Name a project, such as"),
            new Simple("fill_mpiprocs", "MPI jobs get one rank a chunk unless they ask for more.", ":mpiprocs=${ranks"),
            new Simple("limit_queued", "One user's waiting jobs flood the queues.", "jobs waiting, and the limit is"),
            new Simple("limit_rate", "A runaway loop of qsub slows the server.", "s. Try again in {end - now}"),
            new Simple("log_efficiency", "Nobody sees which jobs leave their cpus idle.", "cput / (walltime * ncpus)"));

    /** A policy that needs nothing of the site. */
    private static final class Simple extends Policy {
        Simple(String name, String problem, String marker) {
            super(name, problem, List.of(marker));
        }
    }

    private PolicyCatalog() {}

    public static Optional<Policy> named(String name) {
        return ALL.stream().filter(policy -> policy.name().equals(name)).findFirst();
    }

    /** The policies that a hook carries out: usually one or none. */
    public static List<Policy> policiesOf(Hook hook) {
        return ALL.stream().filter(policy -> policy.isImplementedBy(hook)).toList();
    }

    /** The policies that no hook carries out. A policy whose own file has a problem may come back, and is left out. */
    public static List<Policy> notInForce(HookSet hooks) {
        return ALL.stream()
                .filter(policy -> hooks.hooks().stream()
                        .noneMatch(hook ->
                                hook.header().enabled() && !hook.header().audit() && policy.isImplementedBy(hook)))
                .filter(policy -> hooks.problems().stream()
                        .noneMatch(problem -> problem.file().contains(policy.name() + ".")))
                .toList();
    }

    /**
     * The kinds of object that hooks seem to list while the server waits. This is only a hint for the cache to load
     * them early.
     */
    public static Set<ObjectKind> kindsToCache(HookSet hooks) {
        Set<ObjectKind> kinds = new HashSet<>(hooks.scannedKinds());
        hooks.hooks().stream()
                .filter(hook -> hook.header().enabled())
                .flatMap(hook -> policiesOf(hook).stream())
                .forEach(policy -> kinds.addAll(policy.kindsToCache()));
        return kinds;
    }

    /** Whether there is any point in asking the server about a policy's prerequisites. */
    public static boolean dependsOnSite(Policy policy) {
        return !(policy instanceof Simple);
    }

    /** Why two policies cannot be in force together. */
    public static Optional<String> conflict(Policy one, Policy other) {
        return Optional.ofNullable(one.conflicts().get(other.name()))
                .or(() -> Optional.ofNullable(other.conflicts().get(one.name())));
    }
}
