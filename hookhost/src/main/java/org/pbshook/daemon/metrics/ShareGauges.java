package org.pbshook.daemon.metrics;

import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.pbshook.fairshare.ShareNode;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.model.SafeText;

/**
 * The fairshare of the entities with the most usage.
 *
 * @param trees by scheduler
 * @param limit how many entities of each scheduler get gauges, groups included
 */
public record ShareGauges(Supplier<Map<String, ShareTree>> trees, int limit) implements MultiCollector {
    @Override
    public MetricSnapshots collect() {
        Map<Labels, ShareNode> entities = new LinkedHashMap<>();
        trees.get()
                .forEach((scheduler, tree) -> tree.all().stream()
                        .skip(1)
                        .sorted(Comparator.comparingDouble(ShareNode::usage)
                                .reversed()
                                .thenComparing(ShareNode::name))
                        .limit(limit)
                        .forEach(node -> entities.put(
                                Labels.of(
                                        "scheduler",
                                        scheduler,
                                        "entity",
                                        SafeText.oneLine(node.name()),
                                        "kind",
                                        node.isGroup() ? "group" : "leaf"),
                                node)));
        return MetricSnapshots.of(
                gauge(
                        "usage",
                        "An entity's decayed usage, in the unit of fairshare_usage_res.",
                        entities,
                        ShareNode::usage),
                gauge("target_fraction", "The part of the cluster that an entity is due.", entities, ShareNode::target),
                gauge("actual_fraction", "An entity's part of all usage.", entities, ShareNode::actualShare),
                gauge(
                        "factor",
                        "An entity's fairshare factor: 0.5 when its usage matches its target.",
                        entities,
                        ShareNode::factor));
    }

    private static MetricSnapshot gauge(
            String name, String help, Map<Labels, ShareNode> entities, ToDoubleFunction<ShareNode> measure) {
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name("pbshook_fairshare_" + name).help(help);
        entities.forEach((labels, node) -> gauge.dataPoint(Gauges.point(measure.applyAsDouble(node), labels)));
        return gauge.build();
    }
}
