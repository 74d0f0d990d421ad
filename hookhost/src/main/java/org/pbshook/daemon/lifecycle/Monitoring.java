package org.pbshook.daemon.lifecycle;

import io.prometheus.metrics.model.registry.MultiCollector;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.chain.Decision;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.metrics.Gauges;
import org.pbshook.daemon.metrics.Metrics;
import org.pbshook.daemon.metrics.MetricsExporter;
import org.pbshook.daemon.metrics.ShareGauges;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.daemon.report.RunStatistics;
import org.pbshook.decisions.DecisionFile;
import org.pbshook.decisions.DecisionRecorder;
import org.pbshook.files.IoSupplier;
import org.pbshook.files.PbsConf;
import org.pbshook.functions.fairshare.LiveFairshare;
import org.pbshook.model.Problem;
import org.pbshook.protocol.DaemonStatus;

/** The daemon's decision log and metrics, each if it is switched on. */
public final class Monitoring implements DecisionPublisher.Subscriber, AutoCloseable {
    private final Options options;
    private final Path file;
    private final Optional<DecisionRecorder> recorder;
    private final Optional<Metrics> metrics;
    private volatile Optional<MetricsExporter> exporter = Optional.empty();

    /**
     * @param logBytes the limit of the decision log; 0 for none
     * @param metricsEntities how many of each scheduler's fairshare entities get gauges
     */
    public record Options(long logBytes, Optional<InetSocketAddress> metrics, int metricsEntities) {}

    /** @param status must not ask the server */
    Monitoring(
            Options options,
            PbsConf conf,
            IoSupplier<DaemonStatus> status,
            RunStatistics statistics,
            LiveFairshare fairshare) {
        this.options = options;
        file = StateDirectory.of(conf).root().resolve(DecisionFile.NAME);
        recorder = Optional.of(options.logBytes())
                .filter(bytes -> bytes > 0)
                .map(bytes -> new DecisionRecorder(file, bytes, conf.home().resolve("server_logs")));
        List<MultiCollector> gauges = new ArrayList<>();
        gauges.add(new Gauges(
                status,
                fairshare::pending,
                () -> recorder.map(DecisionRecorder::lostCount).orElse(0L)));
        if (options.metricsEntities() > 0) {
            gauges.add(new ShareGauges(fairshare::treesInUse, options.metricsEntities()));
        }
        metrics = options.metrics().map(_ -> new Metrics(gauges, statistics));
    }

    /** Opens the metrics' port, which only one daemon can have, until the result is closed. */
    AutoCloseable export() {
        exporter = metrics.map(
                counts -> new MetricsExporter(counts, options.metrics().orElseThrow()));
        return () -> exporter.ifPresent(MetricsExporter::close);
    }

    @Override
    public void onDecision(Decision decision) {
        recorder.ifPresent(log -> log.record(decision));
    }

    List<Problem> problems() {
        return Stream.concat(
                        recorder
                                .flatMap(DecisionRecorder::failure)
                                .map(why -> new Problem(file.toString(), 0, "decisions are not being recorded: " + why))
                                .stream(),
                        exporter
                                .flatMap(MetricsExporter::failure)
                                .map(why -> new Problem("--metrics", 0, why))
                                .stream())
                .toList();
    }

    @Override
    public void close() {
        recorder.ifPresent(DecisionRecorder::close);
    }
}
