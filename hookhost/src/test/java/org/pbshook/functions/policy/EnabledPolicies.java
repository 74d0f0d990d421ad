package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.shares.JobAttributes;
import org.pbshook.testing.Await;
import org.pbshook.testing.DaemonProcess;
import org.pbshook.testing.LiveScheduler;
import org.pbshook.testing.LiveServer;

/** A real scheduler with stock settings and two plain queues, on which only {@code enable} sets up policies. */
@Tag("live")
abstract class EnabledPolicies {
    private static final String STOCK = """
            unset server max_run_res
            unset server max_run_res_soft
            unset server resources_default.outstanding_cpu_seconds
            delete queue appA
            delete queue appB
            delete resource outstanding_cpu_seconds
            delete resource prime_window
            delete resource qlist
            set sched default preempt_prio = "express_queue, normal_jobs", preempt_order = SCR
            """;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    LiveServer pbs;
    DaemonProcess daemon;
    LiveScheduler scheduler;
    LiveCluster cluster;

    private final List<String> enabled = new ArrayList<>();
    private int earlierLog;

    @BeforeEach
    void start() throws Exception {
        pbs = new LiveServer();
        pbs.reset();
        scheduler = new LiveScheduler(pbs);
        cluster = new LiveCluster(pbs.batch, new LiveFacts(pbs.conf));
        pbs.qmgrAll(STOCK + """
                create queue appA queue_type=execution,enabled=true,started=true
                create queue appB queue_type=execution,enabled=true,started=true
                set node %s state += offline
                """.formatted(pbs.name));
        earlierLog = schedulerLog().length();
        daemon = pbs.serve(directory);
    }

    @AfterEach
    void stop() throws Exception {
        try {
            pbs.qmgr("set server scheduling = false");
            pbs.deleteJobs();
            for (String policy : List.copyOf(enabled).reversed()) {
                disable(policy);
            }
        } finally {
            pbs.reset();
            daemon.close();
            scheduler.restore();
            pbs.qmgrAll(STOCK + "set node %s state -= offline\n".formatted(pbs.name));
        }
    }

    /** @param config empty for the sample's */
    void enable(String policy, String config) throws Exception {
        if (!config.isEmpty()) {
            Files.writeString(directory.resolve("hooks/" + policy + ".yaml"), config);
        }
        command("enable", policy);
        enabled.add(policy);
        Await.until(() -> assertThat(daemon.hook(policy).enabled()).isTrue());
        if (daemon.hook(policy).events().contains("periodic")) {
            Await.until(() -> assertThat(daemon.hook(policy).runs()).isPositive());
        }
    }

    void disable(String policy) throws Exception {
        enabled.remove(policy);
        command("disable", policy);
    }

    private void command(String verb, String policy) throws Exception {
        pbs.pbshook(verb, policy, "--hooks", directory.resolve("hooks").toString(), "--yes")
                .require();
    }

    /** A job that runs until it is deleted. */
    String submit(String user, String options) throws Exception {
        return submit(user, options, 1000);
    }

    String submit(String user, String options, int seconds) throws Exception {
        return pbs.qsub(user, (options + " -o /dev/null -e /dev/null -- /bin/sleep " + seconds).split(" "));
    }

    List<PbsObject> jobs() {
        return cluster.unfinishedJobs(List.of());
    }

    /** The running jobs and subjobs. */
    List<PbsObject> running(String user) {
        return jobs().stream()
                .filter(job -> JobAttributes.state(job).equals("R")
                        && job.get("substate").orElseThrow().equals("42")
                        && job.get("euser").orElseThrow().equals(user))
                .toList();
    }

    /** Waits for so many running jobs and subjobs, and sees that one more cycle starts no others. */
    void awaitRunning(String user, int count) throws Exception {
        Await.until(() -> assertThat(running(user)).hasSize(count));
        scheduler.cycle();
        assertThat(jobs())
                .filteredOn(job -> JobAttributes.state(job).equals("R")
                        && job.get("euser").orElseThrow().equals(user))
                .hasSize(count);
    }

    Map<String, String> server() throws Exception {
        return LiveServer.attributes(pbs.qmgr("list server"));
    }

    /** Since the test's start. */
    String schedulerLog() throws IOException {
        Path log =
                pbs.conf.home().resolve("sched_logs").resolve(DateTimeFormatter.BASIC_ISO_DATE.format(LocalDate.now()));
        return Files.readString(log, StandardCharsets.ISO_8859_1).substring(earlierLog);
    }

    /** Makes prime time last for two hours from a time of day, every day. */
    void primeTimeFrom(ZonedDateTime start) throws Exception {
        Files.writeString(
                scheduler.file("holidays"),
                Stream.of("weekday", "saturday", "sunday")
                        .map(day -> "%s %2$tH%2$tM %3$tH%3$tM\n".formatted(day, start, start.plusHours(2)))
                        .collect(Collectors.joining("", "YEAR " + start.getYear() + "\n", "")));
        scheduler.reload();
    }
}
