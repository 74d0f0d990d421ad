package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.pbshook.format.Json;
import org.pbshook.model.ObjectKind;
import org.pbshook.protocol.DaemonStatus;

/**
 * The cache's answers are the server's. Set {@code -Dseed}, {@code -Dseeds} and {@code -Dsteps} for other, more or
 * longer walks.
 */
class ClusterCacheLiveTest extends LiveTest {
    private static final int RESTART_EVERY = 100;
    private static final String REFUSER = """
            # hook: event=runjob
            import pbs
            if str(pbs.event().job.Job_Name) == "refuse":
                pbs.event().reject("not now")
            """;

    private final Random random = new Random();

    @Test
    void aQuotaOf100AdmitsExactly100Of200() throws Exception {
        daemon.drop("quota.py", """
                # hook: event=queuejob
                import pbs
                e = pbs.event()
                if sum(job.euser == e.requestor for job in pbs.server().jobs()) >= 100:
                    e.reject("over quota")
                """);
        // One request each. A job with a script takes three, and is hidden from native hooks too until the last.
        Callable<String> submit =
                () -> pbs.run("alice", "qsub", "--", "/bin/true").output();
        List<String> answers;
        try (ExecutorService clients = Executors.newFixedThreadPool(6)) {
            answers = clients
                    .invokeAll(IntStream.range(0, 200).mapToObj(_ -> submit).toList())
                    .stream()
                    .map(Future::resultNow)
                    .toList();
        }
        assertThat(answers).filteredOn("qsub: over quota"::equals).hasSize(100);
        assertThat(pbs.run("root", "qselect").output().lines()).hasSize(100);
    }

    static LongStream seeds() {
        return LongStream.iterate(Long.getLong("seed", 1), seed -> seed + 1).limit(Long.getLong("seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aHostedHookSeesWhatANativeOneSeesAfterRandomChanges(long seed) throws Exception {
        random.setSeed(seed);
        Path hosted = directory.resolve("hosted.txt");
        Path plan = directory.resolve("plan.txt");
        Path seen = directory.resolve("native.txt");
        daemon.drop("witness.py", "# hook: event=queuejob,runjob\n" + recorderScript(hosted, plan, "False"));
        daemon.drop("refuser.py", REFUSER);
        // Both run in one request, between which nothing can change.
        Path script = Files.writeString(directory.resolve("witness.py"), recorderScript(seen, plan, "True"));
        pbs.addNativeHook("witness", "event=\"queuejob,runjob\",order=1000", script);
        pbs.qmgr("set node %s resources_available.ncpus = 4".formatted(pbs.name));
        // The scheduler finds no room for this job, so only the witnesses' qrun raises its runjob event.
        String lookJob = pbs.qsub("bob", "-N", "later", "-l", "ncpus=64");
        pbs.run("root", "qalter", "-N", "look", lookJob).require();
        RandomChanges changes = new RandomChanges(pbs, random);
        try {
            List<String> done = new ArrayList<>();
            for (int step = 1; step <= Integer.getInteger("steps", 150); step++) {
                // A small site is loaded again whenever the counts disagree, which would hide a fault but for this.
                long repairs = daemon.status().cacheRepairs();
                List<String> latest = new ArrayList<>();
                for (int i = random.nextInt(3); i >= 0; i--) {
                    latest.add(changes.make());
                }
                if (step % RESTART_EVERY == 0) {
                    pbs.restart();
                    latest.add("restart");
                }
                done.addAll(latest);
                Files.deleteIfExists(hosted);

                Files.writeString(plan, random.nextInt(1 << 30) + "\n" + changes.namesToLookUp());
                assertThat(look(lookJob)).contains("seen");

                String after =
                        "step %d, after %s".formatted(step, done.subList(Math.max(0, done.size() - 8), done.size()));
                List<String> ours = Files.readAllLines(hosted);
                List<String> theirs = Files.readAllLines(seen);
                assertThat(only(ours, theirs)).as(after).isEqualTo(only(theirs, ours));
                assertThat(ours).as(after).isEqualTo(theirs);
                DaemonStatus status = daemon.status();
                assertThat(status.problems()).as(after).isEmpty();
                if (!latest.contains(RandomChanges.TRUNCATE)) {
                    assertThat(status.cacheRepairs())
                            .as(
                                    "%s%n%s",
                                    after,
                                    daemon.log()
                                            .lines()
                                            .filter(line -> line.contains("repaired"))
                                            .toList())
                            .isEqualTo(repairs);
                }
            }
        } finally {
            pbs.qmgrAll("set server scheduling = false, job_history_enable = true\ndelete hook witness\n");
            pbs.deleteJobs();
            pbs.qmgrAll("""
                    set node %1$s state = free
                    unset node %1$s comment
                    delete node extra
                    delete queue extra
                    unset server comment,resources_default.walltime,default_chunk.mem
                    unset queue workq Priority,resources_max.walltime
                    set node %1$s resources_available.ncpus = %2$d
                    """.formatted(pbs.name, Runtime.getRuntime().availableProcessors()));
        }
    }

    private static String recorderScript(Path output, Path plan, String refuse) throws Exception {
        Map<String, Object> attributes = new TreeMap<>();
        for (ObjectKind kind : ObjectKind.values()) {
            attributes.put(kind.toString(), kind.attributes().keySet());
        }
        return Files.readString(Path.of("src/test/resources/live/witness.py"))
                + "witness('%s', '%s', %s, %s)\n"
                        .formatted(output, plan, Json.MAPPER.writeValueAsString(attributes), refuse);
    }

    /** Raises a queuejob or a runjob event, which the native witness refuses. */
    private String look(String job) throws Exception {
        return random.nextInt(3) > 0
                ? pbs.run("bob", "qsub", "-N", "look").output()
                : pbs.run("root", "qrun", "-H", "(" + pbs.name + ":ncpus=1)", job)
                        .output();
    }

    /** The lines that only the first list has. */
    private static List<String> only(List<String> lines, List<String> others) {
        Set<String> known = Set.copyOf(others);
        return lines.stream()
                .filter(line -> !known.contains(line))
                .distinct()
                .limit(20)
                .toList();
    }
}
