package org.pbshook.functions.policy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.allocations.History;
import org.pbshook.allocations.Hours;
import org.pbshook.allocations.Project;
import org.pbshook.control.StateDirectory;
import org.pbshook.model.PbsObject;
import org.pbshook.serverlog.DailyLogs;
import org.pbshook.testing.Await;
import org.pbshook.testing.LiveServer;
import org.pbshook.testing.LiveUser;

/** The policy allocations on a real server. */
class AllocationsLiveTest extends EnabledPolicies {
    @BeforeEach
    void startWithoutGrants() throws Exception {
        for (String ending : List.of("", "-wal", "-shm")) {
            Files.deleteIfExists(Path.of(store() + ending));
        }
    }

    private Path store() {
        return StateDirectory.of(pbs.conf).root().resolve(AllocationStore.NAME);
    }

    private String allocation(String line) throws Exception {
        return pbs.pbshook(("allocation " + line).split(" ")).require();
    }

    private Project project(String name) throws IOException {
        try (AllocationStore store = AllocationStore.open(store())) {
            return store.projects().require(name);
        }
    }

    private List<History.Entry> entries(History.Kind kind) throws IOException {
        List<History.Entry> entries = new ArrayList<>();
        try (AllocationStore store = AllocationStore.open(store())) {
            store.history().forEach(Optional.empty(), 0, entries::add);
        }
        return entries.stream().filter(entry -> entry.change().kind() == kind).toList();
    }

    private void awaitReserved(String name, double hours) throws Exception {
        Await.until(() -> assertThat(Hours.of(project(name).reserved())).isEqualTo(hours));
    }

    private String refusal(String user, String line) throws Exception {
        LiveServer.Result result = pbs.run(user, line.split(" "));
        assertThat(result.status()).as(result.output()).isNotZero();
        return result.output();
    }

    @Test
    void reservationsFollowTheJobs() throws Exception {
        // Other live tests leave these settings, and PBS takes a default from either.
        pbs.qmgrAll("unset queue workq resources_default.walltime\nunset server resources_max.walltime\n");
        String earlier = submit("alice", "-P climate -l walltime=05:00:00");
        enable("allocations", "queue_rates: {appB: 2}");
        allocation("grant climate 100 --members alice,@bob");
        awaitReserved("climate", 5);
        assertThat(pbs.pbshook("doctor").output()).doesNotContain("allocations");

        String job = submit("bob", "-P climate -q appA -l select=2:ncpus=2,walltime=10:00:00");
        assertThat(refusal("alice", "qsub -f -P climate -l ncpus=2,walltime=30:00:00"))
                .contains("needs 60 cpu-hours", "55 available", "walltime=27:30:00");
        assertThat(refusal("carol", "qsub -f -P climate -l walltime=1")).contains("carol is not a member");
        assertThat(refusal("alice", "qsub -f -P climate")).contains("give the job a walltime");
        String other = submit("carol", "-P other -l walltime=01:00:00");
        assertThat(refusal("carol", "qalter -P climate " + other)).contains("carol is not a member");

        assertThat(refusal("bob", "qalter -l walltime=24:00:00 " + job)).contains("needs 56 more");
        pbs.run("bob", "qalter", "-l", "select=3:ncpus=2", job).require();
        awaitReserved("climate", 65);
        assertThat(refusal("bob", "qmove appB " + job)).contains("needs 60 more");
        pbs.run("bob", "qalter", "-l", "walltime=05:00:00", job).require();
        pbs.run("bob", "qmove", "appB", job).require();
        pbs.run("alice", "qalter", "-P", "other", earlier).require();
        awaitReserved("climate", 60);

        String array = submit("alice", "-P climate -J 1-20 -l walltime=01:00:00");
        awaitReserved("climate", 80);
        pbs.run("alice", "qdel", array.replace("[]", "[1-15]")).require();
        awaitReserved("climate", 65);
        pbs.run("alice", "qdel", array.replace("[]", "[17]")).require();
        awaitReserved("climate", 64);
        pbs.run("root", "qdel", array, job).require();
        awaitReserved("climate", 0);

        LiveUser bob = new LiveUser(pbs, "bob");
        Await.until(
                () -> assertThat(bob.json("share").at("/projects/0/available").asDouble())
                        .isEqualTo(100));
        assertThat(new LiveUser(pbs, "carol").json("share").path("projects")).isEmpty();
        assertThat(entries(History.Kind.REPAIR)).isEmpty();
    }

