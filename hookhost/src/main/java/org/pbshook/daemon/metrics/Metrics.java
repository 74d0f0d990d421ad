package org.pbshook.daemon.metrics;

import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.prometheus.metrics.model.snapshots.Unit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.pbshook.chain.DecisionSummary;
import org.pbshook.daemon.report.RunStatistics;
import org.pbshook.daemon.report.RunTimes;
import org.pbshook.hook.Hook;
import org.pbshook.model.EventType;
import org.pbshook.model.Verdict;

/** Presents the daemon's {@link RunStatistics} to Prometheus at each scrape. */
public final class Metrics {
    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final RunStatistics statistics;

    public Metrics(List<MultiCollector> gauges, RunStatistics statistics) {
        this.statistics = statistics;
        gauges.forEach(registry::register);
        registry.register((MultiCollector) this::collect);
    }

    PrometheusRegistry registry() {
        return registry;
    }

    private MetricSnapshots collect() {
        Counter events = counter("pbshook_events_total", "Events, by their chain's verdict.", "event", "verdict");
        Counter runs = counter(
                "pbshook_hook_runs_total",
                "Runs of each hook, by its own verdict.",
                "hook",
                "event",
                "mode",
                "verdict");
        Counter errors = counter("pbshook_hook_errors_total", "Runs that failed, by cause.", "hook", "mode", "cause");
        Map<Labels, RunTimes> times = new HashMap<>();

        // Each hook's series start at zero, because Prometheus sees no increase in a series' first value.
        for (Hook hook : statistics.hooks()) {
            String mode = mode(hook.header().audit());
            for (Verdict.Cause cause : Verdict.Cause.values()) {
                errors.initLabelValues(hook.name(), mode, label(cause));
            }
            for (EventType event : hook.header().events()) {
                times.put(Labels.of("hook", hook.name(), "event", event.toString()), new RunTimes());
                for (DecisionSummary verdict : DecisionSummary.values()) {
                    runs.initLabelValues(hook.name(), event.toString(), mode, verdict.toString());
                    if (verdict != DecisionSummary.FAILED) {
                        events.initLabelValues(event.toString(), verdict.toString());
                    }
                }
            }
        }
        statistics
                .events()
                .forEach((kind, count) -> events.labelValues(
                                kind.event().toString(), kind.verdict().toString())
                        .inc(count));
        statistics.runs().forEach((kind, total) -> {
            String event = kind.event().toString();
            String mode = mode(kind.audited());
            runs.labelValues(kind.hook(), event, mode, kind.verdict().toString())
                    .inc(total.count());
            kind.failure()
                    .ifPresent(cause ->
                            errors.labelValues(kind.hook(), mode, label(cause)).inc(total.count()));
            times.merge(Labels.of("hook", kind.hook(), "event", event), total, RunTimes::plus);
        });
        return MetricSnapshots.of(events.collect(), runs.collect(), errors.collect(), histogram(times));
    }

    private static HistogramSnapshot histogram(Map<Labels, RunTimes> times) {
        HistogramSnapshot.Builder histogram = HistogramSnapshot.builder()
                .name("pbshook_hook_duration_seconds")
                .help("How long each hook takes.")
                .unit(Unit.SECONDS);
        times.forEach((labels, total) -> histogram.dataPoint(HistogramDataPointSnapshot.builder()
                .labels(labels)
                .classicHistogramBuckets(ClassicHistogramBuckets.of(RunTimes.BUCKET_SECONDS, total.bucketCounts()))
                .sum(total.totalSeconds())
                .build()));
        return histogram.build();
    }

    private static Counter counter(String name, String help, String... labels) {
        return Counter.builder()
                .name(name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .build();
    }

    private static String mode(boolean audit) {
        return audit ? "audit" : "enforce";
    }

    private static String label(Verdict.Cause cause) {
        return cause.name().toLowerCase(Locale.ROOT);
    }
}
