package org.pbshook.functions.policy;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.ShellCommands;
import org.pbshook.shares.JobAttributes;

/** What the policies have in common that give their limits to the scheduler. */
final class LimitPolicies {
    private static final Set<String> FINISHED = Set.of("F", "M", "X");

    private LimitPolicies() {}

    /** The unfinished jobs, with at least {@link JobAttributes#ATTRIBUTES}. */
    static List<PbsObject> unfinishedJobs(Cluster cluster) {
        List<PbsObject> jobs = cluster instanceof LiveCluster live
                ? live.unfinishedJobs(JobAttributes.ATTRIBUTES)
                : cluster.list(ObjectKind.JOB, "");
        return jobs.stream()
                .filter(job -> !FINISHED.contains(JobAttributes.state(job)))
                .toList();
    }

    /** Stands in for a removed function that an earlier release's sample calls. */
    static HostFunctions.Function removedFunction(String function, String policy) {
        return call -> {
            throw new IllegalArgumentException("pbshook.%s() was removed, so %s is not fully in force: %s"
                    .formatted(function, policy, upgradeAdvice(call.hook(), policy)));
        };
    }

    /** Requires that the hook is not an earlier release's sample. */
    static List<Prerequisite> noRemovedFunctions(Hook hook, String policy, String... removedFunctions) {
        return Stream.of(removedFunctions)
                .filter(function -> hook.script().source().contains(function + "("))
                .limit(1)
                .map(function -> Prerequisite.manual(
                        "upgrade",
                        "hook %s calls pbshook.%s(), which was removed, so %s is not fully in force"
                                .formatted(hook.name(), function, policy),
                        upgradeAdvice(hook, policy)))
                .toList();
    }

    /**
     * Requires that the server has none of the limits beside which it refuses an attribute such as {@code max_run_res}.
     */
    static List<Prerequisite> noOldStyleLimits(LiveSite site, String topic, String attribute) {
        return site.cluster().stream()
                .flatMap(cluster -> Stream.concat(
                        cluster.find(ObjectKind.SERVER, "").stream(), cluster.list(ObjectKind.QUEUE, "").stream()))
                .flatMap(object -> {
                    String owner = object.kind() == ObjectKind.SERVER ? "server" : "queue " + object.name();
                    return object.attributes().keySet().stream()
                            .filter(key -> key.matches("max_running|max_queuable|max_(?:user|group)_(?:run|res).*"))
                            .map(key -> Prerequisite.manual(
                                    topic,
                                    "%s has the old-style limit %s, beside which PBS refuses %s"
                                            .formatted(owner, key, attribute),
                                    ShellCommands.qmgr("unset " + owner + " " + key)
                                            + "\nset it again as max_run, max_run_res or max_queued"));
                })
                .toList();
    }

    static String upgradeAdvice(Hook hook, String policy) {
        return "delete %s from the hook directory, keep its configuration, and run \"pbshook enable %s\""
                .formatted(Path.of(hook.script().path()).getFileName(), policy);
    }
}