    @Test
    void aRequestThatIsRefusedLaterLeavesNothingReserved() throws Exception {
        enable("allocations", "");
        allocation("grant climate 10");
        daemon.drop("later.py", """
                # hook: event=queuejob,runjob order=999
                import pbs
                e = pbs.event()
                if str(e.job.Job_Name) == ("bad" if e.type == pbs.QUEUEJOB else "stays"):
                    e.reject("no")
                """);
        assertThat(refusal("alice", "qsub -f -N bad -P climate -l walltime=10:00:00"))
                .contains("no");
        pbs.run("alice", "qdel", submit("alice", "-P climate -l walltime=10:00:00"))
                .require();
        awaitReserved("climate", 0);

        pbs.qmgr("set queue appA resources_max.walltime = 01:00:00");
        assertThat(refusal("alice", "qsub -f -q appA -P climate -l walltime=10:00:00"))
                .contains("resource limits");
        awaitReserved("climate", 0);

        scheduler.addVnodes(List.of("node1"), 2, _ -> "4gb");
        String job = submit("alice", "-N stays -P climate -l walltime=02:00:00");
        scheduler.cycle();
        assertThat(pbs.job(job)).containsEntry("job_state", "Q");
        Await.until(() -> assertThat(project("climate"))
                .extracting(Project::reserved, Project::running)
                .containsExactly(Hours.parse("2"), 0L));
    }

    @Test
    void overlappingSubmissionsWithScriptsCannotOverspend() throws Exception {
        enable("allocations", "");
        allocation("grant climate 25");
        Path script = Files.writeString(Path.of("/home/alice/allocations.sh"), "#" + "x".repeat(2_000_000) + "\n");
        Callable<Integer> qsub =
                () -> pbs.run("alice", "qsub", "-f", "-P", "climate", "-l", "walltime=01:00:00", script.toString())
                        .status();
        try (ExecutorService users = Executors.newFixedThreadPool(20)) {
            assertThat(users.invokeAll(Collections.nCopies(100, qsub)))
                    .filteredOn(status -> status.resultNow() == 0)
                    .hasSize(25);
        } finally {
            Files.delete(script);
        }
        awaitReserved("climate", 25);
    }

    @Test
    void aJobWaitsUntilItsProjectCanPayAndJobsFromBeforeAreCharged() throws Exception {
        scheduler.addVnodes(List.of("node1"), 4, _ -> "4gb");
        String running = submit("alice", "-P climate -l walltime=01:00:00");
        scheduler.cycle();
        awaitRunning("alice", 1);
        pbs.qmgr("set server scheduling = false");
        String waiting = submit("alice", "-P climate -l walltime=01:00:00");
        submit("bob", "-P climate -J 1-2 -l walltime=01:00:00");
        enable("allocations", "");
        allocation("grant climate 1.5");
        awaitReserved("climate", 4);
        pbs.qmgr("set server scheduling = true");
        Await.until(() -> assertThat(pbs.job(waiting)).containsEntry("job_state", "W"));
        assertThat(new LiveUser(pbs, "alice").pbshook("why", waiting).require())
                .contains("it needs 1, and 0.5 are left");
        assertThat(running("bob")).isEmpty();

        allocation("adjust climate +10");
        awaitRunning("alice", 2);
        awaitRunning("bob", 2);
        pbs.run("root", "qdel", "-W", "force", running).require();
        Await.until(() -> assertThat(entries(History.Kind.CHARGE))
                .singleElement()
                .satisfies(entry -> assertThat(entry.change().amount()).isNegative()));
        awaitReserved("climate", 3);
        assertThat(pbs.pbshook("report", "--by", "project").require()).containsPattern("climate +11.5 +0.0");
        assertThat(allocation("refund " + running)).contains("has 8.5 cpu-hours available");

        disable("allocations");
        assertThat(project("climate").reserved()).isZero();
    }

    @Test
    void aFormerMembersJobDoesNotStart() throws Exception {
        scheduler.addVnodes(List.of("node1"), 4, _ -> "4gb");
        enable("allocations", "");
        allocation("grant climate 10 --members alice,bob");
        String job = submit("bob", "-P climate -l walltime=01:00:00");
        allocation("members climate --remove bob");

        scheduler.cycle();

        assertThat(pbs.job(job)).containsEntry("job_state", "W");
        assertThat(new LiveUser(pbs, "bob").pbshook("why", job).require())
                .contains("refused to start it: bob is not a member of project climate");
        try (AllocationStore store = AllocationStore.open(store())) {
            assertThat(store.reservations().deferredThatFit(LocalDate.now())).isEmpty();
        }
    }

