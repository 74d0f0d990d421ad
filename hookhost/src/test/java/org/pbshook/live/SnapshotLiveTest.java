package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.pbshook.cli.Console;
import org.pbshook.format.ShellWords;
import org.pbshook.model.EventType;
import org.pbshook.model.Stopwatch;
import org.pbshook.offline.cases.HookTemplate;
import org.pbshook.script.Script;
import org.pbshook.testing.Await;
import org.pbshook.testing.LiveServer;

/** What {@code try} says on a snapshot is what the server then does. */
class SnapshotLiveTest extends LiveTest {
    /** Tells in a refusal all that a hook can see of the cluster. */
    private static final String WITNESS = """
            # hook: event=queuejob order=1
            import pbs, pbshook, time, zlib
            from pbshook import fairshare
            e, s = pbs.event(), pbs.server()
            seen = {
                "jobs": lambda: [(j.id, j.job_state, str(j.queue), str(j.Job_Owner), str(j.Resource_List), str(j.exec_vnode), str(j.depend), j.ctime, "TOKEN" in j.Variable_List) for j in s.jobs()],
                "vnodes": lambda: [(v.name, v.state, str(v.jobs), sorted(str(v.resources_available).split(",")), v.resources_assigned["ncpus"]) for v in s.vnodes()],
                "queues": lambda: [(q.name, q.total_jobs, str(q.state_count), q.enabled, str(q.max_queued), q.resources_assigned["ncpus"]) for q in sorted(s.queues(), key=lambda q: q.name)],
                "resvs": lambda: [(r.resvid, r.reserve_state, r.reserve_start, str(r.Resource_List)) for r in s.resvs()],
                "server": lambda: [s.name, s.total_jobs, str(s.state_count), str(s.default_queue), pbshook.is_prime(), fairshare.usage("alice"), time.timezone],
            }.get(str(e.job.Job_Name))
            if seen:
                e.reject(f"{zlib.crc32(str(seen()).encode())} {seen()}"[:900])
            """;

    private static final String COMPARED =
            "Resource_List.*|queue|job_state|schedselect|Hold_Types|project|Job_Name|euser|depend";

    private final Path snapshot = directory.resolve("site.snapshot");

    @AfterEach
    void lift() throws Exception {
        pbs.qmgrAll("unset queue workq max_queued\nunset server max_queued_res\n");
    }

    @Test
    void tryAnswersAsTheServerDoes() throws Exception {
        Path samples = Path.of(System.getProperty("pbshook.samples"));
        pbs.qmgr("set queue workq max_queued = \"[u:PBS_GENERIC=12],[u:carol=1]\"");
        pbs.qmgr("set server max_queued_res.ncpus = \"[u:bob=20]\"");
        String running = runJob("/bin/sleep", "3000");
        String held =
                pbs.qsub("alice", "-h", "-v", "TOKEN=hunter2", "-l", "select=2:ncpus=2", "--", "/bin/echo", "hunter2");
        String jobWide = pbs.qsub("bob", "-l", "ncpus=2,mem=1gb");
        String nodes = pbs.qsub("bob", "-l", "nodes=2:ppn=2");
        String array = pbs.qsub("alice", "-J", "1-4", "-o", "/dev/null", "-e", "/dev/null", "--", "/bin/sleep", "3000");
        pbs.run("root", "qrun", "-H", "(" + pbs.name + ":ncpus=1)", array.replace("[]", "[2]"))
                .require();
        String dependent = pbs.qsub("carol", "-W", "depend=afterok:" + running);
        String start = DateTimeFormatter.ofPattern("MMddHHmm")
                .format(LocalDateTime.now().plusHours(2));
        pbs.run("bob", "pbs_rsub", "-R", start, "-D", "600", "-l", "select=1:ncpus=1")
                .require();
        Await.until(() -> assertThat(pbs.job(running)).containsEntry("substate", "42"));
        daemon.drop("witness.py", WITNESS);
        daemon.drop("memory_tiers.py", Files.readString(samples.resolve("memory_tiers.py")));
        Files.writeString(directory.resolve("hooks/limit_queued.yaml"), "limit: 5");
        daemon.drop("limit_queued.py", Files.readString(samples.resolve("limit_queued.py")));

        SoftAssertions softly = new SoftAssertions();
        for (String line : List.of(
                "alice qsub -N jobs",
                "alice qsub -N vnodes",
                "alice qsub -N queues",
                "alice qsub -N resvs",
                "alice qsub -N server",
                "alice qsub -l select=2:ncpus=4",
                "alice qsub -q router -l ncpus=16",
                "alice qsub -q gpu -W depend=afterany:" + held,
                "alice qsub",
                "carol qsub",
                "carol qsub -q p_queue",
                "bob qsub -q p_queue -l ncpus=15",
                "bob qsub -q p_queue -l ncpus=14",
                "bob qalter -l ncpus=1 " + jobWide,
                "bob qalter -l walltime=20:00 " + nodes,
                "bob qmove np_queue " + jobWide,
                "alice qalter -l select=1:ncpus=8 " + held,
                "alice qmove np_queue " + held,
                "alice qrls " + held,
                "alice qalter -l select=2 " + running,
                "alice qalter -l walltime=30:00 " + running,
                "alice qalter -N other " + array,
                "bob qalter -N mine " + held,
                "carol qalter -N other " + dependent)) {
            compare(softly, line);
        }
        softly.assertAll();
        assertThat(Files.readString(snapshot)).contains("TOKEN").doesNotContain("hunter2");
        assertThat(Files.getPosixFilePermissions(snapshot)).hasSize(2);
    }

