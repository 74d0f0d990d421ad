package org.pbshook.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.dispatch.Decision;
import org.pbshook.dispatch.LocalHooks;
import org.pbshook.hooks.Header;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Verdict;
import org.pbshook.posix.NameService;
import org.pbshook.sandbox.Answer;
import org.pbshook.sandbox.Sandbox;
import org.pbshook.sandbox.site.Site;

/** Each sample alone, with its configuration file, on the built-in site. */
class SampleHooksTest {
    private static final Path SAMPLES = Path.of(System.getProperty("pbshook.samples"));
    private static final ZonedDateTime MONDAY_NOON =
            LocalDateTime.parse("2027-01-04T12:00").atZone(ZoneId.systemDefault());

    @TempDir
    static Path directory;

    private static LocalHooks hooks;
    private Sandbox sandbox;

    @BeforeAll
    static void start() throws IOException {
        hooks = LocalHooks.open(directory);
    }

    @AfterAll
    static void stop() {
        hooks.close();
    }

    @BeforeEach
    void clear() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        sandbox = new Sandbox(Site.builtIn(), hooks);
        sandbox.setTime(MONDAY_NOON);
    }

    private void use(String... files) throws IOException {
        for (String file : files) {
            Files.copy(SAMPLES.resolve(file), directory.resolve(file));
        }
        hooks.reload();
        assertThat(hooks.problems()).isEmpty();
    }

    private void write(String file, String content) throws IOException {
        Files.writeString(directory.resolve(file), content);
        use();
    }

    private Answer accepted(String user, String command) {
        Answer answer = sandbox.run(sandbox.user(user), command);
        assertThat(answer.accepted()).as("%s: %s", command, answer.decisions()).isTrue();
        assertThat(answer.decisions().stream().flatMap(decision -> decision.steps().stream()))
                .allMatch(step -> step.outcome().verdict() instanceof Verdict.Accepted);
        return answer;
    }

    private String chunks(String command) {
        return accepted("alice", command).status().get("schedselect");
    }

    private String refusal(String user, String command) {
        return sandbox.run(sandbox.user(user), command).message();
    }

    private String tags(String vnode) {
        return sandbox.cluster()
                .find(ObjectKind.VNODE, vnode)
                .orElseThrow()
                .attributes()
                .get("resources_available.qlist");
    }

    @Test
    void memoryTiersNeedsNoConfiguration() throws IOException {
        use("memory_tiers.py");
        assertThat(chunks("qsub -l select=2:ncpus=4")).isEqualTo("2:ncpus=4:mem=16gb");
        assertThat(chunks("qalter -l walltime=10 JOB")).isEqualTo("2:ncpus=4:mem=16gb");
        assertThat(chunks("qalter -l select=1:ncpus=32 JOB")).isEqualTo("1:ncpus=32:mem=256gb");
        assertThat(chunks("qsub -l ncpus=4 -l mem=4gb")).isEqualTo("1:mem=4gb:ncpus=4");
        assertThat(chunks("qalter -l ncpus=2 JOB")).isEqualTo("1:mem=4gb:ncpus=2");
        assertThat(chunks("qsub -I -q gpu")).contains("mem=8gb", "ngpus=1", "qlist=gpu");
        assertThat(chunks("qsub -l nodes=2:ppn=4")).isEqualTo("2:ncpus=4:mem=16777216KB:mpiprocs=4");
        assertThat(refusal("alice", "qsub -l select=1:ncpus=1:mem=30")).contains("the unit is missing");
        assertThat(refusal("alice", "qsub -l mem=30")).contains("the unit is missing");
        assertThat(refusal("alice", "qalter -l mem=30 JOB")).contains("the unit is missing");
    }

    @Test
    void primeQlistFollowsTheCalendarAndThenRests() throws IOException {
        use("prime_qlist.py", "prime_qlist.yaml");
        accepted("root", "periodic");
        assertThat(List.of(tags("node1"), tags("node16"))).containsExactly("workq,np_queue,appA", "workq,p_queue,appB");
        sandbox.setTime(MONDAY_NOON.plusMinutes(330));
        Decision change = accepted("root", "periodic").decisions().getFirst();
        assertThat(change.changes()).hasSize(6);
        assertThat(change.restartCycle()).isTrue();
        assertThat(tags("node16")).isEqualTo("workq,p_queue,appA");
        Decision rest = accepted("root", "periodic").decisions().getFirst();
        assertThat(rest.changes()).isEmpty();
        assertThat(rest.restartCycle()).isFalse();
        write("prime_qlist.yaml", "tags: {appA: {non_prime: node16}}\nfinish_before_prime: true");
        accepted("alice", "qsub -l select=1:qlist=appA -l walltime=13:00:00");
        assertThat(refusal("root", "qrun -H node16 JOB")).contains("node16 is borrowed until prime time (Tue 06:00)");
        accepted("alice", "qsub -J 1-2 -l select=1:qlist=appA -l walltime=13:00:00");
        accepted("root", "qrun -H node16 JOB[1]");
    }

    @Test
    void anAuditedPolicyChangesNothing() throws IOException {
        use("prime_qlist.py", "prime_qlist.yaml");
        write("prime_qlist.py", "# hook: mode=audit\n" + Files.readString(SAMPLES.resolve("prime_qlist.py")));
        assertThat(accepted("root", "periodic")
                        .decisions()
                        .getFirst()
                        .steps()
                        .getFirst()
                        .outcome()
                        .changes())
                .hasSize(16);
        assertThat(tags("node1")).isEqualTo("workq,np_queue");
    }

    @Test
    void guaranteedShareSetsTheSoftLimitsOnce() throws IOException {
        use("guaranteed_share.py", "guaranteed_share.yaml");
        assertThat(accepted("root", "periodic").log()).hasSize(2);
        assertThat(sandbox.cluster().find(ObjectKind.SERVER, "").orElseThrow().entries("max_run_res_soft"))
                .isEqualTo(Map.of("ncpus", "[u:PBS_GENERIC=32]", "mem", "[u:PBS_GENERIC=32gb]"));
        assertThat(accepted("root", "periodic").log()).isEmpty();
    }

    @Test
    void maxOutstandingHoldsBackAJobButNeverGuards() throws Exception {
        use("max_outstanding.py", "max_outstanding.yaml");
        accepted("alice", "qsub -l ncpus=10,walltime=60:00:00");
        accepted("root", "qrun JOB");
        accepted("alice", "qsub -l walltime=60:00:00");
        assertThat(refusal("root", "qrun JOB")).contains("600 of 600 cpu-hours");
        sandbox.setTime(MONDAY_NOON.plusHours(6));
        accepted("root", "qrun JOB");
        Path script = SAMPLES.resolve("max_outstanding.py");
        assertThat(Header.parse(script, Files.readString(script)).guards()).isFalse();
    }

    @Test
    void maxOutstandingLimitsAnArrayBeforehand() throws IOException {
        use("max_outstanding.py", "max_outstanding.yaml");
        String limit = "max_run_subjobs";
        assertThat(accepted("alice", "qsub -J 1-99%5 -l walltime=60:00:00").status())
                .containsEntry(limit, "5");
        assertThat(accepted("alice", "qsub -J 1-999 -l select=2:ncpus=3").status())
                .containsEntry(limit, "100");
        assertThat(accepted("alice", "qalter -l walltime=10:00:00 JOB").status())
                .containsEntry(limit, "10");
        assertThat(accepted("alice", "qalter -W max_run_subjobs=50 JOB").status())
                .containsEntry(limit, "10");
        assertThat(refusal("alice", "qsub -J 1-2 -l walltime=601:00:00")).contains("ask for less");
        assertThat(accepted("alice", "qsub").status()).doesNotContainKey(limit);
    }

    @Test
    void requireWalltime() throws IOException {
        use("require_walltime.py");
        assertThat(refusal("alice", "qsub -I -q gpu")).contains("Give a walltime");
        accepted("alice", "qsub -l min_walltime=10:00");
        accepted("alice", "qsub -l walltime=10:00");
        accepted("alice", "qalter -N other JOB");
        assertThat(refusal("alice", "qalter -l walltime=0 JOB")).contains("Give a walltime");
    }

    @Test
    void requireProject() throws IOException {
        use("require_project.py");
        assertThat(refusal("alice", "qsub")).contains("Name a project");
        accepted("alice", "qsub -P wings");
        accepted("alice", "qalter -N other JOB");
        assertThat(refusal("alice", "qalter -P _pbs_project_default JOB")).contains("Name a project");
        assertThat(refusal("alice", "qalter -P '' JOB")).contains("Name a project");
    }

    @Test
    void routeBySize() throws IOException {
        use("route_by_size.js", "route_by_size.yaml");
        assertThat(accepted("alice", "qsub -l nodes=5:ppn=16").status()).containsEntry("queue", "large");
        assertThat(accepted("alice", "qsub -q gpu").status()).containsEntry("queue", "gpu");
        assertThat(accepted("alice", "qsub -l select=4:ncpus=16").status()).containsEntry("queue", "workq");
        accepted("alice", "qalter -l select=2:ncpus=16 JOB");
        assertThat(refusal("alice", "qalter -l select=5:ncpus=16 JOB")).contains("80 cpus belongs in large");
        assertThat(refusal("alice", "qmove large JOB")).contains("32 cpus belongs in workq");
        assertThat(refusal("alice", "qsub -q large")).contains("belongs in workq");
    }

    @Test
    void fillMpiprocs() throws IOException {
        use("fill_mpiprocs.js");
        assertThat(chunks("qsub -l select=ncpus=4+2:ncpus=8:ompthreads=8+ncpus=0"))
                .isEqualTo("1:ncpus=4:mpiprocs=4+2:ncpus=8:ompthreads=8+1:ncpus=0");
        assertThat(chunks("qalter -l select=2:ncpus=2 JOB")).isEqualTo("2:ncpus=2:mpiprocs=2");
        assertThat(chunks("qsub -l ncpus=4 -l mem=4gb")).isEqualTo("1:mem=4gb:mpiprocs=4:ncpus=4");
        assertThat(chunks("qsub -l nodes=2:ppn=4")).isEqualTo("2:ncpus=4:mpiprocs=4");
    }

    @Test
    void limitQueued() throws IOException {
        use("limit_queued.py", "limit_queued.yaml");
        write("limit_queued.yaml", "limit: 2\nusers: {bob: 0}");
        accepted("alice", "qsub -h");
        accepted("alice", "qsub");
        assertThat(refusal("alice", "qsub")).contains("2 jobs waiting");
        assertThat(refusal("bob", "qsub")).contains("the limit is 0");
        accepted("root", "qrun JOB");
        accepted("alice", "qsub");
    }

    @Test
    void restrictQueue() throws IOException {
        use("restrict_queue.py", "restrict_queue.yaml");
        assertThat(refusal("nobody", "qsub -I -q gpu@head")).contains("for members of gpu-users");
        accepted("nobody", "qsub -l select=1:ngpus=1");
        assertThat(refusal("nobody", "qmove gpu JOB")).contains("for members of gpu-users");
        NameService names = new NameService();
        String own = names.groupWithId(names.user("nobody").orElseThrow().gid())
                .orElseThrow()
                .name();
        write("restrict_queue.yaml", "queues: {gpu: [" + own + "], workq: [root]}");
        accepted("nobody", "qmove gpu JOB");
        assertThat(refusal("nobody", "qsub")).contains("Queue workq is for members of root");
    }

    @Test
    void bothLanguagesReadTheCalendar() throws IOException {
        write("a.py", """
                # hook: event=queuejob
                import pbs, pbshook
                change = pbshook.next_prime_change()
                pbs.logmsg(pbs.LOG_DEBUG, f"{pbshook.is_prime()} {change:%H:%M} {pbshook.is_prime(change)}")
                """);
        write("b.js", """
                // hook: event=queuejob
                const change = pbshook.next_prime_change();
                console.log(pbshook.is_prime(), `${change.getHours()}:${change.getMinutes()}`, pbshook.is_prime(change));
                """);
        assertThat(accepted("alice", "qsub").log()).containsExactly("True 17:30 False", "true 17:30 false");
    }
}
