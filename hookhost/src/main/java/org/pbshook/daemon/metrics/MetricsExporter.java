package org.pbshook.daemon.metrics;

import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;
import org.pbshook.process.Timers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the metrics over HTTP. A port that is taken is tried again, and never keeps hooks from being served. */
public final class MetricsExporter implements AutoCloseable {
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(1);
    private static final Logger LOG = LoggerFactory.getLogger(MetricsExporter.class);

    private final Metrics metrics;
    private final InetSocketAddress address;
    private final ExecutorService timer;
    private @Nullable HTTPServer server;
    private boolean closed;
    private volatile Optional<String> failure = Optional.empty();

    public MetricsExporter(Metrics metrics, InetSocketAddress address) {
        this.metrics = metrics;
        this.address = address;
        timer = Timers.repeat("metrics", RETRY_INTERVAL, this::listen);
        timer.execute(this::listen);
    }

    /** Why the last attempt to listen failed, if it did. */
    public Optional<String> failure() {
        return failure;
    }

    @Override
    public synchronized void close() {
        closed = true;
        timer.shutdown();
        if (server != null) {
            server.close();
        }
    }

    private synchronized void listen() {
        if (closed || server != null) {
            return;
        }
        try {
            server = HTTPServer.builder()
                    .inetAddress(address.getAddress())
                    .port(address.getPort())
                    .registry(metrics.registry())
                    .buildAndStart();
            failure = Optional.empty();
            LOG.info("metrics are on {}, port {}", address.getAddress().getHostAddress(), server.getPort());
        } catch (IOException | RuntimeException e) {
            String why = "cannot listen on %s, port %d: %s"
                    .formatted(address.getAddress().getHostAddress(), address.getPort(), e.getMessage());
            if (failure.isEmpty()) {
                LOG.warn("metrics: {}; trying again", why);
            }
            failure = Optional.of(why);
        }
    }
}