    @Test
    void anEndThatNoHookGotIsChargedFromTheAccountingLog() throws Exception {
        scheduler.addVnodes(List.of("node1"), 4, _ -> "4gb");
        enable("allocations", "");
        allocation("grant climate 10");
        daemon.drop("earlier.py", "# hook: event=jobobit order=1\nimport pbs\npbs.event().reject('no')\n");
        List<String> before = accountingLines();
        submit("alice", "-P climate -l ncpus=2,walltime=01:00:00", 3);
        scheduler.cycle();
        awaitReserved("climate", 0);
        assertThat(entries(History.Kind.CHARGE))
                .extracting(History.Entry::author)
                .containsExactly("periodic check");
        assertThat(project("climate").spent(LocalDate.now()))
                .isPositive()
                .isEqualTo(1000 * loggedUse(before.size()).get("climate"));
    }

    @Test
    void auditModeRefusesAndChargesNothing() throws Exception {
        allocation("grant climate 1");
        daemon.drop(
                "allocations.py",
                Files.readString(Path.of(System.getProperty("pbshook.samples"), "allocations.py"))
                        .replace("order=950", "order=950 mode=audit")
                        .replace("pbshook.config()", "{}"));
        submit("alice", "-P climate -l walltime=00:40:00");
        submit("alice", "-P climate -l walltime=00:40:00");
        Await.until(() -> assertThat(pbs.pbshook("log", "--hook", "allocations").require())
                .contains("has 0.3333 available"));
        assertThat(project("climate").reserved()).isZero();
    }

    /** {@code -Dpbshook.jobs=5000} gives the full size. */
    @Test
    void balancesAgreeWithTheAccountingLogAfterRerunsDeletionsAndKills() throws Exception {
        int jobs = Integer.getInteger("pbshook.jobs", 600);
        scheduler.addVnodes(List.of("node1", "node2", "node3", "node4"), 30, _ -> "64gb");
        enable("allocations", "queue_rates: {appB: 2}");
        Map<String, Long> granted = Map.of("large", 1000L * jobs, "medium", 1000L * jobs, "small", jobs / 10L);
        for (var grant : granted.entrySet()) {
            allocation("grant %s %.6f".formatted(grant.getKey(), grant.getValue() / 3600.0));
        }
        int earlierLines = accountingLines().size();
        pbs.qmgr("set server scheduling = true");

        AtomicInteger accepted = new AtomicInteger();
        try (ExecutorService users = Executors.newFixedThreadPool(3)) {
            List<Future<Void>> submitters = Stream.of("alice", "bob", "carol")
                    .map(user -> users.submit(() -> work(user, accepted, jobs)))
                    .toList();
            for (int kill = 1; kill <= 3; kill++) {
                while (accepted.get() < kill * jobs / 4 && submitters.stream().noneMatch(Future::isDone)) {
                    Thread.sleep(100);
                }
                daemon.kill();
                daemon.start();
            }
            for (Future<Void> submitter : submitters) {
                submitter.get();
            }
        }
        awaitEndOfWork();

        Map<String, Long> used = loggedUse(earlierLines);
        for (String name : granted.keySet()) {
            awaitReserved(name, 0);
            Await.until(() ->
                    assertThat(project(name).spent(LocalDate.now())).as(name).isEqualTo(1000 * used.get(name)));
        }
        assertThat(used.get("small"))
                .isLessThanOrEqualTo(granted.get("small") + used.getOrDefault("overrun of small", 0L));
        assertThat(used.get("requeues")).isPositive();
        assertThat(entries(History.Kind.CHARGE))
                .noneMatch(entry -> entry.author().equals("periodic check"));
        System.out.printf(
                "%d jobs, %d runs; cpu-seconds: %s%n",
                accepted.get(), entries(History.Kind.CHARGE).size(), used);
    }

