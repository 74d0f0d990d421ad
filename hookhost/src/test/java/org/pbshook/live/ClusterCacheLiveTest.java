package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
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
import org.pbshook.testing.Await;
import org.pbshook.worker.cache.CachedAttributes;

/**
 * The cache's answers are the server's. Set {@code -Dseed}, {@code -Dseeds} and {@code -Dsteps} for other, more or
 * longer walks.
 */
class ClusterCacheLiveTest extends LiveTest {
    private static final int RESTART_EVERY = 100;
    private static final String TRUNCATE = "truncate the log";
    private static final List<String> QUIET = List.of("-o", "/dev/null", "-e", "/dev/null");

    private static final String REFUSER = """
            # hook: event=runjob
            import pbs
            if str(pbs.event().job.Job_Name) == "refuse":
                pbs.event().reject("not now")
            """;

    private final Random random = new Random();
    private final List<String> ids = new ArrayList<>();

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
        Path seen = directory.resolve("native.txt");
        daemon.drop("witness.py", "# hook: event=queuejob\n" + recorderScript(hosted, "False"));
        daemon.drop("refuser.py", REFUSER);
        // Both run in one request, between which nothing can change.
        Path script = Files.writeString(directory.resolve("witness.py"), recorderScript(seen, "True"));
        pbs.addNativeHook("witness", "event=queuejob,order=1000", script);
        pbs.qmgr("set node %s resources_available.ncpus = 4".formatted(pbs.name));
        try {
            List<String> done = new ArrayList<>();
            for (int step = 1; step <= Integer.getInteger("steps", 150); step++) {
                // A small site is loaded again whenever the counts disagree, which would hide a fault but for this.
                long repairs = daemon.status().cacheRepairs();
                List<String> latest = new ArrayList<>();
                for (int i = random.nextInt(3); i >= 0; i--) {
                    latest.add(change());
                }
                if (step % RESTART_EVERY == 0) {
                    pbs.restart();
                    latest.add("restart");
                }
                done.addAll(latest);
                Files.deleteIfExists(hosted);

                assertThat(pbs.run("bob", "qsub", "-N", "look").output()).isEqualTo("qsub: seen");

                String after =
                        "step %d, after %s".formatted(step, done.subList(Math.max(0, done.size() - 8), done.size()));
                assertThat(Files.readAllLines(hosted)).as(after).containsExactlyElementsOf(Files.readAllLines(seen));
                DaemonStatus status = daemon.status();
                assertThat(status.problems()).as(after).isEmpty();
                if (!latest.contains(TRUNCATE)) {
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
                    delete node extra
                    delete queue extra
                    unset server comment,resources_default.walltime,default_chunk.mem
                    unset queue workq Priority,resources_max.walltime
                    set node %s resources_available.ncpus = %d
                    """.formatted(pbs.name, Runtime.getRuntime().availableProcessors()));
        }
    }

    private static String recorderScript(Path output, String refuse) throws Exception {
        Map<String, Object> attributes = new TreeMap<>();
        for (ObjectKind kind : List.of(ObjectKind.SERVER, ObjectKind.QUEUE, ObjectKind.VNODE, ObjectKind.JOB)) {
            attributes.put(kind.toString(), new TreeSet<>(CachedAttributes.namesFor(kind)));
        }
        return Files.readString(Path.of("src/test/resources/live/witness.py"))
                + "witness('%s', %s, %s)\n".formatted(output, Json.MAPPER.writeValueAsString(attributes), refuse);
    }

    /** Makes a request that the server may well refuse, and describes it. */
    private String change() throws Exception {
        String id = anyJob();
        String number = Integer.toString(1 + random.nextInt(9));
        String soon = DateTimeFormatter.ofPattern("yyyyMMddHHmm.ss")
                .format(LocalDateTime.now().plusSeconds(2));
        return switch (random.nextInt(38)) {
            case 0, 1, 2 -> submit("-l", "ncpus=1");
            case 3 -> submit("-h");
            case 4 -> submit("-J", "1-4", "-N", oneOf("refuse", "array"));
            case 5 -> submit("-W", "depend=" + oneOf("afterok:", "afterany:", "after:", "afternotok:") + id);
            case 6 -> submit("-a", soon);
            case 7 -> submit("-q", oneOf("router", "extra"));
            case 8, 9 -> command("qdel", oneOf(id, id.replace("[]", "[2]")));
            case 10 -> command("qhold", id);
            case 11 -> command("qrls", id);
            case 12 -> command("qalter", oneOf("-N", "-A", "-P", "-p"), number, id);
            case 13 -> command("qalter", "-l", "walltime=00:0" + number + ":00", id);
            case 14 -> command("qmove", oneOf("workq", "extra"), id);
            case 15, 16 -> command("qrun", "-H", "(" + pbs.name + ":ncpus=1)", id.replace("[]", "[1]"));
            case 17 -> command("qsig", "-s", oneOf("suspend", "resume", "SIGTERM"), id);
            case 18 -> command("qrerun", id);
            case 19, 21 -> command("qorder", id, anyJob());
            case 20 -> command("qdel", "-x", id);
            case 22, 23 -> command("qdel", anyArray().replace("[]", oneOf("[1-4]", "[2-3]", "[1-3:2]")));
            case 24 ->
                command("qrun", "-H", "(" + pbs.name + ":ncpus=1)", anyArray().replace("[]", "[3-4]"));
            case 25 -> command(oneOf("qrerun", "qdel"), anyArray().replace("[]", oneOf("[]", "[1]", "[1-2]")));
            case 26 -> command("qsig", "-s", oneOf("suspend", "resume"), anyRunningJob());
            case 27 -> command(oneOf("qhold", "qrerun"), anyRunningJob());
            case 28 -> submit("-N", "refuse");
            case 29 -> submit("-l", "ncpus=64");
            case 30 -> rotateLog();
            case 31, 32 ->
                command(
                        "qmgr",
                        "-c",
                        oneOf(
                                "set server resources_default.walltime=0" + number + ":00:00",
                                "unset server resources_default.walltime",
                                "set queue workq resources_max.walltime=1" + number + ":00:00",
                                "set server default_chunk.mem=" + number + "mb"));
            case 33 -> command("qmgr", "-c", "set server scheduling=true");
            default ->
                command(
                        "qmgr",
                        "-c",
                        oneOf(
                                "create queue extra queue_type=e,enabled=true,started=true",
                                "delete queue extra",
                                "set queue workq Priority=" + number,
                                "set queue extra resources_max.ncpus=" + number,
                                "create node extra Mom=" + pbs.name,
                                "delete node extra",
                                "set node extra resources_available.ncpus=" + number,
                                "set node extra queue=extra",
                                "set server comment=c" + number,
                                "set server scheduling=" + random.nextBoolean(),
                                "set server job_history_enable=" + (random.nextInt(4) > 0)));
        };
    }

    private String submit(String... options) throws Exception {
        List<String> words = new ArrayList<>(List.of("qsub"));
        words.addAll(QUIET);
        words.addAll(List.of(options));
        words.addAll(List.of("--", "/bin/sleep", oneOf("0", "2", "60")));
        var result = pbs.run(oneOf("alice", "bob"), words.toArray(String[]::new));
        if (result.status() == 0) {
            ids.add(result.output());
        }
        return "qsub " + String.join(" ", options) + ": " + result.output();
    }

    private static String command(String... words) throws Exception {
        return String.join(" ", words) + ": " + pbs.run("root", words).status();
    }

    /** As logrotate does: with copytruncate, or by renaming the file and signalling the server. */
    private String rotateLog() throws Exception {
        if (random.nextBoolean()) {
            Files.write(pbs.logFile(), new byte[0]);
            return TRUNCATE;
        }
        Files.move(pbs.logFile(), directory.resolveSibling(pbs.logFile() + ".1"), StandardCopyOption.REPLACE_EXISTING);
        pbs.signal("HUP");
        Await.until(() -> assertThat(pbs.logFile()).exists());
        return "rename the log";
    }

    private String anyArray() {
        return ids.reversed().stream()
                .filter(id -> id.contains("[]"))
                .findFirst()
                .orElse("0[]");
    }

    private String anyRunningJob() throws Exception {
        String[] running = pbs.run("root", "qselect", "-T", "-s", "RS").output().split("\n");
        return running[0].isEmpty() ? anyJob() : oneOf(running);
    }

    private String anyJob() {
        return ids.isEmpty() ? "0" : ids.get(ids.size() - 1 - random.nextInt(Math.min(8, ids.size())));
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
