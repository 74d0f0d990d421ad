package org.pbshook.cli;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.pbshook.daemon.lifecycle.Daemon;
import org.pbshook.daemon.lifecycle.DaemonService;
import org.pbshook.files.PbsConf;
import org.pbshook.pbs.LibPbs;
import org.pbshook.process.HeapTrimmer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Runs the daemon in the foreground, logging to standard error.",
        footer = "%nExample:%n  pbshook serve --hooks /etc/pbshook/hooks")
final class ServeCommand extends Subcommand {
    private static final int MIN_WORKER_MEMORY_MB = 192;

    @Mixin
    private HooksOption hooks;

    @Option(
            names = "--worker-memory",
            paramLabel = "MB",
            defaultValue = "512",
            description = "The most heap that one worker's hooks may take (default: ${DEFAULT-VALUE}).")
    private int workerMemory;

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            defaultValue = "9",
            description = "How long after starting it stops warming up and takes events (default: ${DEFAULT-VALUE}).")
    private int warmUp;

    @Option(names = "--replace", description = "Takes over from a running daemon, refusing no request meanwhile.")
    private boolean replace;

    @Option(names = "--private-usage", description = "Lets pbshook share show users only their own entities.")
    private boolean privateUsage;

    @Mixin
    private MonitoringOptions monitoring;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (workerMemory < MIN_WORKER_MEMORY_MB) {
            throw new UserError("--worker-memory must be at least " + MIN_WORKER_MEMORY_MB);
        }
        if (warmUp < 0) {
            throw new UserError("--warm-up cannot be negative");
        }
        // A daemon that has lost a thread would look alive and do nothing. Ending it lets its service restart it.
        Thread.setDefaultUncaughtExceptionHandler((_, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        // Each large request leaves a hundred megabytes of garbage.
        HeapTrimmer.start(Duration.ofMillis(500));
        PbsConf conf = PbsConf.load(System.getenv());
        List<String> typed = spec.root().commandLine().getParseResult().originalArgs();
        Daemon.Options options = new Daemon.Options(
                hooks.require(), workerMemory, Duration.ofSeconds(warmUp), monitoring.read(), privateUsage);
        DaemonService service =
                new DaemonService(conf, new LibPbs(conf), options, typed.subList(1, typed.size()), replace);
        Runtime.getRuntime().addShutdownHook(new Thread(service::stop));
        service.run();
        return 0;
    }
}
