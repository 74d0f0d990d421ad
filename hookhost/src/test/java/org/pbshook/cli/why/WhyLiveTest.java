package org.pbshook.cli.why;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.format.Json;
import org.pbshook.format.JsonLines;
import org.pbshook.format.LocalTimes;
import org.pbshook.prime.Holidays;
import org.pbshook.prime.PrimeCalendar;
import org.pbshook.testing.Await;
import org.pbshook.testing.DaemonProcess;
import org.pbshook.testing.LiveScheduler;
import org.pbshook.testing.LiveServer;
import org.pbshook.testing.LiveUser;

/** Jobs wait on a real scheduler for known causes, and their owner asks why. {@code -Drecord=true} saves the cases. */
@Tag("live")
class WhyLiveTest {
    private static final List<String> RECORDED = new ArrayList<>();
    private static final DateTimeFormatter PBS_TIME = DateTimeFormatter.ofPattern("yyyyMMddHHmm");

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path directory;

    private static LiveServer pbs;
    private static LiveScheduler scheduler;
    private static DaemonProcess daemon;
    private static LiveUser alice;

    private final List<String> undo = new ArrayList<>();

    @BeforeAll
    static void start() throws Exception {
        pbs = new LiveServer();
        pbs.reset();
        scheduler = new LiveScheduler(pbs);
        alice = new LiveUser(pbs, "alice");
        daemon = pbs.serve(directory);
    }

    @BeforeEach
    void schedule() throws Exception {
        change("set node %s resources_available.ncpus = 4", "unset node %s resources_available.ncpus");
        pbs.qmgr("set server scheduling = true");
    }

    @AfterEach
    void restore() throws Exception {
        pbs.qmgr("set server scheduling = false");
        daemon.clear();
        pbs.deleteJobs();
        pbs.qmgrAll(String.join("\n", undo.reversed()) + "\n");
        scheduler.restore();
    }

    @AfterAll
    static void stop() throws Exception {
        pbs.reset();
        daemon.close();
        if (Boolean.getBoolean("record")) {
            Files.write(WaitingJob.RECORDING, RECORDED);
        }
    }

    private void change(String directive, String opposite) throws Exception {
        pbs.qmgr(directive.replace("%s", pbs.name));
        undo.add(opposite.replace("%s", pbs.name));
    }

    private void queue(String name, String settings) throws Exception {
        change(
                "create queue %s queue_type = execution, enabled = true, started = true%s".formatted(name, settings),
                "delete queue " + name);
    }

    private static String submit(String user, String options) throws Exception {
        return pbs.qsub(user, ("-o /dev/null -e /dev/null " + options + " -- /bin/sleep 600").split(" +"));
    }

    private static String running(String user, String options) throws Exception {
        String id = submit(user, options);
        Await.until(() -> assertThat(pbs.job(id)).containsEntry("substate", "42"));
        return id;
    }

    private static JsonNode expect(String id, String cause, String... says) throws Exception {
        Await.until(() -> assertThat(alice.pbshook("why", id).require()).contains(says));
        JsonNode answer = alice.json("why", id);
        assertThat(answer.path("cause").asText()).isEqualTo(cause);
        if (Boolean.getBoolean("record")) {
            JobView view =
                    Json.MAPPER.readValue(alice.java(WaitingJob.class, id).require(), JobView.class);
            RECORDED.add(JsonLines.of(new WaitingJob(cause, List.of(says), view)));
        }
        return answer;
    }

