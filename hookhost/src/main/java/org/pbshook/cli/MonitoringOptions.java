package org.pbshook.cli;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.daemon.lifecycle.Monitoring;
import picocli.CommandLine.Option;

/** The options of {@code serve} for the decision log and the metrics. */
final class MonitoringOptions {
    private static final Pattern ADDRESS = Pattern.compile("(?:(\\[.+]|[^:]*):)?([0-9]{1,5})");
    private static final int MAX_PORT = 65_535;
    private static final int MAX_ENTITIES = 2000;

    @Option(
            names = "--log-size",
            paramLabel = "MB",
            defaultValue = "256",
            description = "The most disk that past decisions may take; 0 records none (default: ${DEFAULT-VALUE}).")
    private int logSize;

    @Option(
            names = "--metrics",
            paramLabel = "[HOST:]PORT",
            description = "Serves Prometheus metrics at /metrics, on loopback unless a host is named.")
    private Optional<String> metrics = Optional.empty();

    @Option(
            names = "--metrics-entities",
            paramLabel = "N",
            defaultValue = "0",
            description = "Adds fairshare gauges for the N entities with the most usage (default: ${DEFAULT-VALUE}).")
    private int metricsEntities;

    Monitoring.Options read() {
        if (metricsEntities < 0 || metricsEntities > MAX_ENTITIES) {
            throw new UserError("--metrics-entities must be from 0 to " + MAX_ENTITIES);
        }
        if (metricsEntities > 0 && metrics.isEmpty()) {
            throw new UserError("--metrics-entities needs --metrics, such as --metrics 9715");
        }
        if (logSize < 0) {
            throw new UserError("--log-size cannot be negative");
        }
        return new Monitoring.Options((long) logSize << 20, metrics.map(MonitoringOptions::address), metricsEntities);
    }

    static InetSocketAddress address(String text) {
        Matcher parts = ADDRESS.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > MAX_PORT) {
            throw new UserError("invalid --metrics \"%s\": expected a port such as 9715, or HOST:9715".formatted(text));
        }
        try {
            // With no host, this is the loopback address.
            return new InetSocketAddress(InetAddress.getByName(parts.group(1)), Integer.parseInt(parts.group(2)));
        } catch (UnknownHostException _) {
            throw new UserError("invalid --metrics \"%s\": there is no host %s".formatted(text, parts.group(1)));
        }
    }
}
