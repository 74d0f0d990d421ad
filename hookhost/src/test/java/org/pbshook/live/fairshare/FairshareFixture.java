package org.pbshook.live.fairshare;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.fairshare.Ledger;
import org.pbshook.fairshare.LedgerEntry;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.SchedulerProcess;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.model.Durations;
import org.pbshook.testing.Await;
import org.pbshook.testing.DaemonProcess;
import org.pbshook.testing.LiveScheduler;
import org.pbshook.testing.LiveServer;

/** A real scheduler whose fairshare files are the test's own, and are put back afterwards. */
@Tag("live")
abstract class FairshareFixture {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path scratch;

    LiveServer pbs;
    Path priv;
    private @Nullable DaemonProcess daemon;
    private LiveScheduler scheduler;
    private String siteConfig;
    private String cpus;

    @BeforeEach
    void prepare() throws Exception {
        pbs = new LiveServer();
        pbs.reset();
        priv = pbs.conf.schedPriv();
        scheduler = new LiveScheduler(pbs);
        siteConfig = Files.readString(scheduler.file("sched_config"));
        cpus = LiveServer.attributes(pbs.qmgr("list node " + pbs.name)).get("resources_available.ncpus");
    }

    @AfterEach
    void putBack() throws Exception {
        pbs.reset();
        if (daemon != null) {
            daemon.close();
        }
        setCpus(Integer.parseInt(cpus));
        pbs.qmgr("unset server scheduler_iteration");
        forgetUsage(priv);
        scheduler.restore();
    }

    /** Sets the default scheduler up, with scheduling on. */
    void configure(String settings, String group, Map<String, Double> usage) throws Exception {
        configure(priv, settings, group, usage);
        pbs.qmgr("set server scheduling = true");
    }

    void configure(Path directory, String settings, String group, Map<String, Double> usage) throws Exception {
        forgetUsage(directory);
        Files.writeString(directory.resolve("sched_config"), siteConfig + "\nfair_share: true ALL\n" + settings + "\n");
        Files.writeString(directory.resolve("resource_group"), group);
        Files.write(
                directory.resolve("usage"),
                UsageFile.of(Instant.now().getEpochSecond(), usage).encode());
        new SchedulerProcess(directory).reload();
    }

    static void forgetUsage(Path directory) throws Exception {
        assertThat(new ProcessBuilder("rm", "-rf", "pbshook", "usage", "usage.bak", "usage.touch")
                        .directory(directory.toFile())
                        .start()
                        .waitFor())
                .isZero();
    }

    void setCpus(int count) throws Exception {
        pbs.qmgr("set node " + pbs.name + " resources_available.ncpus = " + count);
    }

    DaemonProcess daemon() throws Exception {
        if (daemon == null) {
            daemon = pbs.serve(scratch);
        }
        return daemon;
    }

    void enable(String sample) throws Exception {
        daemon();
        pbs.pbshook("enable", sample, "--yes").require();
    }

    /** Leaves the scheduler's settings as PBS ships them, with this usage and with scheduling off. */
    void stock(Map<String, Double> usage) throws Exception {
        pbs.qmgr("set server scheduling = false");
        forgetUsage(priv);
        Files.writeString(scheduler.file("resource_group"), "");
        Files.write(
                priv.resolve("usage"),
                UsageFile.of(Instant.now().getEpochSecond(), usage).encode());
        new SchedulerProcess(priv).reload();
    }

    /** The only copy of usage that was kept on this occasion. */
    Path copy(String occasion) throws IOException {
        try (Stream<Path> files = Files.list(priv.resolve("pbshook"))) {
            List<Path> copies = files.filter(
                            file -> file.getFileName().toString().startsWith("usage.before-" + occasion))
                    .toList();
            assertThat(copies).hasSize(1);
            return copies.getFirst();
        }
    }

    /** Submits a job that sleeps and writes no files. */
    String sleep(String user, int seconds, String options) throws Exception {
        return pbs.qsub(
                user,
                (options + " -o /dev/null -e /dev/null -m n -- /bin/sleep " + seconds)
                        .strip()
                        .split(" "));
    }

    List<String> select(String... criteria) throws Exception {
        return pbs.run(
                        "root",
                        Stream.concat(Stream.of("qselect"), Stream.of(criteria)).toArray(String[]::new))
                .require()
                .lines()
                .toList();
    }

    void cycle() throws Exception {
        pbs.qmgr("set server scheduling = true");
    }

    double usage(String entity) throws IOException {
        return new SchedPriv(priv).read().findOrNew(entity).usage();
    }

    /** Waits until every job has ended and been seen by the hooks, and the scheduler has every change. */
    void settle() throws Exception {
        Await.until(() -> assertThat(select()).isEmpty());
        Await.until(() -> assertThat(daemon().status().backlog()).isZero());
        pbs.pbshook("fs", "--sync").require();
        assertThat(daemon().log()).doesNotContain("Traceback");
    }

    List<LedgerEntry> history() throws IOException {
        try (Ledger ledger = new Ledger(new SchedPriv(priv))) {
            return ledger.history(Optional.empty(), Integer.MAX_VALUE);
        }
    }

    /** A job's cpus times the walltime that the server has for it. */
    double cpuSeconds(String job) throws Exception {
        Map<String, String> status = pbs.job(job);
        return Integer.parseInt(status.get("Resource_List.ncpus"))
                * (double) Durations.parse(status.getOrDefault("resources_used.walltime", "0"));
    }
}
