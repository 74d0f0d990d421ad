package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.pbshook.functions.policy.LivePolicies.nodes;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.model.PbsObject;
import org.pbshook.shares.JobAttributes;
import org.pbshook.testing.Await;

/** The compatible policies together, under a seeded mix of work that goes on across the start of prime time. */
class AllPoliciesLiveTest extends EnabledPolicies {
    private static final List<String> USERS = List.of("alice", "bob", "carol");
    private static final Set<String> BORROWED = Set.of("node3", "node4");
    private static final long CAP = 180;

    /** Runs after the policies, and notes each start with what its user's running jobs then have ahead of them. */
    private static final String OBSERVER = """
            # hook: event=runjob order=9999
            import time, pbs
            job, now = pbs.event().job, int(time.time())
            def ahead(other, elapsed):
                return other.Resource_List["ncpus"] * max(0, int(other.Resource_List["walltime"]) - elapsed)
            total = ahead(job, 0) + sum(  # A job has no stime until its MoM has started it.
                ahead(other, now - (other.stime or now)) for other in pbs.server().jobs()
                if other.job_state == pbs.JOB_STATE_RUNNING and other.euser == job.euser and other.id != job.id)
            with open("%s", "a") as file:
                print(job.id, job.euser, job.queue, job.exec_vnode.chunks[0].vnode_name, job.Resource_List["ncpus"],
                      now + int(job.Resource_List["walltime"]), total, file=file)
            """;

    private final Random random = new Random(13);
    private long alterations;

    private record Start(String id, String user, String queue, String vnode, long ncpus, long end, long outstanding) {
        static Start parse(String line) {
            String[] words = line.split(" ");
            return new Start(
                    words[0],
                    words[1],
                    words[2],
                    words[3],
                    Long.parseLong(words[4]),
                    Long.parseLong(words[5]),
                    Long.parseLong(words[6]));
        }
    }

    @Test
    void theyKeepTheirPromisesTogether() throws Exception {
        scheduler.addVnodes(nodes(1, 5), 2, node -> BORROWED.contains(node) ? "4gb" : "16gb");
        primeTimeFrom(ZonedDateTime.now().plusHours(1));
        scheduler.append("resource_group", "physics 100 root 10");
        enable("max_outstanding", "cpu_hours: 0.05");
        enable("guaranteed_share", "share: equal");
        enable("prime_qlist", """
                tags: {appA: {always: 'node[1-2]', non_prime: 'node[3-4]'}, appB: {always: node5, prime: 'node[3-4]'}}
                margin: 3
                """);
        for (String policy : List.of(
                "allocations",
                "memory_tiers",
                "charge_in_full",
                "share_within_account",
                "require_walltime",
                "require_project",
                "fill_mpiprocs",
                "limit_queued",
                "limit_rate",
                "log_efficiency")) {
            enable(policy, "");
        }
        pbs.pbshook("allocation", "grant", "p", "1000").require();
        // Each run then costs its cpus, however long it lasts.
        scheduler.append("sched_config", "fairshare_usage_res: ncpus");
        Path seen = directory.resolve("starts");
        daemon.drop("observer.py", OBSERVER.formatted(seen));
        pbs.qmgr("set server scheduling = true");
        Map<String, Double> usageBefore = usage();
        ZonedDateTime prime = ZonedDateTime.now().plusSeconds(120).truncatedTo(ChronoUnit.MINUTES);
        primeTimeFrom(prime);

        submit("alice", "-q appA -A physics -P p -l walltime=20 -J 1-9", 12);
        while (ZonedDateTime.now().isBefore(prime.plusSeconds(10))) {
            act();
            Thread.sleep(700);
            awaitWorkIfIdle();
        }
        Await.until(() -> assertThat(jobs()).isEmpty());

        List<Start> starts = Files.readAllLines(seen).stream().map(Start::parse).toList();
        assertThat(starts).allSatisfy(start -> assertThat(start.outstanding()).isLessThanOrEqualTo(CAP));
        assertThat(starts)
                .filteredOn(start -> start.queue().equals("appA") && BORROWED.contains(start.vnode()))
                .isNotEmpty()
                .allSatisfy(start -> assertThat(start.end()).isLessThanOrEqualTo(prime.toEpochSecond()));
        List<String> steps = schedulerLog()
                .lines()
                .filter(line -> line.matches(".*;(?:Job preempted|Job run|Failed to run|Leaving Scheduling).*"))
                .toList();
        assertThat(steps).anyMatch(line -> line.contains("Job preempted"));
        for (int i = 1; i < steps.size(); i++) {
            if (steps.get(i - 1).contains("Job preempted")) {
                assertThat(steps.get(i)).as("after %s", steps.get(i - 1)).containsAnyOf("Job preempted", "Job run");
            }
        }
        // A cycle does not see a qalter that comes during it, so the hooks may have to refuse what it then starts.
        assertThat(daemon.status().hooks()).allSatisfy(hook -> {
            boolean checksStarts = hook.events().contains("runjob");
            assertThat(hook.failed()).as(hook.toString()).isZero();
            assertThat(hook.rejected()).as(hook.toString()).isLessThanOrEqualTo(checksStarts ? alterations : 0);
        });
        Map<String, Long> cpus = cpusStarted(starts);
        Await.until(() -> {
            Map<String, Double> usage = usage();
            cpus.forEach((user, used) ->
                    assertThat(usage.get(user) - usageBefore.get(user)).as(user).isEqualTo((double) used));
        });
        Await.until(() -> assertThat(
                        pbs.pbshook("allocation", "list", "p", "--json").require())
                .contains("\"reserved\":0.0,")
                .doesNotContain("\"spent\":0.0,"));
        System.out.printf(
                "%d starts, %d preemptions, at most %d of %d cpu-seconds outstanding%n",
                starts.size(),
                steps.stream().filter(line -> line.contains("Job preempted")).count(),
                starts.stream().mapToLong(Start::outstanding).max().orElseThrow(),
                CAP);
    }

