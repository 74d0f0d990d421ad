package org.pbshook.daemon.metrics;

import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Unit;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.pbshook.chain.Decision;
import org.pbshook.chain.DecisionSummary;
import org.pbshook.hook.Hook;
import org.pbshook.model.EventType;
import org.pbshook.model.Verdict;

/** Counts decisions as they are made. No label holds anything that a user wrote. */
public final class Metrics {
    private static final double[] SECONDS = {
        0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30
    };

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Counter events =
            counter("pbshook_events_total", "Events, by their chain's verdict.", "event", "verdict");
    private final Counter runs = counter(
            "pbshook_hook_runs_total", "Runs of each hook, by its own verdict.", "hook", "event", "mode", "verdict");
    private final Counter errors =
            counter("pbshook_hook_errors_total", "Runs that failed, by cause.", "hook", "mode", "cause");
    private final Histogram times = Histogram.builder()
            .name("pbshook_hook_duration_seconds")
            .help("How long each hook takes.")
            .unit(Unit.SECONDS)
            .labelNames("hook", "event")
            .classicOnly()
            .classicUpperBounds(SECONDS)
            .withoutExemplars()
            .register(registry);

    /** Adds what is read from the daemon at each scrape. */
    public Metrics(DaemonReadings readings) {
        registry.register(new Gauges(readings));
    }

    public void count(Decision decision) {
        String event = decision.event().type().toString();
        if (!decision.isVoid()) {
            events.labelValues(event, DecisionSummary.of(decision).toString()).inc();
        }
        for (Decision.Step step : decision.steps()) {
            String mode = mode(step.audited());
            runs.labelValues(step.hook(), event, mode, DecisionSummary.of(step).toString())
                    .inc();
            times.labelValues(step.hook(), event)
                    .observe(Unit.nanosToSeconds(step.time().toNanos()));
            if (step.outcome().verdict() instanceof Verdict.Failed failed) {
                errors.labelValues(step.hook(), mode, label(failed.cause())).inc();
            }
        }
    }

    /** Starts these hooks' series at zero, since Prometheus sees no increase in a series' first value, and ends others'. */
    public void keepOnly(List<Hook> hooks) {
        Set<String> names = new HashSet<>();
        for (Hook hook : hooks) {
            names.add(hook.name());
            String mode = mode(hook.header().audit());
            for (Verdict.Cause cause : Verdict.Cause.values()) {
                errors.initLabelValues(hook.name(), mode, label(cause));
            }
            for (EventType event : hook.header().events()) {
                times.initLabelValues(hook.name(), event.toString());
                for (DecisionSummary verdict : DecisionSummary.values()) {
                    runs.initLabelValues(hook.name(), event.toString(), mode, verdict.toString());
                    if (verdict != DecisionSummary.FAILED) {
                        events.initLabelValues(event.toString(), verdict.toString());
                    }
                }
            }
        }
        runs.removeIf(labels -> !names.contains(labels.getFirst()));
        errors.removeIf(labels -> !names.contains(labels.getFirst()));
        times.removeIf(labels -> !names.contains(labels.getFirst()));
    }

    PrometheusRegistry registry() {
        return registry;
    }

    private Counter counter(String name, String help, String... labels) {
        return Counter.builder()
                .name(name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .register(registry);
    }

    private static String mode(boolean audit) {
        return audit ? "audit" : "enforce";
    }

    private static String label(Verdict.Cause cause) {
        return cause.name().toLowerCase(Locale.ROOT);
    }
}