    @Test
    void theServersOwnEventsPassAsCases() throws Exception {
        Stopwatch sinceStart = Stopwatch.start();
        for (EventType event : List.of(
                EventType.QUEUEJOB,
                EventType.POSTQUEUEJOB,
                EventType.MODIFYJOB,
                EventType.MOVEJOB,
                EventType.RUNJOB,
                EventType.JOBOBIT,
                EventType.RESVSUB,
                EventType.MANAGEMENT)) {
            Files.writeString(
                    directory.resolve("hooks/" + event + ".py"),
                    HookTemplate.of("", event, Script.Language.PYTHON).script().replace(" mode=audit", ""));
        }
        daemon.drop("last.py", "# hook: event=queuejob\n");
        String job = pbs.qsub("alice", "-V", "-v", "A='x,y'", "-l", "scratch=1gb");
        assertThat(pbs.run("alice", "qalter", "-l", "walltime=49:00:00", job).output())
                .contains("At most 48");
        pbs.run("alice", "qmove", "p_queue", job).require();
        assertThat(pbs.run("bob", "pbs_rsub", "-R", "2359", "-D", "60").output())
                .contains("Name the reservation");
        pbs.qmgr("set queue workq max_queued = \"[u:bob=1]\"");
        runJob("/bin/false");
        Path cases = directory.resolve("hooks/past.cases");
        Await.until(() -> {
            Files.writeString(
                    cases,
                    Console.of("log --case --since %ds"
                                    .formatted(sinceStart.elapsed().toSeconds()))
                            .out());
            assertThat(cases).content().contains("event jobobit", "event management", "event movejob", "event runjob");
        });
        assertThat(Console.of("snapshot " + snapshot).status()).isZero();
        Console tested = Console.of("test " + cases + " --site " + snapshot);
        assertThat(tested.status()).as(tested.toString()).isZero();
    }

    private void compare(SoftAssertions softly, String line) throws Exception {
        String[] parts = line.split(" ", 2);
        Console saved = Console.of("snapshot " + snapshot);
        assertThat(saved.status()).as(saved.err()).isZero();
        Console tried = Console.of("try --json --hooks %s --site %s --user %s --then '%s'"
                .formatted(directory.resolve("hooks"), snapshot, parts[0], parts[1]));
        assertThat(tried.err()).isEmpty();
        JsonNode foretold = tried.json().getFirst();

        List<String> words = ShellWords.ofShell(parts[1]);
        LiveServer.Result real = pbs.run(parts[0], words.toArray(String[]::new));
        softly.assertThat(foretold.get("message").asText())
                .as(line)
                .isEqualTo(
                        real.status() == 0
                                ? ""
                                : real.output().substring(words.getFirst().length() + 2));
        if (real.status() == 0) {
            Map<String, String> job = new TreeMap<>();
            foretold.get("job")
                    .properties()
                    .forEach(each -> job.put(each.getKey(), each.getValue().asText()));
            Map<String, String> actual =
                    new TreeMap<>(pbs.job(real.output().isEmpty() ? words.getLast() : real.output()));
            List.of(job, actual).forEach(each -> each.keySet().removeIf(key -> !key.matches(COMPARED)));
            softly.assertThat(job).as(line).isEqualTo(actual);
        }
    }
}