    /** A job may start or end before a command reaches it, so the command's failure means nothing. */
    private void act() throws Exception {
        String user = pick(USERS);
        int walltime = pick(List.of(20, 30, 45, 90));
        int choice = random.nextInt(10);
        List<PbsObject> waiting = jobs().stream()
                .filter(job -> JobAttributes.isAlterable(job)
                        && job.get("euser").orElseThrow().equals(user))
                .toList();
        List<PbsObject> running = running(user);
        if (choice == 0 && !running.isEmpty()) {
            pbs.run("root", "qrerun", pick(running).name());
        } else if (choice <= 2 && !waiting.isEmpty()) {
            alterations++;
            pbs.run(user, "qalter", "-l", "walltime=" + walltime, pick(waiting).name());
        } else if (waiting.size() < 2) {
            submit(
                    user,
                    "-q %s -A physics -P p -l walltime=%d %s %s"
                            .formatted(
                                    pick(List.of("appA", "appA", "appB")),
                                    walltime,
                                    pick(List.of("-l ncpus=1", "-l select=1:ncpus=1", "-l select=1:ncpus=2")),
                                    pick(List.of("-r y", "-r n", "-J 1-4"))),
                    2 + random.nextInt(7));
        }
    }

    /** Every job of the mix can run, so one must start without anybody's help. */
    private void awaitWorkIfIdle() throws Exception {
        Await.until(() -> {
            List<String> states = jobs().stream().map(JobAttributes::state).toList();
            assertThat(states.isEmpty() || states.contains("R") || states.contains("E"))
                    .as("work among %s", states)
                    .isTrue();
        });
    }

    /** By the accounting log, since a job that is preempted before its MoM has started it has not run. */
    private Map<String, Long> cpusStarted(List<Start> starts) throws Exception {
        Map<String, Start> byId =
                starts.stream().collect(Collectors.toMap(Start::id, start -> start, (_, last) -> last));
        Path log = pbs.conf
                .home()
                .resolve("server_priv/accounting")
                .resolve(pbs.logFile().getFileName());
        return Files.readAllLines(log, StandardCharsets.ISO_8859_1).stream()
                .map(line -> line.split(";"))
                .filter(fields -> fields.length > 2 && fields[1].equals("S") && byId.containsKey(fields[2]))
                .map(fields -> byId.get(fields[2]))
                .collect(Collectors.groupingBy(Start::user, Collectors.summingLong(Start::ncpus)));
    }

    private Map<String, Double> usage() throws Exception {
        pbs.pbshook("fs", "--sync").require();
        var usage = new SchedPriv(scheduler.file("")).read();
        return USERS.stream()
                .collect(Collectors.toMap(
                        user -> user, user -> usage.findOrNew("physics:" + user).usage()));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