    @Test
    void holdsDependenciesAndStartTimes() throws Exception {
        String held = submit("alice", "-h");
        expect(held, "user_hold", "qrls " + held);
        pbs.run("root", "qalter", "-h", "o", held).require();
        expect(held, "operator_hold", "an operator's hold");
        pbs.run("root", "qalter", "-h", "s", held).require();
        expect(held, "system_hold", "a system hold");

        String first = running("alice", "");
        expect(first, "running", "It is running.");
        expect(
                submit("alice", "-W depend=afterok:%s,afterany:%s".formatted(first, held)),
                "dependency",
                "job %s has ended without an error (afterok; that job is running)".formatted(first),
                "job %s has ended (afterany; that job is held)".formatted(held));
        expect(submit("alice", "-W depend=on:2"), "dependency", "2 more of the jobs");

        LocalDateTime start = LocalDateTime.now().plusDays(1).truncatedTo(ChronoUnit.MINUTES);
        String later = submit("alice", "-a " + PBS_TIME.format(start));
        String advice = expect(later, "start_time", "before " + LocalTimes.FORMAT.format(start))
                .at("/advice/0")
                .asText();
        pbs.run("alice", advice.substring(advice.indexOf("qalter")).split(" ")).require();
        Await.until(() -> assertThat(pbs.job(later)).containsEntry("substate", "42"));

        pbs.run("root", "qsig", "-s", "suspend", first).require();
        expect(first, "suspended", "It has been suspended.");
        pbs.run("alice", "qdel", later).require();
        expect(later, "finished", "It has finished.");
        expect(
                submit("alice", "-W stagein=in@%s:/no/such/file".formatted(pbs.name)),
                "stage_in",
                "could not be copied");
    }

    @Test
    void queuesReservationsAndTheScheduler() throws Exception {
        queue("stopped", "");
        pbs.qmgr("set queue stopped started = false");
        expect(submit("alice", "-q stopped"), "queue_stopped", "Queue stopped is not started");

        queue("closed", "");
        pbs.qmgr("set queue closed enabled = false");
        change(
                "create queue routes queue_type = route, route_destinations = closed, enabled = true, started = true",
                "delete queue routes");
        expect(submit("alice", "-q routes"), "routing", "no destination (closed) takes it");

        LocalDateTime start = LocalDateTime.now().plusHours(1).truncatedTo(ChronoUnit.MINUTES);
        String reservation = pbs.run(
                        "alice",
                        "pbs_rsub",
                        "-I",
                        "20",
                        "-R",
                        PBS_TIME.format(start),
                        "-D",
                        "3600",
                        "-l",
                        "select=1:ncpus=4")
                .require()
                .split("\\.")[0];
        expect(
                submit("alice", "-q " + reservation),
                "reservation",
                reservation + " to begin, at " + LocalTimes.FORMAT.format(start));
        expect(submit("alice", "-l walltime=5:00:00"), "reserved", "kept for a reservation");

        pbs.qmgr("set server scheduling = false");
        expect(submit("alice", ""), "scheduling_off", "Scheduling is switched off");
    }

    @Test
    void limits() throws Exception {
        running("alice", "-l select=1:ncpus=2:mem=600mb -P climate");
        pbs.qmgr("set server scheduling = false");
        String id = submit("alice", "-l select=1:ncpus=1:mem=500mb -P climate");
        for (String[] each : new String[][] {
            {"server", "max_run", "[u:PBS_GENERIC=1]", "The server has a limit for user alice. max_run: 1 of 1 running."
            },
            {"queue workq", "max_run", "[u:alice=1]", "Queue workq has a limit for user alice. max_run: 1 of 1 running."
            },
            {"server", "max_run", "[o:PBS_ALL=1]", "for all jobs together. max_run: 1 of 1 running."},
            {"queue workq", "max_run", "[p:PBS_GENERIC=1]", "for project climate. max_run: 1 of 1 running."},
            {
                "server",
                "max_run_res.ncpus",
                "[g:PBS_GENERIC=2]",
                "group alice. max_run_res.ncpus: 2 of 2 in use, and this job asks for 1."
            },
            {
                "server",
                "max_run_res.mem",
                "[p:climate=1gb]",
                "max_run_res.mem: 600mb of 1gb in use, and this job asks for 500mb."
            },
            {
                "queue workq",
                "max_run_res.mem",
                "[u:alice=100mb]",
                "It can never start under this limit. Ask for at most 100mb of mem."
            },
            {"server", "max_user_run", "1", "max_user_run: 1 of 1 running."},
            {"queue workq", "max_running", "1", "max_running: 1 of 1 running."},
            {"queue workq", "max_group_res.ncpus", "2", "max_group_res.ncpus: 2 of 2 in use"},
            {
                "queue workq",
                "resources_available.ncpus",
                "2",
                "resources_available.ncpus: 2 of 2 in use, and this job asks for 1."
            }
        }) {
            change(
                    "set %s %s = \"%s\"".formatted(each[0], each[1], each[2]),
                    "unset %s %s".formatted(each[0], each[1]));
            pbs.qmgr("set server scheduling = true");
            assertThat(expect(id, "limit", each[3]).at("/limit/name").asText()).isEqualTo(each[1]);
            pbs.qmgr("set server scheduling = false");
            pbs.qmgr(undo.removeLast());
        }
        change("set node %s max_running = 1", "unset node %s max_running");
        pbs.qmgr("set server scheduling = true");
        expect(id, "vnode_limit", "their max_running");
    }

