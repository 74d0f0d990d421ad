package org.pbshook.daemon;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.decisions.DecisionFile;
import org.pbshook.decisions.Recorder;
import org.pbshook.dispatch.Decision;
import org.pbshook.fairshare.host.LiveFairshare;
import org.pbshook.files.PbsConf;
import org.pbshook.files.Work;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.Problem;
import org.pbshook.metrics.Exporter;
import org.pbshook.metrics.Metrics;
import org.pbshook.metrics.Readings;
import org.pbshook.wire.Status;

/** The daemon's decision log and metrics, each if it is switched on. */
public final class Observation implements Journal.Reader, AutoCloseable {
    private final Options options;
    private final Path file;
    private final Optional<Recorder> recorder;
    private final Optional<Metrics> metrics;
    private volatile Optional<Exporter> exporter = Optional.empty();

    /** @param logBytes the limit of the decision log; 0 for none */
    public record Options(long logBytes, Optional<InetSocketAddress> metrics) {}

    /** @param status must not ask the server */
    Observation(Options options, PbsConf conf, Work<Status> status, LiveFairshare fairshare) {
        this.options = options;
        file = StateDirectory.of(conf).root().resolve(DecisionFile.NAME);
        recorder = Optional.of(options.logBytes())
                .filter(bytes -> bytes > 0)
                .map(bytes -> new Recorder(file, bytes, conf.home().resolve("server_logs")));
        metrics = options.metrics()
                .map(_ -> new Metrics(new Readings(
                        status,
                        fairshare::pending,
                        () -> recorder.map(Recorder::lost).orElse(0L))));
    }

    /** Opens the metrics' port, which only one daemon can have, until the result is closed. */
    AutoCloseable export() {
        exporter = metrics.map(counts -> new Exporter(counts, options.metrics().orElseThrow()));
        return () -> exporter.ifPresent(Exporter::close);
    }

    @Override
    public void read(Decision decision) {
        recorder.ifPresent(log -> log.record(decision));
        metrics.ifPresent(counts -> counts.count(decision));
    }

    @Override
    public void keepOnly(List<Hook> hooks) {
        metrics.ifPresent(counts -> counts.keepOnly(hooks));
    }

    List<Problem> problems() {
        return Stream.concat(
                        recorder
                                .flatMap(Recorder::trouble)
                                .map(why -> new Problem(file.toString(), 0, "decisions are not being recorded: " + why))
                                .stream(),
                        exporter.flatMap(Exporter::trouble).map(why -> new Problem("--metrics", 0, why)).stream())
                .toList();
    }

    @Override
    public void close() {
        recorder.ifPresent(Recorder::close);
    }
}
