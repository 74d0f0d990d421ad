package org.pbshook.daemon.metrics;

import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the metrics over HTTP. A port that is taken is tried again, and never keeps hooks from being served. */
public final class MetricsExporter implements AutoCloseable {
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(1);
    private static final Logger LOG = LoggerFactory.getLogger(MetricsExporter.class);

    private final Metrics metrics;
    private final InetSocketAddress address;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("metrics").factory());
    private @Nullable HTTPServer server;
    private volatile Optional<String> failure = Optional.empty();

    public MetricsExporter(Metrics metrics, InetSocketAddress address) {
        this.metrics = metrics;
        this.address = address;
        timer.scheduleWithFixedDelay(this::listen, 0, RETRY_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Why the last attempt to listen failed, if it did. */
    public Optional<String> failure() {
        return failure;
    }

    @Override
    public synchronized void close() {
        timer.shutdown();
        if (server != null) {
            server.close();
        }
    }

    private synchronized void listen() {
        if (timer.isShutdown()) {
            return;
        }
        try {
            server = HTTPServer.builder()
                    .inetAddress(address.getAddress())
                    .port(address.getPort())
                    .registry(metrics.registry())
                    .buildAndStart();
            timer.shutdown();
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
