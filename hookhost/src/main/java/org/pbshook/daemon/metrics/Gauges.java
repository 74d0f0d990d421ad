package org.pbshook.daemon.metrics;

import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;
import org.pbshook.fairshare.LedgerEntry;
import org.pbshook.files.IoSupplier;
import org.pbshook.protocol.DaemonStatus;

/**
 * The metrics of the daemon's present state. A part that cannot be read is left out and counted, so that the rest
 * arrives. No supplier may ask the PBS server, which a scrape must neither load nor wait for.
 *
 * @param pendingChanges the fairshare changes that have not reached their scheduler, by scheduler
 * @param unrecorded how many decisions are missing from the log
 */
public record Gauges(
        IoSupplier<DaemonStatus> daemonStatus,
        IoSupplier<Map<String, List<LedgerEntry>>> pendingChanges,
        LongSupplier unrecorded)
        implements MultiCollector {
    @Override
    public MetricSnapshots collect() {
        List<MetricSnapshot> all = new ArrayList<>();
        int unread = 0;
        for (IoSupplier<List<MetricSnapshot>> part :
                List.<IoSupplier<List<MetricSnapshot>>>of(this::daemon, this::fairshare)) {
            try {
                all.addAll(part.run());
            } catch (IOException | RuntimeException _) {
                unread++;
            }
        }
        all.add(gauge("pbshook_scrape_errors", "Parts of this scrape that could not be read.", unread));
        return new MetricSnapshots(all);
    }

    private List<MetricSnapshot> daemon() throws IOException {
        DaemonStatus status = daemonStatus.run();
        return List.of(
                gauge(
                        "pbshook_serving",
                        "1 unless the server is known to pass the hooks by.",
                        status.isServing() ? 1 : 0),
                gauge("pbshook_healthy", "1 when pbshook status would exit with 0.", status.exitStatus() == 0 ? 1 : 0),
                gauge("pbshook_revision", "The revision of the hook directory that is in force.", status.revision()),
                counter(
                        "pbshook_cache_repairs",
                        "Cached objects that were found to differ from the server's.",
                        status.cacheRepairs()),
                gauge("pbshook_uptime_seconds", "Since this daemon started.", status.uptimeSeconds()),
                gauge("pbshook_backlog_events", "Spooled events that are not done yet.", status.backlog()),
                gauge(
                        "pbshook_problems",
                        "What pbshook status lists as problems.",
                        status.problems().size()),
                counter("pbshook_worker_restarts", "Workers that were lost and replaced.", status.workerRestarts()),
                counter(
                        "pbshook_decisions_unrecorded",
                        "Decisions that are missing from the log.",
                        unrecorded.getAsLong()));
    }

    private List<MetricSnapshot> fairshare() throws IOException {
        Map<String, List<LedgerEntry>> pending = pendingChanges.run();
        Instant now = Instant.now();
        return List.of(
                byScheduler(
                        "pbshook_fairshare_pending_changes",
                        "Changes of usage that have not reached the scheduler.",
                        pending,
                        List::size),
                byScheduler(
                        "pbshook_fairshare_pending_age_seconds",
                        "How long the oldest of them has waited.",
                        pending,
                        changes -> changes.stream()
                                .mapToLong(change -> change.time().until(now).toSeconds())
                                .max()
                                .orElse(0)));
    }

    private static MetricSnapshot byScheduler(
            String name,
            String help,
            Map<String, List<LedgerEntry>> pending,
            ToDoubleFunction<List<LedgerEntry>> measure) {
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
        pending.forEach((scheduler, changes) ->
                gauge.dataPoint(point(measure.applyAsDouble(changes), Labels.of("scheduler", scheduler))));
        return gauge.build();
    }

    private static MetricSnapshot gauge(String name, String help, double value) {
        return GaugeSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(point(value, Labels.EMPTY))
                .build();
    }

    static GaugeSnapshot.GaugeDataPointSnapshot point(double value, Labels labels) {
        return GaugeSnapshot.GaugeDataPointSnapshot.builder()
                .value(value)
                .labels(labels)
                .build();
    }

    private static MetricSnapshot counter(String name, String help, double value) {
        return CounterSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                        .value(value)
                        .build())
                .build();
    }
}
