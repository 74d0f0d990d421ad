package org.pbshook.daemon.lifecycle;

import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.control.DaemonLock;
import org.pbshook.control.Failover;
import org.pbshook.control.RestartProtocol;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.daemon.background.SocketListener;
import org.pbshook.files.PbsConf;
import org.pbshook.hookdir.OwnershipCheck;
import org.pbshook.pbs.PbsClient;
import org.pbshook.posix.NameService;
import org.pbshook.protocol.Message;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The life of a {@code serve} process: it takes over from its predecessor, runs a {@link Daemon} whenever the server
 * is to run on this host, and makes way for its successor.
 */
public final class DaemonService {
    /** How long running hooks are given when no successor on this host waits for them. */
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

    private static final Duration WATCHDOG_INTERVAL = Duration.ofSeconds(2);
    private static final Logger LOG = LoggerFactory.getLogger(DaemonService.class);

    private final PbsConf conf;
    private final PbsClient pbsClient;
    private final Daemon.Options options;
    private final List<String> arguments;
    private final StateDirectory state;
    private final Failover failover;
    private final DaemonLock lock;
    private boolean ownsLock;
    private boolean stopped;
    private volatile @Nullable Daemon daemon;

    /**
     * @param arguments the options as they were typed, for a successor
     * @param replace whether to take over from a running daemon
     */
    public DaemonService(
            PbsConf conf, PbsClient pbsClient, Daemon.Options options, List<String> arguments, boolean replace)
            throws IOException {
        this.conf = conf;
        this.pbsClient = pbsClient;
        this.options = options;
        this.arguments = arguments;
        OwnershipCheck ownership = new OwnershipCheck(new NameService().effectiveUser());
        options.requireSafe(ownership);
        failover = Failover.of(conf);
        state = StateDirectory.of(conf);
        state.prepare(ownership);
        lock = new DaemonLock(failover.fileOfThisHost(state.lock()), options.hooks(), replace);
    }

    /** Ends only by an exception, or with the process. */
    public void run() throws IOException, InterruptedException {
        new BackgroundTasks().repeat(WATCHDOG_INTERVAL, "watchdog", this::notifyWatchdog);
        while (true) {
            if (failover.isActive()) {
                serve();
            } else {
                standBy();
            }
        }
    }

    /** Lets running hooks finish. The process should exit after this. */
    public synchronized void stop() {
        stopped = true;
        try {
            if (daemon != null) {
                boolean replaced = lock.hasSuccessor();
                LOG.info(replaced ? "handing over" : "stopping");
                daemon.finish(replaced ? daemon.maxFinishTime() : STOP_TIMEOUT);
            }
        } catch (IOException | InterruptedException e) {
            LOG.warn("while stopping: {}", e.toString());
        }
    }

    /** Without this notification, systemd replaces the process. */
    private void notifyWatchdog() {
        Daemon serving = daemon;
        if (serving == null || !serving.isStuck()) {
            Systemd.notify("WATCHDOG=1");
        }
    }

    private void standBy() throws IOException, InterruptedException {
        LOG.info("standing by, since the server of the other host is active");
        takeOver("Standing by", STOP_TIMEOUT.multipliedBy(2));
        while (!failover.isActive()) {
            Thread.sleep(BackgroundTasks.TICK);
        }
    }

    private void serve() throws IOException, InterruptedException {
        Optional<Path> partner = failover.fileOfOtherHost(state.lock());
        if (partner.isPresent() && (ownsLock || lock.predecessor().isEmpty())) {
            DaemonLock.awaitInactive(partner.get(), STOP_TIMEOUT.multipliedBy(2));
        }
        // Skips the warm-up after a failover, because submissions are being refused meanwhile.
        try (FileLock _ = lock.lockActive();
                Daemon started = new Daemon(conf, pbsClient, ownsLock ? options.withoutWarmUp() : options)) {
            if (!failover.isActive()) {
                return;
            }
            unlessStopped(() -> {
                daemon = started;
                started.listen();
            });
            if (!ownsLock
                    && lock.predecessor()
                            .filter(DaemonService::hasOtherProtocol)
                            .isPresent()) {
                // The installed forwarder needs the old daemon until this has succeeded.
                started.updateForwarder();
            }
            takeOver("Serving " + options.hooks(), started.maxFinishTime().plus(STOP_TIMEOUT));
            unlessStopped(started::startActiveServices);
            while (failover.isActive()) {
                unlessStopped(() -> {
                    // A successor may have died halfway, or the other host may have been active for a moment.
                    if (!started.isListening() && !lock.hasSuccessor() && failover.isActive()) {
                        LOG.warn("the socket was taken away, and is made again");
                        started.listen();
                    }
                });
                Thread.sleep(BackgroundTasks.TICK);
            }
            unlessStopped(() -> {
                daemon = null;
                started.finish(STOP_TIMEOUT);
            });
        }
    }

    private static boolean hasOtherProtocol(DaemonLock.Holder holder) {
        return holder.protocol() != Message.PROTOCOL;
    }

    /** Makes this process the host's one daemon, if it is not that yet. */
    private void takeOver(String status, Duration timeout) throws IOException, InterruptedException {
        // Before the old daemon exits, or systemd would think that the service has ended.
        Systemd.notify("READY=1", "MAINPID=" + ProcessHandle.current().pid(), "STATUS=" + status);
        if (!ownsLock) {
            ownsLock = true;
            new SocketListener(
                    failover.fileOfThisHost(state.controlSocket()),
                    channel -> RestartProtocol.serve(channel, arguments));
            lock.predecessor()
                    .ifPresent(old ->
                            LOG.info("taking over from pid {}", old.process().pid()));
            lock.take(timeout);
        }
    }

    private synchronized void unlessStopped(BackgroundTasks.Task step) throws IOException, InterruptedException {
        while (stopped) {
            wait();
        }
        step.run();
    }
}
