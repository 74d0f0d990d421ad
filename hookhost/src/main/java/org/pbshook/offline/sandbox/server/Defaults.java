package org.pbshook.offline.sandbox.server;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.pbshook.chunks.ServerDefaults;
import org.pbshook.model.NodeSpec;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.Select;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.client.ClientEnvironment;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.site.Site;

/** Applies the {@link ServerDefaults} to a job, refuses what the server would, and sets {@code schedselect} and the totals. */
record Defaults(Site site, Job job, Attributes queue) {

    /** Fills in whatever is unset. */
    static void apply(Site site, Job job, Attributes queue) {
        new Defaults(site, job, queue).apply();
    }

    /** Removes the defaults of the job's previous queue, then applies this queue's. */
    static void reapply(Site site, Job job, Attributes queue) {
        job.clearDefaults();
        apply(site, job, queue);
    }

    /** Applies the defaults after the job's resources have changed. A select that the server made is made again. */
    static void applyAfterChange(Site site, Job job, Attributes queue) {
        if (job.isDefault("select")) {
            job.unset(AttributeNames.resource("select"));
        }
        apply(site, job, queue);
    }

    private void apply() {
        ServerDefaults defaults = site.defaultsIn(queue);
        defaults.jobWide().forEach((resource, value) -> {
            if (job.resource(resource).isEmpty()) {
                job.setDefault(resource, value);
            }
        });
        if (job.resource("select").isEmpty()) {
            job.resource("nodes")
                    .map(NodeRequests::parse)
                    .ifPresentOrElse(this::selectFromNodes, this::selectFromResources);
        }
        if (job.resource("place").isEmpty()) {
            job.setDefault("place", "free");
        }
        Select select = parseSelect(job.resource("select").orElseThrow());
        select.chunks().forEach(this::checkResourceNames);
        Select complete = new Select(defaults.withChunkDefaults(select).stream()
                .map(this::forScheduler)
                .toList());
        job.set(AttributeNames.SCHEDSELECT, complete);
        setTotals(site, job, complete);
    }

    static Select parseSelect(String text) {
        return PbsError.BAD_VALUE.ifInvalid(() -> {
            Select select = Select.parse(text);
            select.chunks().forEach(Select.Chunk::quantity);
            return select;
        });
    }

    private void selectFromNodes(NodeSpec nodes) {
        NodeRequests.checkCpus(nodes, job);
        Map<String, String> requested = job.resources();
        requested.keySet().removeIf(job::isDefault);
        Predicate<String> isVnode = name -> site.vnodes().keySet().stream().anyMatch(name::equalsIgnoreCase);
        job.setDefault("select", ServerDefaults.selectFromNodes(nodes, requested, isVnode));
        // For "#shared" PBS writes a place that it then cannot read, so the job keeps its default.
        if (nodes.exclusive() || !nodes.shared()) {
            job.set(AttributeNames.resource("place"), nodes.exclusive() ? "scatter:excl" : "scatter");
        }
    }

    private void selectFromResources() {
        job.setDefault("select", ServerDefaults.selectFromJobWide(job.resources(), site.resources()));
        if (job.requested("place").isEmpty() && !ClientEnvironment.isResvId(job.id())) {
            job.setDefault("place", "pack");
        }
    }

    private void checkResourceNames(Select.Chunk chunk) {
        Set<String> seen = new HashSet<>();
        for (Map.Entry<String, String> asked : chunk.resources()) {
            String name = asked.getKey();
            if (!seen.add(name)) {
                throw PbsError.REPEATED_IN_CHUNK.forResource(name);
            }
            Optional<ResourceDef> known = site.resources().findIgnoringCase(name);
            if (known.isPresent() ? !known.get().isHostLevel() : !Site.isRouting(queue)) {
                throw (known.isPresent() ? PbsError.NOT_IN_SELECT : PbsError.UNKNOWN_RESOURCE).forResource(name);
            }
        }
    }

    /** The chunk as {@code schedselect} spells it. */
    private Select.Chunk forScheduler(Select.Chunk chunk) {
        return new Select.Chunk(
                chunk.count(),
                chunk.resources().stream()
                        .map(each -> Map.entry(each.getKey(), forScheduler(each.getKey(), each.getValue())))
                        .toList());
    }

    private String forScheduler(String resource, String value) {
        return switch (site.typeOf(resource)) {
            case PBS_BOOL -> StoredValues.require(ValueType.PBS_BOOL, value);
            case SIZE -> value.isEmpty() || "bBwW".indexOf(value.charAt(value.length() - 1)) >= 0 ? value : value + "b";
            default -> ServerDefaults.quoted(value);
        };
    }

    /** Sets the job-wide totals. A resource that no chunk has keeps its value. */
    static void setTotals(Site site, Job job, Select select) {
        Map<String, String> totals = totals(site, select.chunks(), Site::isSummed);
        long chunks = select.chunks().stream().mapToLong(Select.Chunk::quantity).sum();
        if (chunks <= 0) {
            throw PbsError.BAD_VALUE.refusal();
        }
        totals.forEach((resource, total) -> {
            if (job.requested(resource).isPresent()) {
                job.set(AttributeNames.resource(resource), total);
            } else {
                job.setDefault(resource, total);
            }
        });
        job.setDefault("nodect", chunks);
    }

    /** PBS counts a resource only where it is spelt as it was defined. */
    static Map<String, String> totals(Site site, List<Select.Chunk> chunks, Predicate<ResourceDef> wanted) {
        Map<String, String> totals = new LinkedHashMap<>();
        for (Select.Chunk chunk : chunks) {
            for (Map.Entry<String, String> asked : chunk.resources()) {
                site.resources().find(asked.getKey()).filter(wanted).ifPresent(resource -> {
                    ValueType type = resource.valueType();
                    boolean meansZero = asked.getValue().isEmpty() && type == ValueType.PBS_INT;
                    String value =
                            StoredValues.require(type, meansZero ? "0" : ServerDefaults.unquoted(asked.getValue()));
                    String total = totals.getOrDefault(resource.name(), "0");
                    totals.put(resource.name(), StoredValues.add(type, total, value, chunk.quantity()));
                });
            }
        }
        return totals;
    }
}
