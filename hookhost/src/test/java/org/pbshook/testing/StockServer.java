package org.pbshook.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.cli.Console;

/** A real server that schedules with stock settings, the forwarder, and a daemon without hooks. */
@Tag("live")
public abstract class StockServer {
    @TempDir
    static Path directory;

    protected static LiveServer pbs;
    protected static LiveScheduler scheduler;
    protected static DaemonProcess daemon;
    protected static Path hooks;

    @BeforeAll
    static void start() throws Exception {
        pbs = new LiveServer();
        pbs.reset();
        scheduler = new LiveScheduler(pbs);
        daemon = pbs.serve(directory);
        hooks = directory.resolve("hooks");
        pbs.qmgr("set server scheduling = true");
    }

    @AfterEach
    void clear() throws Exception {
        daemon.clear();
        pbs.deleteJobs();
        scheduler.restore();
    }

    @AfterAll
    static void stop() throws Exception {
        pbs.reset();
        daemon.close();
    }

    protected static String run(int status, String line) {
        Console console = Console.of(line);
        assertThat(console.status())
                .as("%s: %s%s", line, console.out(), console.err())
                .isEqualTo(status);
        return console.out() + console.err();
    }

    /** Deletes the job afterwards. */
    protected static void aJobRuns() throws Exception {
        String id = pbs.qsub(
                "alice", "-l walltime=60 -P p -A physics -o /dev/null -e /dev/null -- /bin/sleep 100".split(" "));
        Await.until(() -> assertThat(pbs.job(id)).containsKey("session_id"));
        pbs.deleteJobs();
    }
}
