package org.pbshook.cli.doctor;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.chunks.Destination;
import org.pbshook.files.CommaList;
import org.pbshook.functions.policy.PrimeQlist;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.Prerequisite;

/** Whether the queues' tags reach the scheduler: requested by jobs, offered by vnodes, and checked by the scheduler. */
final class ResourceChecks {
    private static final String TOPIC = "default_chunk";

    private final Cluster cluster;
    private final List<PbsObject> vnodes;
    private final List<Destination> queues;
    private final List<Finding> findings = new ArrayList<>();

    private ResourceChecks(LiveSite site) {
        cluster = site.cluster().orElseThrow();
        vnodes = cluster.list(ObjectKind.VNODE, "");
        queues = site.executionQueues();
    }

    static List<Finding> of(LiveSite site) {
        ResourceChecks checks = new ResourceChecks(site);
        for (String resource : checks.resourcesWithDefaults()) {
            List<LocalScheduler> checking = site.schedulers().stream()
                    .filter(scheduler -> scheduler.config().checksResource(resource))
                    .toList();
            boolean offered = !checks.offeredValues(resource).isEmpty();
            if (checks.isTag(site, resource)) {
                for (Destination each : checks.queues) {
                    Optional<String> tag = each.setting("default_chunk." + resource);
                    if (tag.isEmpty() && offered && each.queue().get("hasnodes").isEmpty()) {
                        checks.reportMissingTag(each.queue(), resource);
                    } else if (tag.isPresent() && !checking.isEmpty() && !checks.isOffered(site, resource, tag.get())) {
                        checks.reportUnofferedTag(each, resource, tag.get());
                    }
                }
            }
            for (LocalScheduler scheduler : site.schedulers()) {
                if (offered && !checking.contains(scheduler)) {
                    checks.findings.add(Finding.unmet(Prerequisite.resourceChecked(scheduler, resource), site));
                }
            }
        }
        return checks.findings;
    }

    /** The resources that some queue gives its jobs. */
    private List<String> resourcesWithDefaults() {
        return queues.stream()
                .flatMap(each -> Stream.of("default_chunk", "resources_default")
                        .flatMap(list -> each.queue().entries(list).keySet().stream()))
                .distinct()
                .sorted()
                .toList();
    }

    /** The values that vnodes have. */
    private List<String> offeredValues(String resource) {
        return vnodes.stream()
                .flatMap(vnode -> vnode.get("resources_available." + resource).stream())
                .flatMap(value -> CommaList.split(value).stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** A resource that vnodes without a value match anyway does not tie jobs to nodes. */
    private boolean isTag(LiveSite site, String resource) {
        Optional<String> type = cluster.facts().resources().find(resource).map(ResourceDef::type);
        return type.equals(Optional.of("string_array"))
                && site.schedulers().stream()
                        .map(LocalScheduler::config)
                        .noneMatch(config ->
                                config.items("resource_unset_infinite").contains(resource));
    }

    /** Whether a vnode has the tag now, or in another period of the calendar. */
    private boolean isOffered(LiveSite site, String resource, String tag) {
        return offeredValues(resource).contains(tag)
                || site.hooks().stream()
                        .filter(PrimeQlist.SCHEMA::isUsedBy)
                        .anyMatch(hook -> hook.settings()
                                .get("tags")
                                .flatMap(tags -> tags.get(tag))
                                .isPresent());
    }

    /** Reports a queue whose tag no vnode has. That is only a warning while nobody uses the queue. */
    private void reportUnofferedTag(Destination destination, String resource, String tag) {
        PbsObject queue = destination.queue();
        String key = "default_chunk." + resource;
        boolean used = !queue.get("total_jobs").orElse("0").equals("0")
                || cluster.find(ObjectKind.SERVER, "")
                        .flatMap(server -> server.get("default_queue"))
                        .equals(Optional.of(queue.name()));
        List<String> untagged = untaggedVnodes(resource);
        String fix = Finding.qmgr("unset %s %s", queue.get(key).isPresent() ? "queue " + queue.name() : "server", key);
        if (offeredValues(resource).contains(queue.name())) {
            fix = Finding.qmgr("set queue %1$s %2$s = %1$s", queue.name(), key);
        } else if (!untagged.isEmpty()) {
            fix = tagCommand(untagged, resource, tag);
        }
        String cause = "queue %s asks for %s=%s, which no vnode has, so its jobs cannot run";
        findings.add(Finding.of(used, TOPIC, cause.formatted(queue.name(), resource, tag), fix));
    }

    /** The vnodes that could run jobs, and that neither a tag nor their own attribute gives to a queue. */
    private List<String> untaggedVnodes(String resource) {
        return vnodes.stream()
                .filter(vnode -> vnode.get("resources_available." + resource).isEmpty()
                        && !vnode.get("resources_available.ncpus").orElse("0").equals("0")
                        && vnode.get("queue").isEmpty())
                .map(PbsObject::name)
                .toList();
    }

    private static String tagCommand(List<String> vnodes, String resource, String tag) {
        return Finding.qmgr("set node %s resources_available.%s += %s", String.join(",", vnodes), resource, tag);
    }

    /** A chunk that names no tag runs anywhere, so once one queue is tied to nodes by a tag, all should be. */
    private void reportMissingTag(PbsObject queue, String resource) {
        Optional<String> jobWide = queue.get("resources_default." + resource);
        String tag = jobWide.orElse(queue.name());
        String cause = "queue %s has no default_chunk.%s, so its jobs ignore the tags and run on any node%s"
                .formatted(
                        queue.name(), resource, jobWide.isEmpty() ? "" : ": resources_default never reaches a select");
        List<String> fix = new ArrayList<>();
        if (!offeredValues(resource).contains(tag)) {
            // A default that no vnode offers would stop the queue.
            List<String> untagged = untaggedVnodes(resource);
            if (untagged.isEmpty()) {
                String advice =
                        "choose its nodes, give them a tag, and only then make that tag the queue's default_chunk.";
                findings.add(Finding.warning(TOPIC, cause, advice + resource));
                return;
            }
            fix.add(tagCommand(untagged, resource, tag));
        }
        fix.add(Finding.qmgr("set queue %s default_chunk.%s = %s", queue.name(), resource, tag));
        findings.add(Finding.warning(TOPIC, cause, String.join("\n", fix)));
    }
}
