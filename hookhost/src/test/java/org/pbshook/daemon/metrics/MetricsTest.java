package org.pbshook.daemon.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.pbshook.decisions.Decisions.step;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.pbshook.daemon.report.RunStatistics;
import org.pbshook.decisions.Decisions;
import org.pbshook.fairshare.Adjustment;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.LedgerEntry;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.format.Json;
import org.pbshook.model.EventType;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.DaemonStatus;
import org.pbshook.testing.Await;
import org.pbshook.testing.Hooks;

class MetricsTest {
    private volatile boolean ledgerBroken;

    private Map<String, List<LedgerEntry>> pending() throws IOException {
        if (ledgerBroken) {
            throw new IOException("broken");
        }
        Adjustment change = new Adjustment("k", Adjustment.Kind.ADD, "alice", 1, "test", "");
        return Map.of(
                "default",
                List.of(new LedgerEntry(
                        1, Instant.EPOCH, change, 0, LedgerEntry.State.QUEUED, OptionalDouble.empty())));
    }

    private static String scrape(int port) throws IOException {
        try (InputStream in = URI.create("http://127.0.0.1:" + port + "/metrics")
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    @Test
    void itServesEveryMetricThatTheDocsAndAlertsNameOnceItsPortIsFree() throws Exception {
        DaemonStatus status = Json.MAPPER.readValue("""
                {"forwarder_state": "disabled", "backlog": 4, "worker_restarts": 2, "problems": [],
                 "hooks": [{"name": "a", "enabled": true, "events": ["queuejob"]}]}""", DaemonStatus.class);
        RunStatistics statistics = new RunStatistics();
        ShareTree tree = new ShareTree(
                FairshareSettings.parse(""),
                ResourceGroup.parse("lab 1 root 1\nbusy 2 lab 1\nquiet 3 lab 1\n"),
                UsageFile.of(1_800_000_000, Map.of("busy", 900.0, "quiet", 5.0)));
        Metrics metrics = new Metrics(
                List.of(
                        new Gauges(() -> status, this::pending, () -> 3L),
                        new ShareGauges(() -> Map.of("default", tree), 2)),
                statistics);
        statistics.keepOnly(List.of(Hooks.with("a", "event=queuejob mode=audit"), Hooks.with("b\"", "event=queuejob")));
        statistics.add(Decisions.of(
                Decisions.event(EventType.QUEUEJOB, "alice", ""),
                step("a", new Verdict.Failed(Verdict.Cause.ALARM, ""), true),
                step("b\"", new Verdict.Rejected("no"), false)));

        ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
        int port = taken.getLocalPort();
        try (MetricsExporter exporter =
                new MetricsExporter(metrics, new InetSocketAddress(taken.getInetAddress(), port))) {
            try (taken) {
                Await.until(() -> assertThat(exporter.failure().orElse("")).contains("port " + port));
            }
            Await.until(() -> assertThat(exporter.failure()).isEmpty());
            String text = scrape(port);
            assertThat(text.lines())
                    .contains(
                            "pbshook_events_total{event=\"queuejob\",verdict=\"rejected\"} 1.0",
                            "pbshook_hook_runs_total{event=\"queuejob\",hook=\"a\",mode=\"audit\",verdict=\"failed\"} 1.0",
                            "pbshook_hook_errors_total{cause=\"alarm\",hook=\"a\",mode=\"audit\"} 1.0",
                            "pbshook_hook_errors_total{cause=\"crash\",hook=\"b\\\"\",mode=\"enforce\"} 0.0",
                            "pbshook_hook_duration_seconds_bucket{event=\"queuejob\",hook=\"a\",le=\"0.001\"} 0",
                            "pbshook_hook_duration_seconds_bucket{event=\"queuejob\",hook=\"a\",le=\"0.0025\"} 1",
                            "pbshook_hook_duration_seconds_bucket{event=\"queuejob\",hook=\"a\",le=\"+Inf\"} 1",
                            "pbshook_hook_duration_seconds_count{event=\"queuejob\",hook=\"a\"} 1",
                            "pbshook_hook_duration_seconds_sum{event=\"queuejob\",hook=\"a\"} 0.002",
                            "pbshook_serving 0.0",
                            "pbshook_healthy 0.0",
                            "pbshook_backlog_events 4.0",
                            "pbshook_worker_restarts_total 2.0",
                            "pbshook_decisions_unrecorded_total 3.0",
                            "pbshook_fairshare_pending_changes{scheduler=\"default\"} 1.0",
                            "pbshook_fairshare_usage{entity=\"busy\",kind=\"leaf\",scheduler=\"default\"} 900.0");
            assertThat(text).contains("entity=\"lab\"").doesNotContain("quiet");
            for (String file : List.of(
                    "../install/system/alerts.yml",
                    "../install/system/grafana.json",
                    "../docs/operations/monitoring.md")) {
                List<String> named = Pattern.compile("pbshook_\\w+")
                        .matcher(Files.readString(Path.of(file)))
                        .results()
                        .map(MatchResult::group)
                        .toList();
                assertThat(text).contains(named);
            }

            ledgerBroken = true;
            statistics.keepOnly(List.of());
            assertThat(scrape(port))
                    .contains("pbshook_scrape_errors 1.0", "pbshook_backlog_events 4.0")
                    .doesNotContain("hook=\"a\"");
        }
    }
}
