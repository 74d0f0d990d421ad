package org.pbshook.offline.sandbox.server;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.pbshook.files.CommaList;
import org.pbshook.model.NodeSpec;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.site.Site;

/** What a job's resources must satisfy, among themselves and against {@code resources_min} and {@code resources_max}. */
final class ResourceRules {
    private static final String MIN_WALLTIME = "min_walltime";
    private static final String MAX_WALLTIME = "max_walltime";
    private static final String PREEMPT_TARGETS = "preempt_targets";
    private static final List<String> NOT_NEGATIVE =
            List.of("ncpus", "mpiprocs", "ompthreads", "pcap_node", "pcap_accelerator");

    private ResourceRules() {}

    /** The checks and side effects that belong to single resources, for those that a request has just set. */
    static void checkNewValues(Site site, Job job, JobRequestAttributes request, boolean creating) {
        Predicate<String> isSet =
                name -> !request.text(AttributeNames.resource(name)).isEmpty();
        for (String name : NOT_NEGATIVE) {
            if (isSet.test(name) && job.resource(name).orElseThrow().startsWith("-")) {
                throw PbsError.BAD_VALUE.refusal();
            }
        }
        // The server checks a resource that a hook has unset too.
        Predicate<String> isGiven =
                name -> isSet.test(name) || (creating && request.isFromHook(AttributeNames.resource(name)));
        if (isGiven.test(PREEMPT_TARGETS)) {
            checkPreemptTargets(
                    site, CommaList.split(job.resource(PREEMPT_TARGETS).orElse("")));
        }
        if (isGiven.test(MAX_WALLTIME) && job.resource(MIN_WALLTIME).isEmpty()) {
            throw PbsError.MAX_WITHOUT_MIN.refusal();
        }
        if (isSet.test("nodes")) {
            NodeSpec nodes = NodeRequests.parse(job.resource("nodes").orElseThrow());
            if (creating && job.requested("ncpus").isPresent()) {
                NodeRequests.checkCpus(nodes, job);
            } else {
                job.set(AttributeNames.resource("ncpus"), nodes.cpus());
            }
        }
        if (Stream.of("walltime", "soft_walltime", MIN_WALLTIME, MAX_WALLTIME).anyMatch(isSet)) {
            checkWalltimes(job);
        }
        if (isSet.test("host") && !job.resource("host").orElseThrow().matches("[\\w.-]+")) {
            throw PbsError.BAD_VALUE.forResource(job.resource("host").orElseThrow());
        }
        if (isSet.test("select")) {
            long images = Defaults.parseSelect(job.resource("select").orElseThrow()).chunks().stream()
                    .flatMap(chunk -> chunk.resources().stream())
                    .filter(resource -> "aoe".equals(resource.getKey()))
                    .distinct()
                    .count();
            if (images > 1) {
                throw PbsError.MIXED_AOE.refusal();
            }
        }
    }

    private static void checkPreemptTargets(Site site, List<String> targets) {
        if (targets.isEmpty()) {
            throw PbsError.BAD_VALUE.refusal();
        }
        for (String target : targets) {
            String key = TextParts.before(target, '=');
            if (key.equalsIgnoreCase(AttributeNames.QUEUE) && target.contains("=")) {
                site.queue(TextParts.after(target, '=')).orElseThrow(PbsError.UNKNOWN_QUEUE::refusal);
            } else if (key.matches("(?i)Resource_List\\..*") && target.contains("=")) {
                site.resources()
                        .findIgnoringCase(AttributeNames.entry(key))
                        .orElseThrow(PbsError.UNKNOWN_RESOURCE::refusal);
            } else if (targets.size() > 1 || !target.matches("(?i)none.*")) {
                throw PbsError.BAD_VALUE.refusal();
            }
        }
    }

    private static void checkWalltimes(Job job) {
        boolean shrinks = job.resource(MIN_WALLTIME).isPresent();
        if (job.resource(MAX_WALLTIME).isPresent() && !shrinks) {
            throw PbsError.MAX_WITHOUT_MIN.refusal();
        }
        if (isLonger(job.resource(MIN_WALLTIME), job.resource(MAX_WALLTIME))) {
            throw PbsError.MIN_ABOVE_MAX.refusal();
        }
        if (shrinks && job.isArray()) {
            throw PbsError.SHRINKING_ARRAY.refusal();
        }
        if (shrinks && job.resource("soft_walltime").isPresent()) {
            throw PbsError.SHRINKING_SOFT.refusal();
        }
        if (isLonger(job.resource("soft_walltime"), job.resource("walltime"))) {
            throw PbsError.BAD_VALUE.refusal();
        }
    }

    /** A new job may ask for host resources in a select or job-wide, but not both. */
    static void checkSelectOrJobWide(Site site, Job job) {
        boolean hasSelect = job.resource("select").isPresent();
        if (!hasSelect && job.resource("place").isEmpty()) {
            return;
        }
        for (String name : List.copyOf(job.resources().keySet()).reversed()) {
            if ("nodes".equals(name)) {
                throw PbsError.NODES_WITH_SELECT.forResource(name);
            }
            if (site.resourceIs(name, ResourceDef::isHostLevel)) {
                throw PbsError.OUTSIDE_SELECT.forResource(name);
            }
        }
        if (!hasSelect) {
            throw PbsError.PLACE_WITHOUT_SELECT.refusal();
        }
    }

    /** The queue's maximum replaces the server's, even where it is higher. */
    static void checkLimits(Site site, Job job, Attributes queue) {
        if (job.resource(MIN_WALLTIME).isPresent() && job.resource(MAX_WALLTIME).isEmpty()) {
            maximum(site, queue, "walltime")
                    .ifPresent(longest -> job.set(AttributeNames.resource(MAX_WALLTIME), longest));
        }
        job.resources().forEach((name, value) -> {
            ValueType type = site.typeOf(name);
            String limited = MIN_WALLTIME.equals(name) || MAX_WALLTIME.equals(name) ? "walltime" : name;
            boolean below = queue.get("resources_min." + limited)
                    .filter(min ->
                            isList(site, name) ? !containsAll(min, value) : StoredValues.compare(type, value, min) < 0)
                    .isPresent();
            boolean above = !"nodes".equals(name)
                    && !isList(site, name)
                    && maximum(site, queue, limited)
                            .filter(max -> StoredValues.compare(type, value, max) > 0)
                            .isPresent();
            if (below || above) {
                throw PbsError.OVER_LIMIT.refusal();
            }
        });
    }

    private static boolean isList(Site site, String resource) {
        return site.resourceIs(resource, known -> "string_array".equals(known.type()));
    }

    private static boolean containsAll(String list, String items) {
        return CommaList.split(list).containsAll(CommaList.split(items));
    }

    private static Optional<String> maximum(Site site, Attributes queue, String resource) {
        return queue.get("resources_max." + resource).or(() -> site.server().get("resources_max." + resource));
    }

    private static boolean isLonger(Optional<String> one, Optional<String> other) {
        return one.isPresent()
                && other.isPresent()
                && StoredValues.compare(ValueType.DURATION, one.get(), other.get()) > 0;
    }
}
