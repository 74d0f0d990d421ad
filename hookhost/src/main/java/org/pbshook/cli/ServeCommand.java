package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.pbshook.daemon.Daemon;
import org.pbshook.files.PbsConf;
import org.pbshook.pbs.LibPbs;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Runs the daemon in the foreground, logging to standard error.")
final class ServeCommand implements Callable<Integer> {
    private static final int LEAST_MEMORY_MB = 192;
    private static final Duration WARM_UP = Duration.ofSeconds(8);

    @Option(names = "--hooks", required = true, paramLabel = "DIR", description = "The hook directory.")
    private Path hooks;

    @Option(
            names = "--worker-memory",
            paramLabel = "MB",
            defaultValue = "512",
            description = "The most heap that one worker's hooks may take (default: ${DEFAULT-VALUE}).")
    private int workerMemory;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (workerMemory < LEAST_MEMORY_MB) {
            throw new UserError("--worker-memory must be at least " + LEAST_MEMORY_MB);
        }
        // A daemon that has lost a thread would look alive and do nothing. Ending it lets its service restart it.
        Thread.setDefaultUncaughtExceptionHandler((_, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        PbsConf conf = PbsConf.load(System.getenv());
        Daemon daemon = new Daemon(conf, new LibPbs(conf), new Daemon.Options(hooks, workerMemory, WARM_UP));
        Runtime.getRuntime().addShutdownHook(new Thread(daemon::close));
        Thread.currentThread().join();
        return 0;
    }
}