    @Test
    void arrays() throws Exception {
        String capped = submit("alice", "-J 1-5%2");
        expect(capped, "limit", "max_run_subjobs: 2 of 2 running.");
        change("set server max_run = [u:PBS_GENERIC=3]", "unset server max_run");
        String array = submit("alice", "-J 1-5");
        expect(array, "limit", "max_run: 3 of 3 running.");
        expect(array.replace("[]", "[4]"), "limit", "max_run: 3 of 3 running.");
        expect(array.replace("[]", "[1]"), "running", "It is running.");
        assertThat(alice.json("why", array.substring(0, array.indexOf('[')))
                        .path("job")
                        .asText())
                .isEqualTo(array);
    }

    @Test
    void requestsAndOrder() throws Exception {
        expect(
                submit("alice", "-l select=1:ncpus=64"),
                "impossible_request",
                "cannot meet its request, select=1:ncpus=64");
        expect(submit("alice", "-l select=1:host=nowhere"), "impossible_request", "lack the host");
        expect(submit("alice", "-l select=3:ncpus=1 -l place=scatter"), "impossible_request", "place=scatter");
        pbs.deleteJobs();

        scheduler.append("sched_config", "job_sort_key: \"ncpus HIGH\" ALL");
        running("bob", "-l ncpus=3,walltime=1:00:00");
        String small = submit("alice", "-l ncpus=2,walltime=9:00:00");
        String large = submit("alice", "-l ncpus=4,walltime=9:00:00");
        expect(
                small,
                "busy",
                "number 2 of 2 waiting jobs",
                "job_sort_key ncpus HIGH: this job has 2.",
                "enough free ncpus");

        scheduler.append("sched_config", "strict_ordering: true ALL");
        scheduler.cycle();
        expect(large, "busy", "number 1 of 2", "PBS estimates that it starts at");
        String tiny = submit("alice", "-l ncpus=1,walltime=9:00:00");
        expect(tiny, "reserved", "number 3 of 3");

        change("set server backfill_depth = 0", "unset server backfill_depth");
        scheduler.cycle();
        expect(tiny, "strict_order", "strictly in order", "number 3 of 3");
    }

    @Test
    void preemptionAndOfflineVnodes() throws Exception {
        queue("express", ", priority = 200");
        String victim = running("alice", "-l ncpus=4");
        running("bob", "-q express -l ncpus=2");
        expect(victim, "preempted", "a job of higher priority");

        change("set node %s state = offline", "set node %s state -= offline");
        expect(submit("alice", ""), "busy", "in use or unavailable");
    }