    /** Requests fail while the daemon is down, and when the small project has run out. */
    private Void work(String user, AtomicInteger accepted, int jobs) throws Exception {
        Random random = new Random(user.hashCode());
        while (accepted.get() < jobs) {
            String options = "qsub -f -P %s -q %s -l ncpus=%d,walltime=%d %s-o /dev/null -e /dev/null -- /bin/sleep %d"
                    .formatted(
                            List.of("large", "medium", "small").get(random.nextInt(3)),
                            random.nextInt(4) == 0 ? "appB" : "appA",
                            1 + random.nextInt(2),
                            8 + random.nextInt(5),
                            random.nextInt(20) == 0 ? "-J 1-4 " : "",
                            1 + random.nextInt(3));
            LiveServer.Result result = pbs.run(user, options.split(" "));
            if (result.status() != 0) {
                Thread.sleep(50);
                continue;
            }
            accepted.incrementAndGet();
            switch (random.nextInt(25)) {
                case 0, 1, 2, 3 ->
                    pbs.run(user, "qdel", result.output().replace("[]", random.nextBoolean() ? "[2-3]" : "[]"));
                case 4 -> pbs.run(user, "qalter", "-l", "walltime=15", result.output());
                case 5 -> pbs.run(user, "qmove", "appB", result.output());
                case 6 ->
                    disturbRunningJob(
                            user,
                            List.of("qrerun", "qrerun", "qrerun -W force", "qdel", "qdel -W force")
                                    .get(random.nextInt(5)));
                default -> {
                    // The job is left alone.
                }
            }
        }
        return null;
    }

    private void disturbRunningJob(String user, String command) throws Exception {
        for (String job : pbs.run("root", "qselect", "-T", "-s", "R", "-u", user)
                .output()
                .lines()
                .limit(1)
                .toList()) {
            pbs.run("root", (command + " " + job).split(" "));
        }
    }

    /** The small project's last jobs wait for hours that never come, and PBS holds a job that has failed too often. */
    private void awaitEndOfWork() throws Exception {
        long fewest = Long.MAX_VALUE;
        while (fewest > 0) {
            long before = fewest;
            Await.until(() -> assertThat(unfinishedOfLargerProjects()).isLessThan(before));
            fewest = unfinishedOfLargerProjects();
            Thread.sleep(1000);
        }
        for (PbsObject job : jobs()) {
            pbs.run("root", "qdel", job.name());
        }
        Await.until(() -> assertThat(jobs()).isEmpty());
    }

    private long unfinishedOfLargerProjects() {
        return cluster.unfinishedJobs(List.of("project", "job_state")).stream()
                .filter(job -> !job.get("project").orElseThrow().equals("small"))
                .count();
    }

    private List<String> accountingLines() throws IOException {
        List<String> lines = new ArrayList<>();
        for (Path log : new DailyLogs(pbs.conf.home().resolve("server_priv/accounting"))
                .byDay()
                .values()) {
            lines.addAll(Files.readAllLines(log, ISO_8859_1));
        }
        return lines;
    }

    /** Each project's cpu-seconds, summed without any of pbshook's code. */
    private Map<String, Long> loggedUse(int earlierLines) throws IOException {
        Map<String, Long> sums = new TreeMap<>();
        for (String line : accountingLines().stream().skip(earlierLines).toList()) {
            String[] parts = line.split(";", 4);
            Map<String, String> fields = new HashMap<>();
            Pattern.compile("(\\S+?)=(\\S*)")
                    .matcher(parts[3])
                    .results()
                    .forEach(field -> fields.put(field.group(1), field.group(2)));
            if (parts[1].matches("[ER]")
                    && !parts[2].contains("[]")
                    && !fields.getOrDefault("start", "0").equals("0")) {
                long limit = seconds(fields.get("Resource_List.walltime"));
                long seconds = fields.containsKey("resources_used.walltime")
                        ? seconds(fields.get("resources_used.walltime"))
                        : Math.min(limit, Long.parseLong(fields.get("end")) - Long.parseLong(fields.get("start")));
                long rate = Long.parseLong(fields.get("Resource_List.ncpus"))
                        * (fields.get("queue").equals("appB") ? 2 : 1);
                sums.merge(fields.get("project"), rate * seconds, Long::sum);
                sums.merge("overrun of " + fields.get("project"), rate * Math.max(0, seconds - limit), Long::sum);
                sums.merge("requeues", parts[1].equals("R") ? 1L : 0L, Long::sum);
            }
        }
        return sums;
    }

    private static long seconds(String walltime) {
        return LocalTime.parse(walltime).toSecondOfDay();
    }
}
