package org.pbshook.offline.sandbox.server;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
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

/** Completes a job's resources: defaults, a select for a job without one, {@code schedselect}, and the totals. */
final class Defaults {
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\"'+:=()]");

    private final Site site;
    private final Job job;
    private final Attributes queue;

    private Defaults(Site site, Job job, Attributes queue) {
        this.site = site;
        this.job = job;
        this.queue = queue;
    }

    /** Fills in whatever is unset. */
    static void apply(Site site, Job job, Attributes queue) {
        new Defaults(site, job, queue).apply();
    }

    /** Takes back what another queue supplied first. */
    static void renew(Site site, Job job, Attributes queue) {
        job.clearDefaults();
        apply(site, job, queue);
    }

    /** After a change to its resources, a select that the server made is made again. */
    static void update(Site site, Job job, Attributes queue) {
        if (job.isDefault("select")) {
            job.unset(AttributeNames.resource("select"));
        }
        apply(site, job, queue);
    }

    private void apply() {
        for (String list : List.of("resources_default", "resources_max")) {
            for (Attributes level : List.of(queue, site.server())) {
                level.entries(list).forEach((resource, value) -> {
                    boolean isStatement = "select".equals(resource) || "place".equals(resource);
                    if (job.resource(resource).isEmpty() && !(isStatement && "resources_max".equals(list))) {
                        job.setDefault(resource, value);
                    }
                });
            }
        }
        if (job.resource("select").isEmpty()) {
            job.resource("nodes")
                    .map(NodeRequests::parse)
                    .ifPresentOrElse(this::selectFromNodes, this::selectFromResources);
        }
        if (job.resource("place").isEmpty()) {
            job.setDefault("place", "free");
        }
        Select complete = new Select(select(job.resource("select").orElseThrow()).chunks().stream()
                .map(this::complete)
                .toList());
        job.set(AttributeNames.SCHEDSELECT, complete);
        addUp(site, job, complete);
    }

    static Select select(String text) {
        try {
            Select select = Select.parse(text);
            select.chunks().forEach(Select.Chunk::times);
            return select;
        } catch (IllegalArgumentException _) {
            throw PbsError.BAD_VALUE.refusal();
        }
    }

    private void selectFromNodes(NodeSpec nodes) {
        job.setDefault("select", NodeRequests.toSelect(nodes, job, site));
        // For "#shared" PBS writes a place that it then cannot read, so the job keeps its default.
        if (nodes.exclusive() || !nodes.shared()) {
            job.set(AttributeNames.resource("place"), nodes.exclusive() ? "scatter:excl" : "scatter");
        }
    }

    private void selectFromResources() {
        Map<String, String> resources = job.resources();
        StringBuilder select = new StringBuilder(resources.isEmpty() ? "ncpus=1" : "1");
        resources.forEach((name, value) -> {
            if (site.resources().find(name).filter(ResourceDef::isHostLevel).isPresent()) {
                select.append(':').append(name).append('=').append(quoted(value));
            }
        });
        job.setDefault("select", select);
        if (job.requested("place").isEmpty() && !ClientEnvironment.isResvId(job.id())) {
            job.setDefault("place", "pack");
        }
    }

    /** The chunk with its count and with what {@code default_chunk} adds. */
    private Select.Chunk complete(Select.Chunk chunk) {
        Map<String, String> resources = new LinkedHashMap<>();
        for (Map.Entry<String, String> asked : chunk.resources()) {
            String name = asked.getKey();
            if (resources.put(name, unquoted(asked.getValue())) != null) {
                throw PbsError.REPEATED_IN_CHUNK.naming(name);
            }
            Optional<ResourceDef> known = site.resources().findIgnoringCase(name);
            if (known.isPresent() ? !known.get().isHostLevel() : !Site.isRouting(queue)) {
                throw (known.isPresent() ? PbsError.NOT_IN_SELECT : PbsError.UNKNOWN_RESOURCE).naming(name);
            }
        }
        String count = chunk.count().isEmpty() ? "" : Long.toString(chunk.times());
        for (Attributes level : List.of(queue, site.server())) {
            for (Map.Entry<String, String> supplied :
                    level.entries("default_chunk").entrySet()) {
                if ("nchunk".equals(supplied.getKey())) {
                    count = count.isEmpty() ? supplied.getValue() : count;
                } else if (resources.keySet().stream().noneMatch(supplied.getKey()::equalsIgnoreCase)) {
                    resources.put(supplied.getKey(), supplied.getValue());
                }
            }
        }
        resources.replaceAll(this::forScheduler);
        return new Select.Chunk(count.isEmpty() ? "1" : count, List.copyOf(resources.entrySet()));
    }

    private String forScheduler(String resource, String value) {
        return switch (site.typeOf(resource)) {
            case PBS_BOOL -> StoredValues.stored(ValueType.PBS_BOOL, value).orElseThrow(PbsError.BAD_VALUE::refusal);
            case SIZE -> value.isEmpty() || "bBwW".indexOf(value.charAt(value.length() - 1)) >= 0 ? value : value + "b";
            default -> quoted(value);
        };
    }

    /** Sets the job-wide totals. A resource that no chunk has keeps its value. */
    static void addUp(Site site, Job job, Select select) {
        Map<String, String> totals = totals(site, select.chunks(), Site::isSummed);
        long chunks = select.chunks().stream().mapToLong(Select.Chunk::times).sum();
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
                    String value = StoredValues.stored(
                                    type,
                                    asked.getValue().isEmpty() && type == ValueType.PBS_INT
                                            ? "0"
                                            : unquoted(asked.getValue()))
                            .orElseThrow(PbsError.BAD_VALUE::refusal);
                    totals.put(
                            resource.name(),
                            StoredValues.add(type, totals.getOrDefault(resource.name(), "0"), value, chunk.times()));
                });
            }
        }
        return totals;
    }

    private static String quoted(String value) {
        String quote = !NEEDS_QUOTES.matcher(value).find() ? "" : value.contains("\"") ? "'" : "\"";
        return quote + value + quote;
    }

    static String unquoted(String value) {
        boolean quoted =
                value.length() > 1 && "\"'".indexOf(value.charAt(0)) >= 0 && value.endsWith(value.substring(0, 1));
        return quoted ? value.substring(1, value.length() - 1) : value;
    }
}