    @Test
    void primeAndDedicatedTime() throws Exception {
        LocalDateTime change = LocalDateTime.now().plusHours(2).truncatedTo(ChronoUnit.MINUTES);
        DateTimeFormatter clock = DateTimeFormatter.ofPattern("HHmm");
        String hours = clock.format(change) + " " + clock.format(change.plusHours(4));
        Files.writeString(
                scheduler.file("holidays"),
                "YEAR %d\nweekday %2$s\nsaturday %2$s\nsunday %2$s\n".formatted(change.getYear(), hours));
        scheduler.reload();
        PrimeCalendar calendar = Holidays.read(scheduler.file("holidays")).calendar();
        boolean prime = calendar.isPrime(ZonedDateTime.now());
        String next = LocalTimes.FORMAT.format(
                calendar.nextChange(ZonedDateTime.now()).orElseThrow());
        queue("p_day", "");
        queue("np_night", "");
        expect(submit("alice", "-q " + (prime ? "np_night" : "p_day")), "prime_time", "which begins at " + next);
        assertThat(alice.pbshook("prime").require())
                .isEqualTo(pbs.pbshook("prime").require());

        scheduler.append("sched_config", "backfill_prime: true ALL");
        expect(
                submit("alice", "-l walltime=30:00:00 -q " + (prime ? "p_day" : "np_night")),
                "prime_boundary",
                ", at " + next);

        DateTimeFormatter dedicated = DateTimeFormatter.ofPattern("MM/dd/yyyy HH:mm");
        scheduler.append("sched_config", "backfill_prime: false ALL");
        scheduler.append("dedicated_time", dedicated.format(change) + " " + dedicated.format(change.plusHours(1)));
        expect(
                submit("alice", "-l walltime=30:00:00"),
                "dedicated_time",
                "would not end before the next dedicated time");
    }

    @Test
    void sharesAndFormulas() throws Exception {
        scheduler.append("resource_group", "alice 10 root 0\nbob 11 root 10");
        scheduler.append("sched_config", "fair_share: true ALL\nfairshare_enforce_no_shares: true");
        expect(submit("alice", ""), "no_shares", "has no shares");
        pbs.deleteJobs();
        scheduler.restore();

        change("set sched job_sort_formula = ncpus", "unset sched job_sort_formula");
        change("set sched job_sort_formula_threshold = 2", "unset sched job_sort_formula_threshold");
        expect(submit("alice", ""), "formula_threshold", "job_sort_formula, highest first: ncpus");
    }

    @Test
    void hooksAndPolicies() throws Exception {
        daemon.drop("closed.py", "# hook: event=runjob\nimport pbs\npbs.event().reject('no licence today')\n");
        expect(submit("alice", ""), "hook", "refused: no licence today");
        pbs.deleteJobs();
        daemon.clear();

        Path hooks = directory.resolve("hooks");
        Files.writeString(hooks.resolve("max_outstanding.yaml"), "cpu_hours: 10\nassumed_walltime: \"1:00:00\"\n");
        pbs.pbshook("enable", "max_outstanding", "--yes", "--hooks", hooks.toString())
                .require();
        try {
            Await.until(() -> assertThat(pbs.qmgr("list server")).contains("max_run_res.outstanding"));
            running("alice", "-l ncpus=1,walltime=8:00:00");
            JsonNode answer = expect(
                    submit("alice", "-l ncpus=1,walltime=8:00:00"),
                    "policy",
                    "policy max_outstanding",
                    "28800 of 36000 in use");
            assertThat(answer.path("policy").asText()).isEqualTo("max_outstanding");
        } finally {
            pbs.deleteJobs();
            pbs.pbshook("disable", "max_outstanding", "--yes", "--hooks", hooks.toString())
                    .require();
        }
    }

    @Test
    void usersLearnNothingThatQstatHides() throws Exception {
        change("set server query_other_jobs = false", "set server query_other_jobs = true");
        change("set server max_run = [u:PBS_GENERIC=1]", "unset server max_run");
        running("alice", "");
        String others = submit("bob", "-l ncpus=4");
        expect(submit("alice", ""), "limit", "max_run: 1 of 1 running.");
        String carols = submit("carol", "-l ncpus=4");
        Await.until(() -> assertThat(
                        new LiveUser(pbs, "carol").pbshook("why", carols).require())
                .contains("number 3 of 3"));

        assertThat(alice.pbshook("why", others).output()).contains("the server shows no job " + others);
        assertThat(pbs.pbshook("why", others).require()).contains("number 1 of 3");
        Path script = Files.writeString(
                directory.resolve("script"),
                "cd %s; ls keys; cat *.json* keys/bob".formatted(pbs.conf.home().resolve("pbshook.public")));
        assertThat(pbs.shell("alice", script).output())
                .contains("\"version\":1", "keys/bob: Permission denied")
                .doesNotContain(others, carols, "carol", "u:bob", "u:alice");
    }
}
