package org.pbshook.functions.policy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.testing.DaemonProcess;
import org.pbshook.testing.LiveScheduler;
import org.pbshook.testing.LiveServer;

/** A real server and scheduler, the forwarder, a daemon without hooks, and the queue {@code appA} with its tag. */
@Tag("live")
abstract class LivePolicies {
    static final Path SAMPLES = Path.of(System.getProperty("pbshook.samples"));

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path directory;

    static LiveServer pbs;
    static DaemonProcess daemon;
    static LiveScheduler scheduler;

    @BeforeAll
    static void start() throws Exception {
        pbs = new LiveServer();
        pbs.reset();
        scheduler = new LiveScheduler(pbs);
        pbs.qmgrAll("create resource qlist type=string_array,flag=h\n");
        for (String queue : List.of("appA", "appB")) {
            pbs.qmgrAll("create queue %1$s queue_type=execution,enabled=true,started=true,default_chunk.qlist=%1$s\n"
                    .formatted(queue));
        }
        daemon = pbs.serve(directory);
    }

    @BeforeEach
    void makeSchedulerCheckTags() throws Exception {
        scheduler.append("sched_config", "resources: \"qlist\"");
    }

    @AfterEach
    void clear() throws Exception {
        pbs.qmgr("set server scheduling = false");
        daemon.clear();
        pbs.deleteJobs();
        scheduler.restore();
        pbs.qmgrAll("""
                unset server max_run_res_soft
                set sched default preempt_prio = "express_queue, normal_jobs", preempt_order = SCR
                set node %1$s state -= offline
                unset node %1$s resources_available.qlist
                """.formatted(pbs.name));
    }

    @AfterAll
    static void stop() throws Exception {
        pbs.reset();
        daemon.close();
        pbs.qmgrAll("delete queue appA,appB\n");
    }

    /** Puts a sample in force with its own configuration file, if it has one. */
    static void use(String sample) throws Exception {
        Path config = SAMPLES.resolve(sample.replaceFirst("\\.\\w+$", ".yaml"));
        if (Files.exists(config)) {
            Files.copy(config, hooks().resolve(config.getFileName()));
        }
        daemon.drop(sample, Files.readString(SAMPLES.resolve(sample)));
    }

    static void use(String sample, String config) throws Exception {
        Files.writeString(hooks().resolve(sample.replaceFirst("\\.\\w+$", ".yaml")), config);
        daemon.drop(sample, Files.readString(SAMPLES.resolve(sample)));
    }

    static Path hooks() {
        return directory.resolve("hooks");
    }

    static List<String> nodes(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(number -> "node" + number)
                .toList();
    }

    /** Vnodes of one cpu for the queue {@code appA}. */
    static void addTaggedNodes(int count) throws Exception {
        scheduler.addVnodes(nodes(1, count), 1, _ -> "4gb");
        pbs.qmgr("set node %s resources_available.qlist = appA".formatted(String.join(",", nodes(1, count))));
    }

    /** Jobs that run until they are deleted. */
    static List<String> submit(int count, String user, String options) throws Exception {
        List<String> ids = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            ids.add(pbs.qsub(user, (options + " -o /dev/null -e /dev/null -- /bin/sleep 1000").split(" ")));
        }
        return ids;
    }

    /** The vnode of each of the jobs that is running. */
    static List<String> runningOn(List<String> ids) throws Exception {
        List<String> vnodes = new ArrayList<>();
        for (String id : ids) {
            Map<String, String> job = pbs.job(id);
            if ("R".equals(job.get("job_state")) && job.containsKey("session_id")) {
                vnodes.add(job.get("exec_vnode").split("[(:]")[1]);
            }
        }
        return vnodes;
    }

    /** Makes prime time last from one time of day to another, every day. */
    static void primeTime(ZonedDateTime from, ZonedDateTime until) throws Exception {
        scheduler.append(
                "holidays",
                Stream.of("weekday", "saturday", "sunday")
                        .map(day -> "%s %2$tH%2$tM %3$tH%3$tM".formatted(day, from, until))
                        .collect(Collectors.joining("\n", "YEAR " + from.getYear() + "\n", "")));
    }
}
