package org.pbshook.live;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.testing.DaemonProcess;
import org.pbshook.testing.LiveServer;

/** A real server with the recorded site's queues and vnodes, the forwarder, and a daemon with no hooks. */
@Tag("live")
abstract class LiveTest {
    static final Path RECORDED = Path.of("src/test/resources/recorded");

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path directory;

    static LiveServer pbs;
    static DaemonProcess daemon;

    @BeforeAll
    static void start() throws Exception {
        pbs = new LiveServer();
        pbs.reset();
        // Made afresh, since a restart leaves vnodes stale that no MoM reports.
        pbs.qmgrAll("delete node n1,n2,n3,n4\nunset queue p_queue acl_users\nunset queue router route_destinations\n");
        pbs.qmgrAll(Files.readString(RECORDED.resolve("site.qmgr"))
                .replaceAll("(?m)^set node .* state = .*$", "")
                .replaceAll("\\bhead\\b", pbs.name));
        daemon = pbs.serve(directory);
    }

    @AfterEach
    void clear() throws Exception {
        daemon.clear();
        pbs.deleteJobs();
    }

    @AfterAll
    static void stop() throws Exception {
        pbs.reset();
        daemon.close();
        // The doctor's tests would find that the scheduler does not know this resource.
        pbs.qmgrAll("delete node n1,n2,n3,n4\ndelete resource ngpus\n");
    }

    /** Submits a job that writes no files, and starts it. */
    static String runJob(String... command) throws Exception {
        String[] arguments = Stream.concat(Stream.of("-o", "/dev/null", "-e", "/dev/null", "--"), Stream.of(command))
                .toArray(String[]::new);
        String id = pbs.qsub("alice", arguments);
        pbs.run("root", "qrun", "-H", "(" + pbs.name + ":ncpus=1)", id).require();
        return id;
    }
}
